//! The tuned simulator's view of a machine. It is made and read a block of links at a time.

use fearless_simd::prelude::*;
use fearless_simd::{mask32x8, u32x8};

use super::situation::{HEADING_SHIFT, IN_MAIN, MEALS_SHIFT, in_sub_module, main_state};
use crate::machine::link::{BLOCK, CONTROL, NEXT, OUTPUT, USED, load, store};
use crate::machine::space::MAX_SEARCHED_STATES;
use crate::machine::{MAIN, MAX_MODULES, Machine};
use crate::tasks::ant::action::{Action, EMPTY, FOOD};

/// The spare blocks also keep neighbouring columns out of each other's cache sets.
const LENGTH: usize = 2 * MAX_SEARCHED_STATES + 11 * BLOCK;

/// Whether [`Rules`] has room for the machine.
#[inline(always)]
pub fn can_walk(machine: &Machine) -> bool {
    machine.inputs == 2 && machine.span(machine.modules.len() - 1).end <= 2 * MAX_SEARCHED_STATES
}

/// A machine's links, prepared for the step. Each column has the order of the machine's table.
#[derive(Clone, Copy, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Rules {
    /// The change of state, meals and heading.
    pub adds: [u64; LENGTH],
    /// The upper half is all ones for a move. The lower is what is left on the square ahead.
    pub moves: [u64; LENGTH],
    /// The stamp of the link's last use. Between walks it is 0.
    pub used_at: [u32; LENGTH],
}

/// What each output means, in tables so small that a shift looks them up: two bits for each
/// output, from the top.
#[derive(Clone, Copy)]
pub struct Meanings {
    turns: u32,
    moves: u32,
}

impl Meanings {
    pub fn new(actions: &[Action]) -> Self {
        let table = |entry: fn(Action) -> u32| {
            (1..).zip(actions).map(|(place, &action)| entry(action) << (32 - 2 * place)).sum()
        };
        Meanings {
            turns: table(|action| action.turn().into()),
            moves: table(|action| if action == Action::Move { 0b11 } else { 0 }),
        }
    }

    /// The change of heading, as it stands in the upper half of a situation.
    #[inline(always)]
    fn turns<S: Simd>(self, links: u32x8<S>) -> u32x8<S> {
        look_up(self.turns, links) & !0 << (HEADING_SHIFT - u32::BITS)
    }

    /// All ones for a move, else 0.
    #[inline(always)]
    fn moves<S: Simd>(self, links: u32x8<S>) -> u32x8<S> {
        (look_up(self.moves, links).cast_signed() >> 31).cast_unsigned()
    }
}

#[inline(always)]
fn look_up<S: Simd>(table: u32, links: u32x8<S>) -> u32x8<S> {
    u32x8::splat(links.simd, table) << ((OUTPUT.of(links) & 0b11) << 1)
}

/// Of each link in a block.
#[inline(always)]
fn inputs<S: Simd>(simd: S) -> u32x8<S> {
    u32x8::from_fn(simd, |link| [EMPTY, FOOD][link % 2] as u32)
}

#[inline(always)]
fn ones<S: Simd>(mask: mask32x8<S>) -> u32x8<S> {
    mask.to_vector().cast_unsigned()
}

#[inline(always)]
fn store_halves<S: Simd>(upper: u32x8<S>, lower: u32x8<S>, words: &mut [u64]) {
    let halves = if cfg!(target_endian = "little") {
        lower.interleave(upper)
    } else {
        upper.interleave(lower)
    };
    halves.0.combine(halves.1).store_slice(bytemuck::cast_slice_mut(&mut words[..BLOCK]));
}

impl Rules {
    /// Writes a machine's rules, and returns its part of the first situation.
    #[inline(always)]
    pub fn compile<S: Simd>(&mut self, simd: S, machine: &Machine, meanings: Meanings) -> u32 {
        let last = machine.modules.len() - 1;
        assert!(can_walk(machine));
        let mut entrances = [0; MAX_MODULES];
        for (entrance, module) in entrances.iter_mut().zip(&machine.modules[1..]) {
            *entrance = in_sub_module(u32::from(module.first_row + module.start));
        }
        let entrances = &entrances[..last];
        // A module's last block may reach into the next module, which then writes over it.
        for (own, module) in (0..).zip(&machine.modules) {
            let first_row = u32::from(module.first_row);
            let mut rows = u32x8::from_fn(simd, |link| link as u32 / 2) + first_row;
            let mut at = 2 * usize::from(module.first_row);
            let end = at + 2 * usize::from(module.size);
            while at < end {
                let links = load(simd, &machine.links[at..]);
                let (next, control) = (NEXT.of(links), CONTROL.of(links));
                let mut there = u32x8::splat(simd, IN_MAIN);
                for (number, &entrance) in (1..).zip(entrances) {
                    there = control.simd_eq(number).select(u32x8::splat(simd, entrance), there);
                }
                let (here, there) = if own == u32::from(MAIN) {
                    (main_state(rows) + IN_MAIN, main_state(next) + there)
                } else {
                    let within = in_sub_module(next + first_row);
                    (in_sub_module(rows), control.simd_eq(own).select(within, there))
                };
                let moves = meanings.moves(links);
                let meals = (moves & inputs(simd)) << (MEALS_SHIFT - u32::BITS);
                let upper = (meanings.turns(links) | meals) + ones(there.simd_lt(here));
                store_halves(upper, there - here, &mut self.adds[at..]);
                store_halves(moves, inputs(simd) & !moves, &mut self.moves[at..]);
                (at, rows) = (at + BLOCK, rows + BLOCK as u32 / 2);
            }
        }
        IN_MAIN + main_state(u32::from(machine.modules[0].start))
    }

    /// Makes the ant wait on the spot for ever, in the situation returned.
    pub fn park(&mut self) -> u32 {
        for input in [EMPTY, FOOD] {
            (self.adds[input], self.moves[input]) = (0, input as u64);
        }
        IN_MAIN
    }

    /// Marks the links that a walk used, and returns the stamp of its last meal, or 0.
    #[inline(always)]
    pub fn read_back<S: Simd>(
        &mut self,
        simd: S,
        machine: &mut Machine,
        meanings: Meanings,
        keep_marks: bool,
    ) -> u32 {
        let kept = if keep_marks { !0 } else { !USED.mask() };
        let mut last_meals = u32x8::splat(simd, 0);
        let blocks = machine.links.as_chunks_mut::<BLOCK>().0;
        for (block, used_at) in blocks.iter_mut().zip(self.used_at.as_chunks_mut::<BLOCK>().0) {
            let links = load(simd, block);
            let used_at = u32x8::load_array(simd, std::mem::take(used_at));
            let eats = meanings.moves(links) & ones(inputs(simd).simd_eq(FOOD as u32));
            last_meals = last_meals.max(used_at & eats);
            store(links & kept | ones(used_at.simd_ne(0)) & USED.mask(), block);
        }
        last_meals.reduce_max()
    }
}
