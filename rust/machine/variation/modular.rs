//! The six operators of Chellapilla and Czarnecki (1999).

use fearless_simd::Simd;

use super::edit::Edit;
use super::schedule::{Kind, work_through};
use super::{Child, Variation};
use crate::error::{Result, ensure};
use crate::machine::space::MachineSpace;
use crate::processor::dispatch_simd;
use crate::random::{Draw, MAX_DISTINCT, Rng, Weighted, distinct};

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

/// The paper draws a Poisson number of operators, and applies some of them only by chance. The
/// number that it does apply is then Poisson too, so only those are drawn here.
pub struct Modular {
    space: MachineSpace,
    applied: Weighted,
    /// Every operator with every count of states or links that it may change, and their chances.
    operations: Vec<(Operator, usize)>,
    chances: Weighted,
}

struct Offspring<'a> {
    edit: Edit<'a>,
    rng: Rng,
    /// The operations still to come, and the one that is next.
    left: i32,
    operation: usize,
}

impl Modular {
    pub fn new(space: MachineSpace, settings: Settings) -> Result<Self> {
        let operators = [
            (Operator::AddStates, settings.add_chance, settings.max_added),
            (Operator::DeleteStates, settings.delete_chance, settings.max_deleted),
            (Operator::NewStart, settings.start_chance, 1),
            (Operator::NewLinks, 1.0, settings.max_new_links),
            (Operator::NewOutputs, 1.0, settings.max_new_outputs),
            (Operator::NewControls, 1.0, settings.max_new_controls),
        ];
        ensure!(
            (0.0..=MAX_MEAN_OPERATORS).contains(&settings.mean_operators),
            "the mean number of operators is 0 to {MAX_MEAN_OPERATORS}"
        );
        // A flat machine has no controls to change.
        let operators = &operators[..if space.modules.len() > 1 { 6 } else { 5 }];
        let (mut operations, mut chances, mut sum) = (Vec::new(), Vec::new(), 0.0);
        for &(operator, chance, most) in operators {
            ensure!((0.0..=1.0).contains(&chance), "a chance is 0 to 1");
            ensure!(
                (1..=MAX_DISTINCT).contains(&most),
                "an operator changes 1 to {MAX_DISTINCT} states or links"
            );
            sum += chance;
            if chance > 0.0 {
                operations.extend((1..=most).map(|count| (operator, count)));
                chances.resize(operations.len(), chance / most as f64);
            }
        }
        let applied = Weighted::poisson(settings.mean_operators * sum / operators.len() as f64);
        Ok(Modular { space, applied, operations, chances: Weighted::new(&chances) })
    }

    #[inline(always)]
    fn plan(&self, offspring: &mut Offspring) -> Kind {
        offspring.left -= 1;
        offspring.operation = self.chances.draw(offspring.rng.fraction());
        Kind::when(offspring.left >= 0, offspring.operation)
    }

    #[inline(always)]
    fn apply(&self, simd: impl Simd, Offspring { edit, rng, operation, .. }: &mut Offspring) {
        let (operator, count) = self.operations[*operation];
        let (size, inputs) = (edit.size(), edit.inputs);
        match operator {
            Operator::AddStates => {
                for _ in 0..count.min(edit.max_size() - size) {
                    edit.add_state(rng);
                }
            }
            Operator::DeleteStates => {
                for _ in 0..count.min(size - self.space.min_states) {
                    edit.delete_state(simd, rng.below(edit.size()), rng);
                }
            }
            Operator::NewStart => {
                edit.set_start(rng.below(size));
                edit.change_initial_output(rng);
            }
            Operator::NewLinks => distinct(size, count, rng, |state, fraction| {
                edit.change_next(state * inputs + fraction.below(inputs), fraction);
            }),
            Operator::NewOutputs => {
                distinct(size * inputs, count, rng, |link, fraction| {
                    edit.change_output(link, fraction)
                });
            }
            Operator::NewControls => {
                distinct(size * inputs, count, rng, |link, fraction| {
                    edit.change_control(link, fraction)
                });
            }
        }
    }
}

impl Variation for Modular {
    fn space(&self) -> &MachineSpace {
        &self.space
    }

    fn vary(&self, children: Vec<Child>) -> Vec<bool> {
        let space = &self.space;
        let batch = children.into_iter().map(|Child { machine, mut rng, .. }| {
            let mut fraction = rng.fraction();
            let edit = Edit::new(space, machine, fraction.below(space.modules.len()));
            Offspring { edit, rng, left: self.applied.draw(fraction) as i32, operation: 0 }
        });
        let mut batch: Vec<_> = batch.collect();
        dispatch_simd!(simd => work_through(
            &mut batch,
            #[inline(always)]
            |offspring| self.plan(offspring),
            #[inline(always)]
            |offspring| self.apply(simd, offspring),
        ));
        batch.iter().map(|offspring| offspring.edit.matters).collect()
    }
}
