//! The elementary changes to one module, from which all operators are built.

use std::hint::select_unpredictable;

use super::{ModuleSpace, Space};
use crate::machine::{Link, MAIN, Machine, Module};
use crate::random::Rng;

/// Changes one module, and notes whether any change can alter the machine's score.
pub struct Edit<'a> {
    pub rng: &'a mut Rng,
    /// Whether a change touched something that the last scoring used.
    pub matters: bool,
    pub inputs: usize,
    number: u8,
    space: &'a ModuleSpace,
    module: &'a mut Module,
    /// The module's rows, with the spare ones.
    rows: &'a mut [Link],
    initial_output: &'a mut Option<u16>,
}

impl<'a> Edit<'a> {
    #[inline(always)]
    pub fn new(
        space: &'a Space,
        machine: &'a mut Machine,
        number: usize,
        rng: &'a mut Rng,
    ) -> Self {
        let (space, inputs) = (&space.modules[number], machine.inputs);
        let first = machine.span(number).start;
        Edit {
            rng,
            matters: false,
            inputs,
            number: number as u8,
            space,
            module: &mut machine.modules[number],
            rows: &mut machine.links[first..first + space.max_states * inputs],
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
    pub fn add_state(&mut self) {
        let state = self.size();
        self.module.size += 1;
        for link in &mut self.rows[state * self.inputs..][..self.inputs] {
            *link = self.space.random_link(state + 1, self.rng);
        }
    }

    /// The last state takes the deleted one's number. Whatever led to that one is redrawn.
    #[inline(always)]
    pub fn delete_state(&mut self, gone: usize) {
        let start_was_used = self.start_is_used();
        self.module.size -= 1;
        let last = self.size();
        self.rows.copy_within(last * self.inputs..(last + 1) * self.inputs, gone * self.inputs);
        let renumber = |state: u16| select_unpredictable(state == last as u16, gone as u16, state);
        // Collecting the orphans first leaves the pass over all links without a branch.
        for links in self.rows[..last * self.inputs].chunks_mut(64) {
            let mut orphans = 0_u64;
            for link in links.iter_mut().rev() {
                orphans = orphans << 1 | u64::from(link.next == gone as u16);
                link.next = renumber(link.next);
            }
            while orphans != 0 {
                let link = &mut links[orphans.trailing_zeros() as usize];
                self.matters |= follows_next(link, self.number);
                link.next = self.rng.below(last) as u16;
                orphans &= orphans - 1;
            }
        }
        if self.module.start == gone as u16 {
            self.matters |= start_was_used;
            self.module.start = self.rng.below(last) as u16;
        } else {
            self.module.start = renumber(self.module.start);
        }
    }

    #[inline(always)]
    pub fn set_start(&mut self, state: usize) {
        self.matters |= self.start_is_used() & (state as u16 != self.module.start);
        self.module.start = state as u16;
    }

    #[inline(always)]
    pub fn change_start(&mut self) {
        let state = self.rng.below_except(self.size(), self.module.start.into());
        self.set_start(state);
    }

    /// Does nothing to a sub-module, or to a machine without an initial output.
    #[inline(always)]
    pub fn change_initial_output(&mut self) {
        if let (MAIN, Some(output)) = (self.number, self.initial_output.as_mut()) {
            *output = self.rng.pick_except(&self.space.outputs, *output);
            self.matters = true;
        }
    }

    #[inline(always)]
    fn set_next(&mut self, link: usize, next: usize) {
        let link = &mut self.rows[link];
        self.matters |= follows_next(link, self.number) & (link.next != next as u16);
        link.next = next as u16;
    }

    #[inline(always)]
    fn set_output(&mut self, link: usize, output: u16) {
        let link = &mut self.rows[link];
        self.matters |= link.used & (link.output != output);
        link.output = output;
    }

    /// Redraws either the link's output or its next state, with no branch on which.
    #[inline(always)]
    pub fn redraw(&mut self, link: usize, output: bool) {
        let (outputs, old) = (&self.space.outputs, self.rows[link]);
        let drawn = self.rng.below(select_unpredictable(output, outputs.len(), self.size()));
        self.set_output(
            link,
            select_unpredictable(output, outputs[drawn.min(outputs.len() - 1)], old.output),
        );
        self.set_next(link, select_unpredictable(output, old.next.into(), drawn));
    }

    #[inline(always)]
    pub fn change_next(&mut self, link: usize) {
        let next = self.rng.below_except(self.size(), self.rows[link].next.into());
        self.set_next(link, next);
    }

    #[inline(always)]
    pub fn change_output(&mut self, link: usize) {
        let output = self.rng.pick_except(&self.space.outputs, self.rows[link].output);
        self.set_output(link, output);
    }

    #[inline(always)]
    pub fn change_control(&mut self, link: usize) {
        let link = &mut self.rows[link];
        let control = self.rng.pick_except(&self.space.controls, link.control);
        self.matters |= link.used & (link.control != control);
        link.control = control;
    }

    #[inline(always)]
    fn start_is_used(&self) -> bool {
        let row = &self.rows[usize::from(self.module.start) * self.inputs..][..self.inputs];
        row.iter().fold(false, |used, link| used | link.used)
    }
}

/// A sub-module that gives control away forgets its state, so that link's `next` is never read.
#[inline(always)]
fn follows_next(link: &Link, module: u8) -> bool {
    link.used & ((module == MAIN) | (link.control == module))
}
