//! Which pellets are still there, for the ant in each lane.

use crate::tasks::ant::action::{EMPTY, FOOD};

/// The ants that walk at once: as many as fit in registers.
pub const LANES: usize = 8;

/// Stands for every square that has no food to begin with. Pellets are numbered from 1.
pub const NO_PELLET: u32 = 0;

/// So many pellets of one lane lie side by side, to be put back in one write.
const GROUP: usize = 8;
const SENSE_BYTES: usize = size_of::<u32>();

type Groups = [[u32; GROUP]; LANES];

/// The input that each pellet's square gives. Between walks, every pellet is there.
#[derive(Default)]
pub struct FoodMap(Vec<Groups>);

/// Where a pellet is kept for lane 0, in bytes. It is even.
pub fn place(pellet: u32) -> u32 {
    let (group, slot) = (pellet as usize / GROUP, pellet as usize % GROUP);
    (group * size_of::<Groups>() + slot * SENSE_BYTES) as u32
}

impl FoodMap {
    pub fn make_room(&mut self, pellets: usize) {
        self.0.resize(self.0.len().max(pellets / GROUP + 1), [[FOOD as u32; GROUP]; LANES]);
        (0..LANES).for_each(|lane| self.put_back(lane, []));
    }

    /// The address at which lane 0 keeps [`NO_PELLET`].
    #[inline(always)]
    pub fn origin(&mut self) -> Origin {
        Origin { first: self.0.as_mut_ptr().cast(), bytes: size_of_val(&self.0[..]) }
    }

    #[inline(always)]
    pub fn put_back_all(&mut self, lane: usize, pellets: usize) {
        for groups in &mut self.0[..=pellets / GROUP] {
            groups[lane] = [FOOD as u32; GROUP];
        }
        self.put_back(lane, []);
    }

    #[inline(always)]
    pub fn put_back(&mut self, lane: usize, places: impl IntoIterator<Item = u32>) {
        let senses = self.0.as_flattened_mut().as_flattened_mut();
        for place in places {
            senses[place as usize / SENSE_BYTES + lane * GROUP] = FOOD as u32;
        }
        senses[NO_PELLET as usize + lane * GROUP] = EMPTY as u32;
    }
}

#[derive(Clone, Copy)]
pub struct Origin {
    first: *mut u32,
    bytes: usize,
}

impl Origin {
    #[inline(always)]
    pub fn sense(self, lane: usize, place: u32) -> *mut u32 {
        let offset = place as usize + lane * GROUP * SENSE_BYTES;
        debug_assert!(offset < self.bytes && offset.is_multiple_of(SENSE_BYTES));
        self.first.wrapping_byte_add(place as usize).wrapping_add(lane * GROUP)
    }
}
