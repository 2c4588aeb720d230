//! One seeded run of a method on a task: its counts, limits, best and history.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::candidate::{Candidate, MAX_COUNT, Member, TRUSTED_SAMPLES};
use super::evaluator::{Evaluator, Scorer};
use super::method::{Generation, Method, State};
use super::workers::Workers;
use crate::error::{Invalid, Result, ensure};
use crate::random::Key;

/// In nanoseconds, for a method that chooses the size of its generations.
const GENERATION_COST: u64 = 50_000_000;
/// In nanoseconds. A generation that may take longer is scored over several calls, so that the
/// caller can stop or save in between.
const SLICE_COST: u64 = 300_000_000;

#[derive(Clone, Copy, Default)]
pub struct Limits {
    pub goal: Option<f64>,
    /// The number of the last generation, counted from 0.
    pub generations: Option<u64>,
    pub evaluations: Option<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stop {
    Goal,
    Generations,
    Evaluations,
}

/// A generation in which the best changed.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Milestone {
    pub generation: u64,
    pub evaluations: u64,
    pub score: f64,
    pub size: [usize; 2],
}

#[derive(Default, Serialize, Deserialize)]
pub struct Progress {
    /// How many generations are complete.
    pub generations: u64,
    pub evaluations: u64,
    pub simulated: u64,
    pub history: Vec<Milestone>,
    /// The size of a generation that waits for its scores.
    asked: Option<u64>,
}

pub struct Trial<M: Method> {
    pub method: M,
    pub progress: Progress,
    pub best: Option<Member<M::Candidate>>,
    key: Key,
    scorer: Scorer<M::Candidate>,
    /// Of one score, in nanoseconds.
    cost: u64,
    limits: Limits,
    workers: Workers,
    /// The evaluator's, which leaves a generation half made and so ends the trial.
    failure: Option<Invalid>,
}

impl<M: Method> Trial<M> {
    pub fn new(
        method: M,
        scorer: Scorer<M::Candidate>,
        key: Key,
        limits: Limits,
        threads: usize,
    ) -> Result<Self> {
        let workers = Workers::new(if scorer.guarantees().thread_safe { threads } else { 1 })?;
        let (progress, best, failure) = (Progress::default(), None, None);
        let mut trial =
            Trial { method, progress, best, key, scorer, cost: 1, limits, workers, failure };
        let first = trial.method.state().members().next().map(|member| member.candidate.clone());
        first.iter().try_for_each(|candidate| trial.admit(candidate))?;
        trial.check_budget()?;
        Ok(trial)
    }

    /// The one door for a candidate from outside: both the space and the evaluator must take it.
    pub fn admit(&mut self, candidate: &M::Candidate) -> Result<()> {
        self.method.space().admit(candidate)?;
        if let Some(evaluator) = self.scorer.evaluator() {
            evaluator.admit(candidate)?;
            self.cost = self.cost.max(evaluator.cost(candidate));
        }
        Ok(())
    }

    /// Refuses a budget that would end the trial before it has scored anything.
    pub fn check_budget(&self) -> Result<()> {
        ensure!(
            self.progress.generations > 0 || self.stop().is_none(),
            "max_evaluations must allow for the first generation, which takes {}",
            self.batch_size()
        );
        Ok(())
    }

    /// Why the trial is over, if it is.
    pub fn stop(&self) -> Option<Stop> {
        let Limits { goal, generations, evaluations } = self.limits;
        let least_samples = if self.is_noisy() { TRUSTED_SAMPLES } else { 1 };
        let trusted = self.best.as_ref().filter(|best| best.samples >= least_samples);
        if trusted.zip(goal).is_some_and(|(best, goal)| best.score >= goal) {
            Some(Stop::Goal)
        } else if generations.is_some_and(|last| self.progress.generations > last) {
            Some(Stop::Generations)
        } else {
            let needed = self.progress.evaluations + self.batch_size();
            evaluations.is_some_and(|most| needed > most).then_some(Stop::Evaluations)
        }
    }

    /// Runs generations with the core's evaluator: one, and more until `slice` has passed or the
    /// method awaits the caller.
    pub fn advance(&mut self, slice: Duration) -> Result<()> {
        let evaluator = self.scorer.evaluator().cloned();
        let evaluator = evaluator.ok_or_else(|| Invalid("this trial's scores are told".into()))?;
        let began = Instant::now();
        while self.failure.is_none() && self.stop().is_none() && !self.method.awaits_caller() {
            self.failure = self.work(&*evaluator).err();
            if began.elapsed() >= slice {
                break;
            }
        }
        self.failure.clone().map_or(Ok(()), Err)
    }

    /// The candidates that need scores. Until [`Trial::tell`] they stay the same.
    pub fn ask(&mut self) -> Result<Vec<M::Candidate>> {
        ensure!(self.scorer.evaluator().is_none(), "this trial is scored in the core");
        ensure!(!self.method.awaits_caller(), "the method is not ready for a generation");
        if self.progress.asked.is_none() {
            self.open(None)?;
        }
        Ok(self.pending().map(|member| member.candidate.clone()).collect())
    }

    pub fn tell(&mut self, scores: &[f64]) -> Result<()> {
        ensure!(self.scorer.evaluator().is_none(), "this trial is scored in the core");
        ensure!(self.progress.asked.is_some(), "ask for candidates before you tell their scores");
        let (told, asked) = (scores.len(), self.pending().count());
        ensure!(told == asked, "{told} scores were told for {asked} candidates");
        ensure!(scores.iter().all(|score| score.is_finite()), "scores must be finite");
        self.pending().zip(scores).for_each(|(member, &score)| member.add_score(score));
        self.progress.simulated += told as u64;
        self.close();
        Ok(())
    }

    /// For the selection before the next generation. A method numbers a generation's streams from
    /// 0, so this key and the next are taken from the other end.
    pub fn selection_key(&self) -> Key {
        self.generation_key().child(u64::MAX)
    }

    /// For the evaluator's random choices in the generation that is under way.
    pub fn evaluation_key(&self) -> Key {
        self.generation_key().child(u64::MAX - 1)
    }

    /// All that [`Trial::restore`] needs to go on from here. None after a failure.
    pub fn snapshot(&mut self) -> Option<Vec<u8>> {
        let state = (self.key, &self.progress, &self.best, &*self.method.state());
        postcard::to_stdvec(&state).ok().filter(|_| self.failure.is_none())
    }

    /// Goes on from a snapshot. Whatever the bytes are, the trial ends up in a state that it could
    /// have reached, or else stays as it was.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<()> {
        let (key, progress, best, mut state): (Key, Progress, Option<Member<_>>, M::State) =
            postcard::from_bytes(snapshot)
                .map_err(|error| Invalid(format!("the checkpoint is damaged: {error}")))?;
        ensure!(key == self.key, "the checkpoint is of another trial");
        let Progress { generations, evaluations, simulated, asked, .. } = progress;
        let counts = [generations, evaluations, simulated, asked.unwrap_or(0)];
        let fits = counts.iter().all(|&count| count < MAX_COUNT) && self.method.could_reach(&state);
        ensure!(fits, "the checkpoint is of other settings");
        for member in state.members().map(|member| &*member).chain(&best) {
            ensure!(member.samples == 0 || member.score.is_finite(), "the checkpoint is damaged");
            self.admit(&member.candidate).map_err(|error| {
                Invalid(format!("the checkpoint is of other settings: {error}"))
            })?;
        }
        (self.progress, self.best, *self.method.state()) = (progress, best, state);
        Ok(())
    }

    fn is_noisy(&self) -> bool {
        !self.scorer.guarantees().deterministic
    }

    fn generation_key(&self) -> Key {
        self.key.child(self.progress.generations)
    }

    fn batch_size(&self) -> u64 {
        let left =
            self.limits.evaluations.unwrap_or(u64::MAX).saturating_sub(self.progress.evaluations);
        let scores_at_once = self.scorer.evaluator().is_some() && !self.is_noisy();
        let allowance = if scores_at_once { left.min(GENERATION_COST / self.cost) } else { 0 };
        self.progress
            .asked
            .unwrap_or_else(|| self.method.batch_size(self.progress.generations, allowance))
    }

    /// A whole generation, or a slice of one that is too costly for one call.
    fn work(&mut self, evaluator: &dyn Evaluator<M::Candidate>) -> Result<()> {
        if self.progress.asked.is_none() {
            let is_cheap = self.batch_size().saturating_mul(self.cost) <= SLICE_COST;
            if is_cheap && !self.is_noisy() {
                self.open(Some(evaluator))?;
                self.close();
                return Ok(());
            }
            self.open(None)?;
        }
        let (size, key) = ((SLICE_COST / self.cost).max(1) as usize, self.evaluation_key());
        let pending = self.method.state().members().filter(|member| member.pending);
        let mut batch: Vec<_> = pending.take(size).collect();
        let failure = std::sync::OnceLock::new();
        self.workers.share(&mut batch, 1..=usize::MAX, |_, members| {
            if let Err(error) = evaluator.evaluate(members, key) {
                failure.get_or_init(|| error);
            }
        });
        failure.into_inner().map_or(Ok(()), Err)?;
        self.progress.simulated += batch.len() as u64;
        if batch.len() < size {
            self.close();
        }
        Ok(())
    }

    /// Has the method make a generation, which an evaluator that is given scores as it is made.
    fn open(&mut self, evaluator: Option<&dyn Evaluator<M::Candidate>>) -> Result<()> {
        let generation = Generation {
            number: self.progress.generations,
            batch_size: self.batch_size(),
            key: self.generation_key(),
            guarantees: self.scorer.guarantees(),
            workers: &self.workers,
            evaluator: evaluator.map(|evaluator| (evaluator, self.evaluation_key())),
            cost: self.cost,
            simulated: 0.into(),
            failure: Default::default(),
        };
        self.method.ask(&generation);
        if self.is_noisy() {
            self.method.state().members().for_each(|member| member.pending = !member.is_vacant());
        }
        self.progress.asked = Some(generation.batch_size);
        self.progress.simulated += generation.simulated.into_inner();
        generation.failure.into_inner().map_or(Ok(()), Err)
    }

    /// The members that wait for scores.
    pub fn pending(&mut self) -> impl Iterator<Item = &mut Member<M::Candidate>> {
        self.method.state().members().filter(|member| member.pending)
    }

    fn close(&mut self) {
        self.progress.evaluations += self.progress.asked.take().unwrap_or(0);
        self.record_best();
        self.method.tell();
        self.progress.generations += 1;
    }

    /// The best is the first to reach the highest score. Under noise it is the present leader.
    fn record_best(&mut self) {
        let noisy = self.is_noisy();
        let (mut leader, mut highest) = (None, (0, f64::INFINITY));
        for member in self.method.state().members() {
            if member.rank() > highest {
                (highest, leader) = (member.rank(), Some(member));
            }
        }
        let Some(leader) = leader else { return };
        if noisy || self.best.as_ref().is_none_or(|best| highest > best.rank()) {
            self.progress.history.push(Milestone {
                generation: self.progress.generations,
                evaluations: self.progress.evaluations,
                score: leader.score,
                size: leader.candidate.size(),
            });
            self.best = Some(leader.clone());
        }
    }
}
