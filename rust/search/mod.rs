//! Searches, and what they share. Nothing here knows a particular task.

mod trial;
mod workers;

use std::sync::atomic::{AtomicU64, Ordering};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub use self::trial::{Limits, Milestone, Progress, Stop, Trial};
pub use self::workers::{MAX_THREADS, Workers};
use crate::error::Result;
use crate::machine::Machine;
use crate::random::Key;

pub trait Candidate: Clone + Send + Sync + Serialize + DeserializeOwned + 'static {
    /// The size that a history records: that of the main part, and that of the rest.
    fn size(&self) -> [usize; 2];
}

impl Candidate for Machine {
    fn size(&self) -> [usize; 2] {
        let main = usize::from(self.modules()[0].size);
        [main, self.states() - main]
    }
}

/// A candidate and what is known of it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Member<C> {
    pub candidate: C,
    pub score: f64,
    /// The share of its allowance, such as an ant's steps, that it did not need for its score.
    /// A climb takes it to be worth up to half a point.
    pub spare: f64,
    /// How many scores `score` is the mean of. Zero asks for one.
    pub samples: u32,
}

impl<C: Candidate> Member<C> {
    /// A member that holds a place: it is worse than any other and asks for no score.
    pub fn vacant(candidate: C) -> Self {
        Member { candidate, score: f64::NEG_INFINITY, spare: 0.0, samples: 1 }
    }

    pub fn vacate(&mut self) {
        self.set_score(f64::NEG_INFINITY);
    }

    pub fn is_vacant(&self) -> bool {
        self.samples > 0 && self.score == f64::NEG_INFINITY
    }

    /// Becomes a copy of `parent`, without allocating.
    #[inline]
    pub fn inherit(&mut self, parent: &Self) {
        self.candidate.clone_from(&parent.candidate);
        (self.score, self.spare, self.samples) = (parent.score, parent.spare, parent.samples);
    }

    /// Asks for a new score if the candidate changed in a way that matters.
    #[inline]
    pub fn invalidate_if(&mut self, matters: bool) {
        self.samples *= u32::from(!matters);
    }

    #[inline]
    pub fn set_score(&mut self, score: f64) {
        (self.score, self.samples) = (score, 1);
    }
}

/// A deterministic task that is scored in the core.
pub trait Evaluator<C>: Send + Sync {
    /// Refuses a candidate of a form that the task cannot score.
    fn admit(&self, candidate: &C) -> Result<()>;

    /// Roughly the most nanoseconds that a candidate of this form takes. It sizes slices of work.
    fn cost(&self, candidate: &C) -> u64;

    /// Scores each member. The result must not depend on the rest of the batch.
    ///
    /// An evaluator of machines must also mark as used just the links that the score depends on, or
    /// more: an offspring that differs only in others keeps its parent's score.
    fn evaluate(&self, batch: &mut [&mut Member<C>]);
}

/// What a method is given to make one generation.
pub struct Generation<'a, C> {
    pub number: u64,
    /// How many candidates to make, as [`Method::batch_size`] answered.
    pub batch_size: u64,
    pub key: Key,
    pub workers: &'a Workers,
    scoring: Scoring<'a, C>,
    /// Of one score, in nanoseconds.
    cost: u64,
    simulated: AtomicU64,
}

enum Scoring<'a, C> {
    Now(&'a dyn Evaluator<C>),
    /// By the evaluator, but in slices, as all at once would take too long.
    Later,
    /// From outside, where nothing says that equal candidates score the same.
    Told,
}

impl<C> Generation<'_, C> {
    /// The fewest items, each of which takes so many scores, that are worth handing to a thread.
    pub fn least_share(&self, scores_each: u64) -> usize {
        const WORTHWHILE: u64 = 200_000;
        WORTHWHILE.div_ceil(self.cost * scores_each) as usize
    }

    /// Scores the newcomers that need it, or else leaves them marked for the trial to score.
    pub fn score<'m>(&self, newcomers: impl Iterator<Item = &'m mut Member<C>>)
    where
        C: 'm,
    {
        let evaluator = match self.scoring {
            Scoring::Now(evaluator) => evaluator,
            Scoring::Later => return,
            Scoring::Told => return newcomers.for_each(|member| member.samples = 0),
        };
        let mut batch: Vec<_> = newcomers.filter(|member| member.samples == 0).collect();
        self.simulated.fetch_add(batch.len() as u64, Ordering::Relaxed);
        evaluator.evaluate(&mut batch);
    }
}

/// One method's state in one trial.
pub trait Method: Send + Sync + 'static {
    type Candidate: Candidate;
    /// All that changes from one generation to the next.
    type State: Serialize + DeserializeOwned;

    /// How many candidates the next generation makes. A method that has a choice stays within
    /// `allowance`.
    fn batch_size(&self, generation: u64, allowance: u64) -> u64;

    /// Makes the generation's candidates and passes them to [`Generation::score`].
    fn propose(&mut self, generation: &Generation<Self::Candidate>);

    /// Takes note of the scores of the last proposal.
    fn settle(&mut self) {}

    /// Whether the caller must choose the survivors before the next generation.
    fn awaits_selection(&self) -> bool {
        false
    }

    /// The members that are still in the running, in a fixed order.
    fn members(&mut self) -> impl Iterator<Item = &mut Member<Self::Candidate>>;

    fn state(&mut self) -> &mut Self::State;
}
