//! Which pellets are still there, for the ant in each lane.

use super::LANES;
use crate::tasks::ant::{EMPTY, FOOD};

/// Stands for every square that has no food to begin with. Pellets are numbered from 1.
pub const NO_PELLET: u32 = 0;

/// So many pellets of one lane lie side by side, to be put back in one write.
const SHELF: usize = 8;
const SENSE_BYTES: usize = size_of::<u32>();

type Shelves = [[u32; SHELF]; LANES];

/// The input that each pellet's square gives. Between walks, every pellet is there.
#[derive(Default)]
pub struct FoodMap(Vec<Shelves>);

/// Where a pellet is kept for lane 0, in bytes. It is even.
pub fn place(pellet: u32) -> u32 {
    let (shelf, slot) = (pellet as usize / SHELF, pellet as usize % SHELF);
    (shelf * size_of::<Shelves>() + slot * SENSE_BYTES) as u32
}

impl FoodMap {
    pub fn make_room(&mut self, pellets: usize) {
        self.0.resize(self.0.len().max(pellets / SHELF + 1), [[FOOD as u32; SHELF]; LANES]);
        (0..LANES).for_each(|lane| self.put_back(lane, []));
    }

    /// The address at which lane 0 keeps [`NO_PELLET`].
    #[inline(always)]
    pub fn origin(&mut self) -> Origin {
        Origin(self.0.as_mut_ptr().cast())
    }

    #[inline(always)]
    pub fn put_back_all(&mut self, lane: usize, pellets: usize) {
        for shelves in &mut self.0[..=pellets / SHELF] {
            shelves[lane] = [FOOD as u32; SHELF];
        }
        self.put_back(lane, []);
    }

    #[inline(always)]
    pub fn put_back(&mut self, lane: usize, places: impl IntoIterator<Item = u32>) {
        let senses = self.0.as_flattened_mut().as_flattened_mut();
        for place in places {
            senses[place as usize / SENSE_BYTES + lane * SHELF] = FOOD as u32;
        }
        senses[NO_PELLET as usize + lane * SHELF] = EMPTY as u32;
    }
}

#[derive(Clone, Copy)]
pub struct Origin(*mut u32);

impl Origin {
    #[inline(always)]
    pub fn sense(self, lane: usize, place: u32) -> *mut u32 {
        self.0.wrapping_byte_add(place as usize).wrapping_add(lane * SHELF)
    }
}
