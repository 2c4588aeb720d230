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

/// States and links are frozen alike; only the place of the mark differs.
#[derive(Clone, Copy)]
enum Part {
    State,
    Link,
}

impl Part {
    #[inline]
    fn count(self, edit: &Edit) -> usize {
        match self {
            Part::State => edit.size(),
            Part::Link => edit.size() * edit.inputs,
        }
    }

    #[inline]
    fn frozen(self, links: &[Link]) -> usize {
        let mark = |link: &&Link| match self {
            Part::State => link.state_frozen,
            Part::Link => link.frozen,
        };
        links.iter().filter(mark).count()
    }

    #[inline]
    fn mark<'e>(self, edit: &'e mut Edit, index: usize) -> &'e mut bool {
        let inputs = edit.inputs;
        match self {
            Part::State => &mut edit.links()[index * inputs].state_frozen,
            Part::Link => &mut edit.links()[index].frozen,
        }
    }

    /// A uniform one of those that are, or are not, frozen. There must be one.
    #[inline]
    fn draw(self, edit: &mut Edit, frozen: bool) -> usize {
        loop {
            let index = edit.rng.below(self.count(edit));
            if *self.mark(edit, index) == frozen {
                return index;
            }
        }
    }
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

    /// The most that may be frozen out of `count`.
    fn cap(&self, part: Part, count: usize) -> usize {
        let share = match part {
            Part::State => self.frozen_states_cap,
            Part::Link => self.frozen_links_cap,
        };
        (share * count as f64) as usize
    }

    /// Freezes or unfreezes one state and some links, as far as there are any and the caps allow.
    fn set_marks(&self, edit: &mut Edit, freeze: bool, max_links: usize) {
        let links = edit.rng.between(1, max_links);
        for (part, wanted) in [(Part::State, 1), (Part::Link, links)] {
            let frozen = part.frozen(edit.links());
            let room = self.cap(part, part.count(edit)).saturating_sub(frozen);
            for _ in 0..wanted.min(if freeze { room } else { frozen }) {
                let index = part.draw(edit, !freeze);
                *part.mark(edit, index) = freeze;
            }
        }
    }

    fn may_delete(&self, edit: &mut Edit, state: usize) -> bool {
        let (left, inputs) = (edit.size() - 1, edit.inputs);
        if left == 0 || self.freeze_chance == 0.0 {
            return left > 0;
        }
        let links = &*edit.links();
        let enters = |found, link: &Link| found | link.frozen & (usize::from(link.next) == state);
        !links[state * inputs..][..inputs].iter().any(|link| link.frozen | link.state_frozen)
            && !links.iter().fold(false, enters)
            && Part::State.frozen(links) <= self.cap(Part::State, left)
            && Part::Link.frozen(links) <= self.cap(Part::Link, left * inputs)
    }

    #[inline]
    fn mutate(&self, edit: &mut Edit, delete_chance: f64) {
        if !edit.rng.chance(self.state_chance) {
            let link = Part::Link.draw(edit, false);
            if edit.rng.chance(self.output_chance) {
                edit.redraw_output(link);
            } else {
                edit.redraw_next(link);
            }
        } else if edit.rng.chance(delete_chance) {
            let state = edit.rng.below(edit.size());
            if self.may_delete(edit, state) {
                edit.delete_state(state);
            }
        } else if edit.size() < edit.max_size() {
            edit.add_state();
        }
    }
}

impl Variation for Freezing {
    fn vary(&self, space: &Space, machine: &mut Machine, temperature: f64, rng: &mut Rng) -> bool {
        let mut edit = Edit::new(space, machine, 0, rng);
        if edit.rng.chance(self.freeze_chance) {
            self.set_marks(&mut edit, true, self.max_freeze_links);
        }
        if edit.rng.chance(self.unfreeze_chance) {
            self.set_marks(&mut edit, false, self.max_unfreeze_links);
        }
        let links = Part::Link.count(&edit);
        let delete_chance = edit.size() as f64 / edit.max_size() as f64;
        let extra = edit.rng.normal().abs() * temperature.sqrt() * links as f64;
        for _ in 0..1 + (extra + 0.5) as usize {
            // An initial output is as likely to change as one link is to be picked.
            if space.initial_output && edit.rng.below(links + 1) == 0 {
                edit.change_initial_output();
            } else {
                self.mutate(&mut edit, delete_chance);
            }
        }
        edit.matters
    }
}
