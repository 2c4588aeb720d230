//! What a search looks for, and what it knows of each one.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::sampling::running_mean;

/// Under noise, the scores that it takes for their mean to count as more than luck.
const TRUSTED_SAMPLES: u32 = 5;
/// No count of a real trial comes near this, and sums of a few such counts do not overflow.
pub const MAX_COUNT: u64 = 1 << 56;

pub trait Candidate:
    Clone + PartialEq + Send + Sync + Serialize + DeserializeOwned + 'static
{
    /// The size that a history records: that of the main part, and that of the rest.
    fn size(&self) -> [usize; 2];
}

/// A candidate with its score.
#[derive(Clone, Serialize, Deserialize)]
pub struct Member<C> {
    pub candidate: C,
    pub score: f64,
    /// The last of the scores that `score` is the mean of.
    pub latest: f64,
    /// A second measure that an evaluator may give. Only its own task knows what it means.
    pub secondary: f64,
    /// How many scores `score` is the mean of.
    pub samples: u32,
    /// Whether it waits for a score.
    pub pending: bool,
}

impl<C: Candidate> Member<C> {
    /// A member that holds a place: it is worse than any other and waits for no score.
    pub fn vacant(candidate: C) -> Self {
        let (score, latest, secondary) = (f64::NEG_INFINITY, 0.0, 0.0);
        Member { candidate, score, latest, secondary, samples: 0, pending: false }
    }

    pub fn pending(candidate: C) -> Self {
        Member { pending: true, ..Member::vacant(candidate) }
    }

    pub fn vacate(&mut self) {
        (self.score, self.samples, self.pending) = (f64::NEG_INFINITY, 0, false);
    }

    pub fn is_vacant(&self) -> bool {
        self.samples == 0 && !self.pending
    }

    /// Becomes a copy of `parent`, without allocating.
    #[inline]
    pub fn inherit(&mut self, parent: &Self) {
        self.candidate.clone_from(&parent.candidate);
        (self.score, self.secondary) = (parent.score, parent.secondary);
        (self.samples, self.pending) = (parent.samples, parent.pending);
    }

    /// Forgets its scores and waits for a new one, if the candidate changed in a way that matters.
    #[inline]
    pub fn invalidate_if(&mut self, matters: bool) {
        self.samples = std::hint::select_unpredictable(matters, 0, self.samples);
        self.pending |= matters;
    }

    #[inline]
    pub fn add_score(&mut self, score: f64) {
        (self.samples, self.pending) = (self.samples.saturating_add(1), false);
        (self.score, self.latest) = (running_mean(self.score, score, self.samples), score);
    }

    /// Orders members for the choice of the best. Under noise a score may have been luck, so one
    /// that was scored often comes before one that scored higher.
    pub fn rank(&self) -> (u32, f64) {
        (self.samples.min(TRUSTED_SAMPLES), self.score)
    }
}
