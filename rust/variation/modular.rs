//! The six operators of Chellapilla and Czarnecki (1999).

use serde::Deserialize;

use super::edit::Edit;
use super::{Space, Variation};
use crate::error::{Result, ensure};
use crate::machine::Machine;
use crate::random::{Distinct, MAX_DISTINCT, Poisson, Rng};

pub const MAX_MEAN_OPERATORS: f64 = 100.0;

#[derive(Clone, Copy)]
enum Operator {
    AddStates,
    DeleteStates,
    NewStart,
    NewLinks,
    NewOutputs,
    NewControls,
}

/// A flat machine has no controls to change, so it draws from all but the last.
const OPERATORS: [Operator; 6] = {
    use Operator::*;
    [AddStates, DeleteStates, NewStart, NewLinks, NewOutputs, NewControls]
};

#[derive(Deserialize)]
pub struct Settings {
    pub mean_operators: f64,
    pub add_chance: f64,
    pub delete_chance: f64,
    pub start_chance: f64,
    pub max_added: usize,
    pub max_deleted: usize,
    pub max_new_links: usize,
    pub max_new_outputs: usize,
    pub max_new_controls: usize,
}

pub struct Modular {
    operators: Poisson,
    /// By operator: the chance that it is applied once drawn.
    chances: [f64; 6],
    /// By operator: the most states or links that it changes.
    most: [usize; 6],
}

impl Modular {
    pub fn new(settings: Settings) -> Result<Self> {
        let chances =
            [settings.add_chance, settings.delete_chance, settings.start_chance, 1.0, 1.0, 1.0];
        let most = [
            settings.max_added,
            settings.max_deleted,
            1,
            settings.max_new_links,
            settings.max_new_outputs,
            settings.max_new_controls,
        ];
        ensure!(
            (0.0..=MAX_MEAN_OPERATORS).contains(&settings.mean_operators),
            "the mean number of operators is 0 to {MAX_MEAN_OPERATORS}"
        );
        ensure!(
            most.iter().all(|count| (1..=MAX_DISTINCT).contains(count)),
            "an operator changes 1 to {MAX_DISTINCT} states or links"
        );
        Ok(Modular { operators: Poisson::new(settings.mean_operators), chances, most })
    }

    #[inline]
    fn apply(&self, operator: Operator, min_states: usize, edit: &mut Edit) {
        let applies = edit.rng.chance(self.chances[operator as usize]);
        let count = edit.rng.between(1, self.most[operator as usize]);
        if !applies {
            return;
        }
        let (size, inputs) = (edit.size(), edit.inputs);
        match operator {
            Operator::AddStates => {
                for _ in 0..count.min(edit.max_size() - size) {
                    edit.add_state();
                }
            }
            Operator::DeleteStates => {
                for _ in 0..count.min(size - min_states) {
                    let state = edit.rng.below(edit.size());
                    edit.delete_state(state);
                }
            }
            Operator::NewStart => {
                let state = edit.rng.below(size);
                edit.set_start(state);
                edit.change_initial_output();
            }
            Operator::NewLinks => {
                let mut states = Distinct::new(size, count);
                while let Some(state) = states.draw(edit.rng) {
                    let input = edit.rng.below(inputs);
                    edit.change_next(state * inputs + input);
                }
            }
            Operator::NewOutputs => {
                let mut links = Distinct::new(size * inputs, count);
                while let Some(link) = links.draw(edit.rng) {
                    edit.change_output(link);
                }
            }
            Operator::NewControls => {
                let mut links = Distinct::new(size * inputs, count);
                while let Some(link) = links.draw(edit.rng) {
                    edit.change_control(link);
                }
            }
        }
    }
}

impl Variation for Modular {
    fn vary(&self, space: &Space, machine: &mut Machine, _temperature: f64, rng: &mut Rng) -> bool {
        let modules = space.modules.len();
        let operators = &OPERATORS[..if modules > 1 { 6 } else { 5 }];
        let mut edit = Edit::new(space, machine, rng.below(modules), rng);
        for _ in 0..self.operators.draw(edit.rng) {
            self.apply(edit.rng.pick(operators), space.min_states, &mut edit);
        }
        edit.matters
    }
}
