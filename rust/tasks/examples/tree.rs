//! Examples as a prefix tree, so that a shared beginning is run only once.

use std::collections::HashMap;
use std::ops::Range;

use crate::error::{Result, ensure};
use crate::machine::{MAX_SYMBOLS, check_sequences};

/// Summed over the sequences, with one more for each sequence.
pub const MAX_LENGTH: usize = 1 << 23;

/// Sequences that lie one after the other, and what is wanted for them.
#[derive(Clone, Copy)]
pub struct Sequences<'a> {
    pub inputs: usize,
    pub outputs: usize,
    pub symbols: &'a [u16],
    /// Where each sequence ends.
    pub ends: &'a [u32],
    pub labels: &'a [u16],
    /// Whether there is a label for each sequence, and not for each symbol.
    pub classes: bool,
}

impl Sequences<'_> {
    pub fn check(&self) -> Result<()> {
        let Sequences { inputs, outputs, symbols, ends, labels, classes } = *self;
        ensure!(
            symbols.len() + ends.len() <= MAX_LENGTH,
            "the examples pass the limit of {MAX_LENGTH} symbols"
        );
        let fits = [inputs, outputs].iter().all(|count| (1..=MAX_SYMBOLS).contains(count))
            && labels.len() == if classes { ends.len() } else { symbols.len() }
            && labels.iter().all(|&label| usize::from(label) < outputs);
        ensure!(fits, "the sequences, their labels and their alphabets do not fit together");
        check_sequences(symbols, ends, inputs)
    }

    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        self.ends
            .iter()
            .scan(0, |start, &end| Some(std::mem::replace(start, end as usize)..end as usize))
    }
}

/// How a node other than the root is reached.
#[derive(Clone, Copy)]
pub struct Edge {
    pub parent: u32,
    pub input: u16,
}

/// A label that was seen at a node.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Observation {
    pub node: u32,
    /// The input that the label answers; always 0 for a class.
    pub column: u16,
    pub label: u16,
    pub count: u32,
}

pub struct Tree {
    pub inputs: usize,
    pub outputs: usize,
    pub classes: bool,
    /// The root is node 0, and edge i leads to node i + 1. They are in breadth-first order, so
    /// that a step seldom waits for the one before it.
    pub edges: Vec<Edge>,
    /// In order.
    pub observations: Vec<Observation>,
}

impl Tree {
    /// Reads sequences in turn until the tree has `most_nodes`. They must have been checked.
    pub fn new(data: Sequences, most_nodes: usize) -> Self {
        let (mut edges, mut depths) = (Vec::new(), vec![0_u32]);
        let mut children = HashMap::new();
        let mut observations = Vec::with_capacity(data.labels.len().min(most_nodes));
        'reading: for (sequence, span) in data.spans().enumerate() {
            let mut node = 0;
            for position in span.clone() {
                let input = data.symbols[position];
                if !data.classes {
                    observations.push(Observation {
                        node,
                        column: input,
                        label: data.labels[position],
                        count: 1,
                    });
                    if position + 1 == span.end {
                        break;
                    }
                }
                if depths.len() >= most_nodes {
                    break 'reading;
                }
                node = *children.entry((node, input)).or_insert_with(|| {
                    edges.push(Edge { parent: node, input });
                    depths.push(depths[node as usize] + 1);
                    edges.len() as u32
                });
            }
            if data.classes {
                observations.push(Observation {
                    node,
                    column: 0,
                    label: data.labels[sequence],
                    count: 1,
                });
            }
        }
        let mut order: Vec<u32> = (0..depths.len() as u32).collect();
        order.sort_by_key(|&node| depths[node as usize]);
        let mut numbers = depths;
        (0..).zip(&order).for_each(|(number, &node)| numbers[node as usize] = number);
        let edge = |&node: &u32| {
            let Edge { parent, input } = edges[node as usize - 1];
            Edge { parent: numbers[parent as usize], input }
        };
        observations
            .iter_mut()
            .for_each(|observation| observation.node = numbers[observation.node as usize]);
        observations.sort_unstable();
        observations.dedup_by(|again, first| {
            let same =
                (again.node, again.column, again.label) == (first.node, first.column, first.label);
            first.count += u32::from(same);
            same
        });
        let Sequences { inputs, outputs, classes, .. } = data;
        Tree {
            inputs,
            outputs,
            classes,
            edges: order[1..].iter().map(edge).collect(),
            observations,
        }
    }

    /// How many labels a state has: one class, or an answer to each input.
    pub fn columns(&self) -> usize {
        if self.classes { 1 } else { self.inputs }
    }

    /// Sets `reached` to the state at each node. `next` is by state and input; the start is state 0.
    pub fn run(&self, next: &[u16], reached: &mut Vec<u16>) {
        reached.resize(self.edges.len() + 1, 0);
        for (node, edge) in (1..).zip(&self.edges) {
            reached[node] = next[usize::from(reached[edge.parent as usize]) * self.inputs
                + usize::from(edge.input)];
        }
    }

    /// Sets `tally` to how often each label was seen, by state, column and label.
    pub fn tally(&self, reached: &[u16], states: usize, tally: &mut Vec<u32>) {
        let row = self.columns() * self.outputs;
        tally.clear();
        tally.resize(states * row, 0);
        for &Observation { node, column, label, count } in &self.observations {
            let cell = usize::from(column) * self.outputs + usize::from(label);
            tally[usize::from(reached[node as usize]) * row + cell] += count;
        }
    }
}
