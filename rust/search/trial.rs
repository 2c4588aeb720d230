//! One seeded run of a method on a task: its counts, limits, best and history.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::{Candidate, Evaluator, Generation, Member, Method, Scoring, Workers};
use crate::error::{Invalid, Result, ensure};
use crate::random::Key;

/// In nanoseconds, for a method that chooses the size of its generations.
const GENERATION_COST: u64 = 50_000_000;
/// In nanoseconds. A generation that may take longer is scored over several calls, so that the
/// caller can stop or save in between.
const SLICE_COST: u64 = 300_000_000;
/// Under noise, the scores that it takes to trust their mean.
const TRUSTED_SAMPLES: u32 = 5;

#[derive(Clone, Copy, Deserialize)]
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

pub struct Trial<E: Method> {
    pub method: E,
    pub progress: Progress,
    pub best: Option<Member<E::Candidate>>,
    pub key: Key,
    evaluator: Option<Arc<dyn Evaluator<E::Candidate>>>,
    /// Of one score, in nanoseconds.
    cost: u64,
    limits: Limits,
    /// Whether survivors are scored again in each generation.
    noisy: bool,
    workers: Workers,
}

impl<E: Method> Trial<E> {
    pub fn new(
        mut method: E,
        evaluator: Option<Arc<dyn Evaluator<E::Candidate>>>,
        key: Key,
        limits: Limits,
        noisy: bool,
        workers: Workers,
    ) -> Result<Self> {
        let mut cost = 1;
        if let Some((evaluator, member)) = evaluator.as_ref().zip(method.members().next()) {
            evaluator.admit(&member.candidate)?;
            cost = evaluator.cost(&member.candidate);
        }
        let progress = Progress::default();
        let trial =
            Trial { method, progress, best: None, key, evaluator, cost, limits, noisy, workers };
        ensure!(
            trial.stop().is_none(),
            "max_evaluations must allow for the first generation, which takes {}",
            trial.batch_size()
        );
        Ok(trial)
    }

    /// Why the trial is over, if it is.
    pub fn stop(&self) -> Option<Stop> {
        let Limits { goal, generations, evaluations } = self.limits;
        let trusted =
            self.best.as_ref().filter(|best| !self.noisy || best.samples >= TRUSTED_SAMPLES);
        if trusted.zip(goal).is_some_and(|(best, goal)| best.score >= goal) {
            Some(Stop::Goal)
        } else if generations.is_some_and(|last| self.progress.generations > last) {
            Some(Stop::Generations)
        } else {
            let needed = self.progress.evaluations + self.batch_size();
            evaluations.is_some_and(|most| needed > most).then_some(Stop::Evaluations)
        }
    }

    /// Runs generations on the core's own task: one, and more until `slice` has passed or the
    /// method awaits selection.
    pub fn advance(&mut self, slice: Duration) -> Result<()> {
        let evaluator = self
            .evaluator
            .clone()
            .ok_or_else(|| Invalid("this trial's scores must be told".into()))?;
        let began = Instant::now();
        while self.stop().is_none() {
            if self.batch_size().saturating_mul(self.cost) > SLICE_COST {
                self.score_a_slice(&*evaluator);
            } else {
                let made = self.propose(Scoring::Now(&*evaluator));
                self.close(made);
            }
            if self.method.awaits_selection() || began.elapsed() >= slice {
                break;
            }
        }
        Ok(())
    }

    fn score_a_slice(&mut self, evaluator: &dyn Evaluator<E::Candidate>) {
        let made = self.progress.asked.unwrap_or_else(|| self.propose(Scoring::Later));
        let size = (SLICE_COST / self.cost).max(1) as usize;
        let mut batch: Vec<_> =
            self.method.members().filter(|member| member.samples == 0).take(size).collect();
        self.workers.share(&mut batch, 1..=usize::MAX, |_, members| evaluator.evaluate(members));
        self.progress.simulated += batch.len() as u64;
        self.progress.asked = (batch.len() == size).then_some(made);
        if self.progress.asked.is_none() {
            self.close(made);
        }
    }

    /// The candidates that need scores. Until [`Trial::tell`] they stay the same.
    pub fn ask(&mut self) -> Result<Vec<E::Candidate>> {
        ensure!(self.evaluator.is_none(), "this trial is scored in the core");
        if self.progress.asked.is_none() {
            self.progress.asked = Some(self.propose(Scoring::Told));
        }
        Ok(self.waiting().map(|member| member.candidate.clone()).collect())
    }

    pub fn tell(&mut self, scores: &[f64]) -> Result<()> {
        let made = self.progress.asked.ok_or_else(|| Invalid("ask before you tell".into()))?;
        let (told, asked) = (scores.len(), self.waiting().count());
        ensure!(told == asked, "{told} scores were told for {asked} candidates");
        ensure!(scores.iter().all(|score| score.is_finite()), "scores must be finite");
        for (member, &score) in self.waiting().zip(scores) {
            let samples = member.samples.saturating_add(1);
            let before = if samples > 1 { member.score } else { score };
            // Divided first, as the difference may overflow.
            let mean = before + (score / f64::from(samples) - before / f64::from(samples));
            (member.score, member.samples) = (mean, samples);
        }
        self.progress.simulated += told as u64;
        self.progress.asked = None;
        self.close(made);
        Ok(())
    }

    /// All that [`Trial::restore`] needs to go on from here.
    pub fn snapshot(&mut self) -> Vec<u8> {
        postcard::to_stdvec(&(self.key, &self.progress, &self.best, &*self.method.state()))
            .expect("plain data can always be written to a vector")
    }

    /// Takes a snapshot of a trial with the same settings and key.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<()> {
        let (key, progress, best, state): (Key, _, _, _) = postcard::from_bytes(snapshot)
            .map_err(|error| Invalid(format!("the checkpoint is damaged: {error}")))?;
        ensure!(key == self.key, "the checkpoint is of another trial");
        (self.progress, self.best, *self.method.state()) = (progress, best, state);
        Ok(())
    }

    fn batch_size(&self) -> u64 {
        let left =
            self.limits.evaluations.unwrap_or(u64::MAX).saturating_sub(self.progress.evaluations);
        let allowance =
            if self.evaluator.is_some() { left.min(GENERATION_COST / self.cost) } else { 0 };
        self.progress
            .asked
            .unwrap_or_else(|| self.method.batch_size(self.progress.generations, allowance))
    }

    fn propose(&mut self, scoring: Scoring<E::Candidate>) -> u64 {
        let generation = Generation {
            number: self.progress.generations,
            batch_size: self.batch_size(),
            key: self.key.child(self.progress.generations),
            workers: &self.workers,
            scoring,
            cost: self.cost,
            simulated: 0.into(),
        };
        self.method.propose(&generation);
        self.progress.simulated += generation.simulated.into_inner();
        generation.batch_size
    }

    fn waiting(&mut self) -> impl Iterator<Item = &mut Member<E::Candidate>> {
        let noisy = self.noisy;
        self.method
            .members()
            .filter(move |member| member.samples == 0 || noisy && !member.is_vacant())
    }

    fn close(&mut self, made: u64) {
        self.progress.evaluations += made;
        self.record_best();
        self.method.settle();
        self.progress.generations += 1;
    }

    /// The best is the first to reach the highest score. Under noise a score may have been
    /// luck, so there it is the present leader among those that were scored often.
    fn record_best(&mut self) {
        let noisy = self.noisy;
        let rank = |member: &Member<_>| (member.samples.min(TRUSTED_SAMPLES), member.score);
        let (mut leader, mut highest) = (None, (0, f64::NEG_INFINITY));
        for member in self.method.members() {
            if rank(member) > highest {
                (highest, leader) = (rank(member), Some(member));
            }
        }
        let Some(leader) = leader else { return };
        if noisy || self.best.as_ref().is_none_or(|best| highest > rank(best)) {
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
