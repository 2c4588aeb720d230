//! Learning from labelled sequences and from traces.

pub mod tree;

use self::tree::Tree;
pub use self::tree::{MAX_LENGTH, Sequences};
use crate::error::{Result, ensure};
use crate::learn::estimator::Estimator;
use crate::learn::merging::{self, Merged};
use crate::machine::Machine;
use crate::machine::jumps::Jumps;
use crate::search::{Evaluator, Member};

/// Of a machine that is learned.
pub const MAX_STATES: usize = 512;
/// In the tally of labels and in the estimator's sums.
const MAX_CELLS: usize = 1 << 24;
/// Suggestions come from the first examples only, up to a tree of this size.
const ESTIMATOR_NODES: usize = 50_000;

/// The task: give as many of the labels as possible.
pub struct Examples {
    pub(crate) tree: Tree,
    pub(crate) estimator: Estimator,
}

impl Examples {
    pub fn new(data: Sequences) -> Result<Self> {
        data.check()?;
        Ok(Examples {
            tree: Tree::new(data, usize::MAX),
            estimator: Estimator::new(Tree::new(data, ESTIMATOR_NODES)),
        })
    }

    pub fn merge_states(&self, max_states: usize, effort: f64) -> Option<Merged> {
        merging::merge(&self.tree, max_states.min(self.max_states()), effort)
    }

    /// The most states that a climb on these examples has room for.
    pub fn max_states(&self) -> usize {
        let Tree { inputs, outputs, .. } = self.tree;
        let room = (MAX_CELLS / (self.tree.columns() * outputs)).min((MAX_CELLS / inputs).isqrt());
        room.min(MAX_STATES)
    }

    /// Of one evaluation in such a climb, in about nanoseconds.
    pub fn climbing_cost(&self, states: usize) -> u64 {
        let states = states.min(MAX_STATES);
        let rows = self.estimator.tree.edges.len() + 8 * states * self.tree.inputs;
        (2_000 + 3 * self.nodes() + rows * states * 7 / 20) as u64
    }

    /// Of the prefix tree.
    fn nodes(&self) -> usize {
        self.tree.edges.len() + 1
    }
}

impl Evaluator<Machine> for Examples {
    fn admit(&self, machine: &Machine) -> Result<()> {
        ensure!(
            machine.inputs() == self.tree.inputs,
            "the machine has other inputs than the examples"
        );
        Ok(())
    }

    fn cost(&self, machine: &Machine) -> u64 {
        (500 + 8 * (self.nodes() + machine.links.len())) as u64
    }

    fn evaluate(&self, batch: &mut [&mut Member<Machine>]) {
        // By node: where the machine is, and what it said last.
        let mut reached = Vec::with_capacity(self.tree.edges.len() + 1);
        for member in batch {
            let machine = &mut member.candidate;
            let jumps = Jumps::new(machine);
            machine.mark_used(&[]);
            let mut step = |(mut position, _), input: u16| {
                let link = &mut machine.links[jumps.locate(position, input.into())];
                *link = link.with_used(true);
                let output = jumps.step::<true>(&mut position, input.into());
                (position, Some(output))
            };
            reached.clear();
            reached.push((jumps.start, machine.initial_output));
            for edge in &self.tree.edges {
                reached.push(step(reached[edge.parent as usize], edge.input));
            }
            let mut right = 0;
            for seen in &self.tree.observations {
                let at = reached[seen.node as usize];
                let (_, said) = if self.tree.classes { at } else { step(at, seen.column) };
                right += seen.count * u32::from(said == Some(seen.label));
            }
            member.set_score(right.into());
        }
    }
}
