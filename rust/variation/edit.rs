//! The elementary changes to one module, from which all operators are built.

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
    #[inline]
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

    #[inline]
    pub fn size(&self) -> usize {
        usize::from(self.module.size)
    }

    #[inline]
    pub fn max_size(&self) -> usize {
        self.space.max_states
    }

    #[inline]
    pub fn links(&mut self) -> &mut [Link] {
        let count = self.size() * self.inputs;
        &mut self.rows[..count]
    }

    /// Appends a state with random links. Nothing links to it yet.
    #[inline]
    pub fn add_state(&mut self) {
        let state = self.size();
        self.module.size += 1;
        for link in &mut self.rows[state * self.inputs..][..self.inputs] {
            *link = self.space.random_link(state + 1, self.rng);
        }
    }

    /// The last state takes the deleted one's number. Whatever led to that one is redrawn.
    #[inline]
    pub fn delete_state(&mut self, gone: usize) {
        let start_was_used = self.start_is_used();
        self.module.size -= 1;
        let last = self.size();
        self.rows.copy_within(last * self.inputs..(last + 1) * self.inputs, gone * self.inputs);
        let mut renumber = |state: u16| match usize::from(state) {
            state if state == gone => self.rng.below(last) as u16,
            state => std::hint::select_unpredictable(state == last, gone, state) as u16,
        };
        for link in &mut self.rows[..last * self.inputs] {
            if usize::from(link.next) == gone {
                self.matters |= follows_next(link, self.number);
            }
            link.next = renumber(link.next);
        }
        self.matters |= start_was_used && usize::from(self.module.start) == gone;
        self.module.start = renumber(self.module.start);
    }

    #[inline]
    pub fn set_start(&mut self, state: usize) {
        self.matters |= self.start_is_used() & (state as u16 != self.module.start);
        self.module.start = state as u16;
    }

    #[inline]
    pub fn change_start(&mut self) {
        let state = self.rng.below_except(self.size(), self.module.start.into());
        self.set_start(state);
    }

    /// Does nothing to a sub-module, or to a machine without an initial output.
    #[inline]
    pub fn change_initial_output(&mut self) {
        if let (MAIN, Some(output)) = (self.number, self.initial_output.as_mut()) {
            *output = self.rng.pick_except(&self.space.outputs, *output);
            self.matters = true;
        }
    }

    #[inline]
    pub fn set_next(&mut self, link: usize, next: usize) {
        let link = &mut self.rows[link];
        self.matters |= follows_next(link, self.number) & (link.next != next as u16);
        link.next = next as u16;
    }

    #[inline]
    pub fn set_output(&mut self, link: usize, output: u16) {
        let link = &mut self.rows[link];
        self.matters |= link.used & (link.output != output);
        link.output = output;
    }

    #[inline]
    pub fn redraw_next(&mut self, link: usize) {
        let next = self.rng.below(self.size());
        self.set_next(link, next);
    }

    #[inline]
    pub fn redraw_output(&mut self, link: usize) {
        let output = self.rng.pick(&self.space.outputs);
        self.set_output(link, output);
    }

    #[inline]
    pub fn change_next(&mut self, link: usize) {
        let next = self.rng.below_except(self.size(), self.rows[link].next.into());
        self.set_next(link, next);
    }

    #[inline]
    pub fn change_output(&mut self, link: usize) {
        let output = self.rng.pick_except(&self.space.outputs, self.rows[link].output);
        self.set_output(link, output);
    }

    #[inline]
    pub fn change_control(&mut self, link: usize) {
        let link = &mut self.rows[link];
        let control = self.rng.pick_except(&self.space.controls, link.control);
        self.matters |= link.used & (link.control != control);
        link.control = control;
    }

    #[inline]
    fn start_is_used(&self) -> bool {
        let row = &self.rows[usize::from(self.module.start) * self.inputs..][..self.inputs];
        row.iter().fold(false, |used, link| used | link.used)
    }
}

/// A sub-module that gives control away forgets its state, so that link's `next` is never read.
#[inline]
fn follows_next(link: &Link, module: u8) -> bool {
    link.used & ((module == MAIN) | (link.control == module))
}
