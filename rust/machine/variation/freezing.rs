//! The operators of Angeline (1993), chapter 5: mutations that spare whatever is frozen.

use fearless_simd::Simd;

use super::edit::Edit;
use super::schedule::{Kind, work_through};
use super::{Child, Variation};
use crate::error::{Result, ensure};
use crate::machine::Link;
use crate::machine::space::{FrozenCaps, MachineSpace};
use crate::processor::dispatch_simd;
use crate::random::{Draw, Fraction, Rng};

pub struct Freezing {
    space: MachineSpace,
    settings: Settings,
}

pub struct Settings {
    pub freeze_chance: f64,
    pub unfreeze_chance: f64,
    pub max_freeze_links: usize,
    pub max_unfreeze_links: usize,
    /// The chance that a mutation adds or deletes a state, and does not redraw part of a link.
    pub state_chance: f64,
    /// The chance that a link's output is redrawn, and not its next state.
    pub output_chance: f64,
}

#[derive(Clone, Copy)]
enum Mutation {
    DeleteState,
    AddState,
    RedrawOutput,
    RedrawNext,
    ChangeInitialOutput,
}

static MUTATIONS: [Mutation; 5] = {
    use Mutation::*;
    [DeleteState, AddState, RedrawOutput, RedrawNext, ChangeInitialOutput]
};

/// An offspring in the making, and how much of it is frozen.
struct Offspring<'a> {
    caps: &'a FrozenCaps,
    edit: Edit<'a>,
    rng: Rng,
    frozen_states: usize,
    frozen_links: usize,
    /// The running sums of the chances of all but the last of the [`MUTATIONS`].
    bounds: [f64; 4],
    /// The mutations still to come, and the one that is next.
    left: i32,
    mutation: Mutation,
}

impl Freezing {
    pub fn new(space: MachineSpace, settings: Settings) -> Result<Self> {
        ensure!(
            space.modules.len() == 1 && space.min_states == 1,
            "freezing takes flat machines, which may shrink to one state"
        );
        let Settings { freeze_chance, unfreeze_chance, state_chance, output_chance, .. } = settings;
        let chances = [freeze_chance, unfreeze_chance, state_chance, output_chance];
        ensure!(chances.iter().all(|chance| (0.0..=1.0).contains(chance)), "a chance is 0 to 1");
        ensure!(
            settings.max_freeze_links.min(settings.max_unfreeze_links) > 0,
            "at least 1 link is marked"
        );
        Ok(Freezing { space, settings })
    }
}

impl<'a> Offspring<'a> {
    /// Sets and clears marks, and decides how many mutations there will be.
    #[inline(always)]
    fn new(Freezing { space, settings }: &'a Freezing, child: Child<'a>) -> Self {
        let mut edit = Edit::new(space, child.machine, 0);
        let (mut frozen_states, mut frozen_links) = (0, 0);
        if space.frozen_caps != FrozenCaps::default() {
            for link in edit.links() {
                frozen_states += u32::from(link.state_frozen());
                frozen_links += u32::from(link.frozen());
            }
        }
        let links = f64::from(edit.links().len() as u32);
        let delete_chance = f64::from(edit.size() as u32) / f64::from(edit.max_size() as u32);
        let Settings { state_chance, output_chance, .. } = *settings;
        let bounds = [
            state_chance * delete_chance,
            state_chance,
            state_chance + (1.0 - state_chance) * output_chance,
            1.0,
        ];
        // An initial output is as likely to change as one link is to be picked.
        let rest = if space.alphabets.initial_output { links / (links + 1.0) } else { 1.0 };
        let mut offspring = Offspring {
            caps: &space.frozen_caps,
            edit,
            rng: child.rng,
            frozen_states: frozen_states as usize,
            frozen_links: frozen_links as usize,
            bounds: bounds.map(|bound| bound * rest),
            left: 0,
            mutation: Mutation::AddState,
        };
        if offspring.rng.chance(settings.freeze_chance) {
            offspring.set_marks(true, settings.max_freeze_links);
        }
        if offspring.rng.chance(settings.unfreeze_chance) {
            offspring.set_marks(false, settings.max_unfreeze_links);
        }
        let extra = offspring.rng.normal().abs() * child.temperature.sqrt() * links;
        offspring.left = 1 + (extra + 0.5) as i32;
        offspring
    }

    /// A uniform one of every `stride`-th link for which `wanted` holds, with the rest of its
    /// fraction. There must be one.
    #[inline(always)]
    fn draw(
        &mut self,
        count: usize,
        stride: usize,
        wanted: impl Fn(Link) -> bool,
    ) -> (usize, Fraction) {
        loop {
            let mut fraction = self.rng.fraction();
            let link = fraction.below(count) * stride;
            if wanted(self.edit.links()[link]) {
                return (link, fraction);
            }
        }
    }

    /// Freezes or unfreezes one state and some links, as far as there are any and the caps allow.
    #[inline(always)]
    fn set_marks(&mut self, freeze: bool, max_links: usize) {
        let (size, inputs) = (self.edit.size(), self.edit.inputs);
        let wanted = self.rng.between(1, max_links);
        let (most_states, most_links) = self.caps.counts(size, inputs);
        let mark = |frozen: &mut usize, wanted: usize, most: usize| {
            let count = wanted.min(if freeze { most.saturating_sub(*frozen) } else { *frozen });
            *frozen = if freeze { *frozen + count } else { *frozen - count };
            count
        };
        for _ in 0..mark(&mut self.frozen_states, 1, most_states) {
            let (link, _) = self.draw(size, inputs, |link| link.state_frozen() != freeze);
            let link = &mut self.edit.links()[link];
            *link = link.with_state_frozen(freeze);
        }
        for _ in 0..mark(&mut self.frozen_links, wanted, most_links) {
            let (link, _) = self.draw(size * inputs, 1, |link| link.frozen() != freeze);
            let link = &mut self.edit.links()[link];
            *link = link.with_frozen(freeze);
        }
    }

    #[inline(always)]
    fn may_delete(&mut self, state: usize) -> bool {
        let (left, inputs) = (self.edit.size() - 1, self.edit.inputs);
        let (most_states, most_links) = self.caps.counts(left, inputs);
        let links = &*self.edit.links();
        let marked = |found, link: &Link| found | link.frozen() | link.state_frozen();
        let enters = |found, link: &Link| found | link.frozen() & (link.next() == state as u16);
        (left > 0)
            & (self.frozen_states <= most_states)
            & (self.frozen_links <= most_links)
            & !links[state * inputs..][..inputs].iter().fold(false, marked)
            && (self.frozen_links == 0 || !links.iter().fold(false, enters))
    }

    #[inline(always)]
    fn plan(&mut self) -> Kind {
        let drawn = self.rng.unit();
        let number = self.bounds.iter().filter(|&&bound| bound <= drawn).count();
        self.mutation = MUTATIONS[number];
        self.left -= 1;
        Kind::when(self.left >= 0, number)
    }

    #[inline(always)]
    fn mutate(&mut self, simd: impl Simd) {
        let size = self.edit.size();
        let links = size * self.edit.inputs;
        match self.mutation {
            Mutation::DeleteState => {
                let state = self.rng.below(size);
                if self.may_delete(state) {
                    self.edit.delete_state(simd, state, &mut self.rng);
                }
            }
            Mutation::AddState if size == self.edit.max_size() => {}
            Mutation::AddState => self.edit.add_state(&mut self.rng),
            Mutation::RedrawOutput => {
                let (link, mut fraction) = self.draw(links, 1, |link| !link.frozen());
                self.edit.redraw_output(link, &mut fraction);
            }
            Mutation::RedrawNext => {
                let (link, mut fraction) = self.draw(links, 1, |link| !link.frozen());
                self.edit.redraw_next(link, &mut fraction);
            }
            Mutation::ChangeInitialOutput => self.edit.change_initial_output(&mut self.rng),
        }
    }
}

impl Variation for Freezing {
    fn space(&self) -> &MachineSpace {
        &self.space
    }

    fn vary(&self, children: Vec<Child>) -> Vec<bool> {
        let mut batch = Vec::with_capacity(children.len());
        dispatch_simd!(simd => {
            for child in children {
                batch.push(Offspring::new(self, child));
            }
            work_through(
                &mut batch,
                #[inline(always)]
                |offspring| offspring.plan(),
                #[inline(always)]
                |offspring| offspring.mutate(simd),
            );
        });
        batch.iter().map(|offspring| offspring.edit.matters).collect()
    }
}
