//! The artificial ant: a machine steers it over a torus, and scores the food that it eats.

pub mod exact;
mod simulator;
mod trail;

use std::sync::OnceLock;

use self::simulator::MoveTable;
pub use self::trail::{MAX_SIDE, Pose, Trail, Walk};
use crate::error::{Result, ensure};
use crate::machine::Machine;
use crate::search::{Evaluator, Member};

pub const MAX_STEPS: u32 = 1_000_000;
/// Summed over an ant's trails.
const MAX_SQUARES: usize = 1 << 23;

/// The input that says whether the square ahead holds food.
pub const EMPTY: usize = 0;
pub const FOOD: usize = 1;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Left,
    Right,
    Move,
    Wait,
}

impl Action {
    /// Quarter turns clockwise.
    pub fn turn(self) -> u8 {
        match self {
            Action::Right => 1,
            Action::Left => 3,
            Action::Move | Action::Wait => 0,
        }
    }
}

/// How a walk ended.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outcome {
    pub food: u32,
    /// The step of the last meal, or 0 if no step brought one.
    pub last_meal: u32,
}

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
            let (score, spare) = self.appraise(outcomes[index..].iter().step_by(count).copied());
            member.set_score(score);
            member.spare = spare;
        }
    }
}

impl Evaluator<Machine> for Ant {
    fn admit(&self, machine: &Machine) -> Result<()> {
        ensure!(machine.inputs() == 2, "an ant has two inputs");
        Ok(())
    }

    fn cost(&self, machine: &Machine) -> u64 {
        500 + 2
            * u64::from(self.steps).max(2 * machine.links.len() as u64)
            * self.trails.len() as u64
    }

    fn evaluate(&self, batch: &mut [&mut Member<Machine>]) {
        batch.chunks_mut(simulator::max_batch(self.steps)).for_each(|batch| self.walk_all(batch));
    }
}
