//! The ant as an evaluator.

use std::sync::OnceLock;

use super::action::Action;
use super::simulator::{self, MoveTable, Outcome};
use super::trail::Trail;
use crate::error::{Result, ensure};
use crate::machine::Machine;
use crate::random::Key;
use crate::search::{Evaluator, Guarantees, Member};

pub const MAX_STEPS: u32 = 1_000_000;
/// Summed over an ant's trails.
const MAX_SQUARES: usize = 1 << 23;

/// The task: eat as much as possible on each of some trails.
pub struct Ant {
    trails: Vec<(Trail, OnceLock<MoveTable>)>,
    steps: u32,
    /// What each output of a searched machine means.
    actions: Vec<Action>,
    time_bonus: f64,
}

impl Ant {
    pub fn new(
        trails: Vec<Trail>,
        steps: u32,
        actions: Vec<Action>,
        time_bonus: f64,
    ) -> Result<Self> {
        ensure!(!trails.is_empty(), "an ant needs a trail");
        let squares: usize = trails.iter().map(|trail| trail.food().len()).sum();
        ensure!(squares <= MAX_SQUARES, "an ant's trails may have {MAX_SQUARES} squares in all");
        ensure!((1..=MAX_STEPS).contains(&steps), "steps must be 1 to {MAX_STEPS}");
        ensure!((1..=4).contains(&actions.len()), "an ant has 1 to 4 actions");
        ensure!(
            (0.0..1.0).contains(&time_bonus),
            "the time bonus must be worth less than a pellet"
        );
        let trails = trails.into_iter().map(|trail| (trail, OnceLock::new())).collect();
        Ok(Ant { trails, steps, actions, time_bonus })
    }

    pub fn trails(&self) -> impl ExactSizeIterator<Item = &Trail> {
        self.trails.iter().map(|(trail, _)| trail)
    }

    pub fn steps(&self) -> u32 {
        self.steps
    }

    pub fn actions(&self) -> &[Action] {
        &self.actions
    }

    /// The score of one walk on each trail, and the share of the steps after their last meals.
    pub fn appraise(&self, outcomes: impl Iterator<Item = Outcome>) -> (f64, f64) {
        let (mut food, mut time) = (0.0, 0.0);
        for outcome in outcomes {
            food += f64::from(outcome.food);
            time += f64::from(if outcome.food > 0 { outcome.last_meal } else { self.steps });
        }
        let earliness = 1.0 - time / (f64::from(self.steps) * self.trails.len() as f64);
        (food + self.time_bonus * earliness, earliness)
    }

    fn walk_all(&self, batch: &mut [&mut Member<Machine>]) {
        let count = batch.len();
        let mut outcomes = vec![Outcome::default(); count * self.trails.len()];
        let mut machines: Vec<_> = batch.iter_mut().map(|member| &mut member.candidate).collect();
        for (number, (trail, move_table)) in self.trails.iter().enumerate() {
            let outcomes = &mut outcomes[number * count..][..count];
            let move_table = move_table.get_or_init(|| MoveTable::new(trail));
            simulator::walk_all(
                move_table,
                &self.actions,
                self.steps,
                &mut machines,
                number > 0,
                outcomes,
            );
        }
        for (index, member) in batch.iter_mut().enumerate() {
            let (score, time_left) =
                self.appraise(outcomes[index..].iter().step_by(count).copied());
            member.add_score(score);
            member.secondary = time_left;
        }
    }
}

impl Evaluator<Machine> for Ant {
    fn guarantees(&self) -> Guarantees {
        Guarantees::ALL
    }

    fn admit(&self, machine: &Machine) -> Result<()> {
        ensure!(simulator::can_walk(machine), "an ant has two inputs, and a search's size");
        Ok(())
    }

    fn cost(&self, machine: &Machine) -> u64 {
        500 + 2
            * u64::from(self.steps).max(2 * machine.links.len() as u64)
            * self.trails.len() as u64
    }

    fn evaluate(&self, batch: &mut [&mut Member<Machine>], _key: Key) -> Result<()> {
        batch.chunks_mut(simulator::max_batch(self.steps)).for_each(|batch| self.walk_all(batch));
        Ok(())
    }
}
