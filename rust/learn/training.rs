//! Examples, prepared for learning.

use std::sync::Arc;

use super::estimator::Estimator;
use super::merging::{self, Merged};
use crate::tasks::examples::Examples;
use crate::tasks::examples::tree::Tree;

/// Of a machine that is learned.
pub const MAX_STATES: usize = 512;
/// In the tally of labels and in the estimator's sums.
const MAX_CELLS: usize = 1 << 24;
/// Suggestions come from the first examples only, up to a tree of this size.
const ESTIMATOR_NODES: usize = 50_000;

pub struct Training {
    pub(super) examples: Arc<Examples>,
    pub(super) estimator: Estimator,
}

impl Training {
    pub fn new(examples: Arc<Examples>) -> Self {
        let estimator = Estimator::new(Tree::new(&examples.sequences, ESTIMATOR_NODES));
        Training { examples, estimator }
    }

    pub fn merge_states(&self, max_states: usize, effort: f64) -> Option<Merged> {
        merging::merge(&self.examples.tree, max_states.min(self.max_states()), effort)
    }

    /// The most states that a climb on these examples has room for.
    pub fn max_states(&self) -> usize {
        let tree = &self.examples.tree;
        let by_tally = MAX_CELLS / (tree.columns() * tree.outputs);
        by_tally.min((MAX_CELLS / tree.inputs).isqrt()).min(MAX_STATES)
    }

    /// Of one evaluation in such a climb, in about nanoseconds.
    pub fn climbing_cost(&self, states: usize) -> u64 {
        let states = states.min(MAX_STATES);
        let rows = self.estimator.tree.edges.len() + 8 * states * self.examples.tree.inputs;
        (2_000 + 3 * self.examples.nodes() + rows * states * 7 / 20) as u64
    }
}
