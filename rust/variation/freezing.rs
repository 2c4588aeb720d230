//! The operators of Angeline (1993), chapter 5: mutations that spare whatever is frozen.

use serde::Deserialize;

use super::edit::Edit;
use super::{Space, Variation};
use crate::error::{Result, ensure};
use crate::machine::{Link, Machine};
use crate::random::Rng;

#[derive(Deserialize)]
pub struct Freezing {
    pub freeze_chance: f64,
    pub unfreeze_chance: f64,
    pub max_freeze_links: usize,
    pub max_unfreeze_links: usize,
    /// The largest share of the states that may be frozen.
    pub frozen_states_cap: f64,
    pub frozen_links_cap: f64,
    /// The chance that a mutation adds or deletes a state, and does not redraw part of a link.
    pub state_chance: f64,
    /// The chance that a link's output is redrawn, and not its next state.
    pub output_chance: f64,
}

/// An offspring in the making, and how much of it is frozen.
struct Offspring<'a> {
    settings: &'a Freezing,
    edit: Edit<'a>,
    frozen_states: usize,
    frozen_links: usize,
}

impl Freezing {
    pub fn checked(self) -> Result<Self> {
        let caps = [self.frozen_states_cap, self.frozen_links_cap];
        ensure!(caps.iter().all(|cap| (0.0..=0.99).contains(cap)), "caps must be 0 to 0.99");
        ensure!(
            self.max_freeze_links.min(self.max_unfreeze_links) > 0,
            "at least 1 link is marked"
        );
        Ok(self)
    }

    /// The most states and links that may be frozen in a machine of this size.
    #[inline(always)]
    fn caps(&self, states: usize, inputs: usize) -> (usize, usize) {
        let most = |share: f64, count: usize| (share * f64::from(count as u32)) as u32 as usize;
        (most(self.frozen_states_cap, states), most(self.frozen_links_cap, states * inputs))
    }
}

impl<'a> Offspring<'a> {
    #[inline(always)]
    fn new(settings: &'a Freezing, mut edit: Edit<'a>) -> Self {
        let (mut frozen_states, mut frozen_links) = (0, 0);
        if settings.freeze_chance > 0.0 {
            for link in edit.links() {
                frozen_states += usize::from(link.state_frozen);
                frozen_links += usize::from(link.frozen);
            }
        }
        Offspring { settings, edit, frozen_states, frozen_links }
    }

    /// A uniform one of every `stride`-th link for which `wanted` holds. There must be one.
    #[inline(always)]
    fn draw(&mut self, count: usize, stride: usize, wanted: impl Fn(&Link) -> bool) -> usize {
        loop {
            let link = self.edit.rng.below(count) * stride;
            if wanted(&self.edit.links()[link]) {
                return link;
            }
        }
    }

    /// Freezes or unfreezes one state and some links, as far as there are any and the caps allow.
    #[inline(always)]
    fn set_marks(&mut self, freeze: bool, max_links: usize) {
        let (size, inputs) = (self.edit.size(), self.edit.inputs);
        let wanted = self.edit.rng.between(1, max_links);
        let (most_states, most_links) = self.settings.caps(size, inputs);
        let mark = |frozen: &mut usize, wanted: usize, most: usize| {
            let count = wanted.min(if freeze { most.saturating_sub(*frozen) } else { *frozen });
            *frozen = if freeze { *frozen + count } else { *frozen - count };
            count
        };
        for _ in 0..mark(&mut self.frozen_states, 1, most_states) {
            let link = self.draw(size, inputs, |link| link.state_frozen != freeze);
            self.edit.links()[link].state_frozen = freeze;
        }
        for _ in 0..mark(&mut self.frozen_links, wanted, most_links) {
            let link = self.draw(size * inputs, 1, |link| link.frozen != freeze);
            self.edit.links()[link].frozen = freeze;
        }
    }

    #[inline(always)]
    fn may_delete(&mut self, state: usize) -> bool {
        let (left, inputs) = (self.edit.size() - 1, self.edit.inputs);
        let (most_states, most_links) = self.settings.caps(left, inputs);
        let links = &*self.edit.links();
        let marked = |found, link: &Link| found | link.frozen | link.state_frozen;
        let enters = |found, link: &Link| found | link.frozen & (link.next == state as u16);
        (left > 0)
            & (self.frozen_states <= most_states)
            & (self.frozen_links <= most_links)
            & !links[state * inputs..][..inputs].iter().fold(false, marked)
            && (self.frozen_links == 0 || !links.iter().fold(false, enters))
    }

    #[inline(always)]
    fn mutate(&mut self, delete_chance: f64) {
        let Freezing { state_chance, output_chance, .. } = *self.settings;
        let (size, lot) = (self.edit.size(), self.edit.rng.unit());
        if lot >= state_chance {
            let link = self.draw(size * self.edit.inputs, 1, |link| !link.frozen);
            self.edit.redraw(link, lot - state_chance < (1.0 - state_chance) * output_chance);
        } else if lot < state_chance * delete_chance {
            let state = self.edit.rng.below(size);
            if self.may_delete(state) {
                self.edit.delete_state(state);
            }
        } else if size < self.edit.max_size() {
            self.edit.add_state();
        }
    }
}

impl Variation for Freezing {
    fn vary(&self, space: &Space, machine: &mut Machine, temperature: f64, rng: &mut Rng) -> bool {
        let mut offspring = Offspring::new(self, Edit::new(space, machine, 0, rng));
        if offspring.edit.rng.chance(self.freeze_chance) {
            offspring.set_marks(true, self.max_freeze_links);
        }
        if offspring.edit.rng.chance(self.unfreeze_chance) {
            offspring.set_marks(false, self.max_unfreeze_links);
        }
        let links = offspring.edit.links().len();
        let delete_chance = offspring.edit.size() as f64 / offspring.edit.max_size() as f64;
        let extra = offspring.edit.rng.normal().abs() * temperature.sqrt() * links as f64;
        for _ in 0..1 + (extra + 0.5) as usize {
            // An initial output is as likely to change as one link is to be picked.
            if space.initial_output && offspring.edit.rng.below(links + 1) == 0 {
                offspring.edit.change_initial_output();
            } else {
                offspring.mutate(delete_chance);
            }
        }
        offspring.edit.matters
    }
}
