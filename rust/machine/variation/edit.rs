//! The elementary changes to one module, from which all operators are built.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::u32x8;

use crate::machine::link::{self, BLOCK, NEXT};
use crate::machine::space::{MachineSpace, ModuleSpace};
use crate::machine::{Link, MAIN, Machine, Module};
use crate::random::{Draw, Rng};

/// Changes one module, and notes whether any change can alter the machine's score.
pub struct Edit<'a> {
    /// Whether a change touched something that the last scoring used.
    pub matters: bool,
    pub inputs: usize,
    number: u8,
    space: &'a ModuleSpace,
    module: &'a mut Module,
    /// The table from the module's first row on.
    rows: &'a mut [Link],
    initial_output: &'a mut Option<u16>,
}

impl<'a> Edit<'a> {
    /// The space must have made or admitted the machine.
    #[inline(always)]
    pub fn new(space: &'a MachineSpace, machine: &'a mut Machine, number: usize) -> Self {
        let (space, inputs) = (&space.modules[number], machine.inputs);
        Edit {
            matters: false,
            inputs,
            number: number as u8,
            space,
            module: &mut machine.modules[number],
            rows: &mut machine.links[space.links.start..],
            initial_output: &mut machine.initial_output,
        }
    }

    #[inline(always)]
    pub fn size(&self) -> usize {
        usize::from(self.module.size)
    }

    #[inline(always)]
    pub fn max_size(&self) -> usize {
        self.space.max_states
    }

    #[inline(always)]
    pub fn links(&mut self) -> &mut [Link] {
        let count = self.size() * self.inputs;
        &mut self.rows[..count]
    }

    /// Appends a state with random links. Nothing links to it yet.
    #[inline(always)]
    pub fn add_state(&mut self, rng: &mut Rng) {
        let state = self.size();
        self.module.size += 1;
        for link in &mut self.rows[state * self.inputs..][..self.inputs] {
            *link = self.space.random_link(state + 1, rng);
        }
    }

    /// The last state takes the deleted one's number. Whatever led to that one is redrawn.
    #[inline(always)]
    pub fn delete_state(&mut self, simd: impl Simd, gone: usize, rng: &mut Rng) {
        let start_was_used = self.start_is_used();
        self.module.size -= 1;
        let last = self.size();
        self.rows.copy_within(last * self.inputs..(last + 1) * self.inputs, gone * self.inputs);
        let count = last * self.inputs;
        // Collecting the orphans first leaves the pass over all links without a branch.
        for first in (0..count).step_by(64) {
            let (links, count) = (&mut self.rows[first..], (count - first).min(64));
            let mut orphans = 0;
            for at in (0..count).step_by(BLOCK) {
                let block = link::load(simd, &links[at..]);
                let own = u32x8::from_fn(simd, |link| link as u32).simd_lt((count - at) as u32);
                orphans |= (own & NEXT.of(block).simd_eq(gone as u32)).to_bitmask() << at;
                let renumbered = block & !NEXT.mask() | NEXT.holding(gone as u32);
                let moved = own & NEXT.of(block).simd_eq(last as u32);
                link::store(moved.select(renumbered, block), &mut links[at..]);
            }
            while orphans != 0 {
                let link = &mut links[orphans.trailing_zeros() as usize];
                self.matters |= follows_next(*link, self.number);
                *link = link.with_next(rng.below(last) as u16);
                orphans &= orphans - 1;
            }
        }
        if self.module.start == gone as u16 {
            self.matters |= start_was_used;
            self.module.start = rng.below(last) as u16;
        } else {
            let start = self.module.start;
            self.module.start = select_unpredictable(start == last as u16, gone as u16, start);
        }
    }

    #[inline(always)]
    pub fn set_start(&mut self, state: usize) {
        self.matters |= self.start_is_used() & (state as u16 != self.module.start);
        self.module.start = state as u16;
    }

    #[inline(always)]
    pub fn change_start(&mut self, draw: &mut impl Draw) {
        self.set_start(draw.below_except(self.size(), self.module.start.into()));
    }

    /// Does nothing to a sub-module, or to a machine without an initial output.
    #[inline(always)]
    pub fn change_initial_output(&mut self, draw: &mut impl Draw) {
        if let Some(output) = self.initial_output
            && self.number == MAIN
        {
            *output = draw.pick_except(&self.space.outputs, *output);
            self.matters = true;
        }
    }

    #[inline(always)]
    pub fn redraw_next(&mut self, link: usize, draw: &mut impl Draw) {
        self.set_next(link, draw.below(self.size()));
    }

    #[inline(always)]
    pub fn redraw_output(&mut self, link: usize, draw: &mut impl Draw) {
        self.replace(link, self.rows[link].with_output(draw.pick(&self.space.outputs)));
    }

    #[inline(always)]
    pub fn change_next(&mut self, link: usize, draw: &mut impl Draw) {
        self.set_next(link, draw.below_except(self.size(), self.rows[link].next().into()));
    }

    #[inline(always)]
    pub fn change_output(&mut self, link: usize, draw: &mut impl Draw) {
        let old = self.rows[link];
        self.replace(link, old.with_output(draw.pick_except(&self.space.outputs, old.output())));
    }

    #[inline(always)]
    pub fn change_control(&mut self, link: usize, draw: &mut impl Draw) {
        let old = self.rows[link];
        self.replace(link, old.with_control(draw.pick_except(&self.space.controls, old.control())));
    }

    #[inline(always)]
    fn set_next(&mut self, link: usize, next: usize) {
        let link = &mut self.rows[link];
        self.matters |= follows_next(*link, self.number) & (link.next() != next as u16);
        *link = link.with_next(next as u16);
    }

    #[inline(always)]
    fn replace(&mut self, link: usize, new: Link) {
        self.matters |= new.used() & (std::mem::replace(&mut self.rows[link], new) != new);
    }

    #[inline(always)]
    fn start_is_used(&self) -> bool {
        let row = &self.rows[usize::from(self.module.start) * self.inputs..][..self.inputs];
        row.iter().fold(false, |used, link| used | link.used())
    }
}

/// A sub-module that gives control away forgets its state, so that link's `next` is never read.
#[inline(always)]
fn follows_next(link: Link, module: u8) -> bool {
    link.used() & ((module == MAIN) | (link.control() == module))
}
