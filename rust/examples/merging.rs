//! Evidence-driven state merging (Lang, Pearlmutter and Price, 1998), for examples without noise.
//!
//! Some nodes of the prefix tree are *states*, and their other children form the fringe. The
//! fringe's largest subtree is folded into the state with which it agrees on most labels, or
//! becomes a state itself if it contradicts them all.

use std::ops::Range;

use super::tree::Tree;

/// Only so many nodes times inputs take part, the shallowest first.
const MAX_CELLS: usize = 1 << 22;
/// In cells visited: about a second.
const MAX_WORK: usize = 1 << 28;
/// A fold is followed until it has met more conflicts than this.
const FEW_CONFLICTS: u32 = 2;
/// A conflict among so many agreements may well be a wrong label.
const AGREEMENTS_FOR_DOUBT: u32 = 50;

const NO_CHILD: u32 = u32::MAX;
const NO_LABEL: u32 = u32::MAX;

pub struct Merged {
    /// By state and input, with the start first. A link that no example takes stays in its state.
    pub next: Vec<u16>,
    /// Whether some state exists only for the sake of a label or two.
    pub doubtful: bool,
}

/// None if labels contradict each other, or if it takes more states or too much work.
pub fn merge(tree: &Tree, max_states: usize) -> Option<Merged> {
    let mut graph = Graph::new(tree)?;
    let (mut states, mut doubtful) = (vec![0], false);
    let mut fringe = Fringe::default();
    fringe.grow(&graph, 0);
    while let Some(link) = fringe.take_largest(&mut graph) {
        let node = graph.cells[link];
        let mut best = None::<(u32, u32)>;
        let mut nearly = false;
        for &state in &states {
            let Evidence { agreements, conflicts } = graph.fold(link, state);
            graph.undo();
            if graph.work > MAX_WORK {
                return None;
            } else if conflicts == 0 && best.is_none_or(|(most, _)| agreements > most) {
                best = Some((agreements, state));
            }
            nearly |= conflicts <= FEW_CONFLICTS && agreements >= conflicts * AGREEMENTS_FOR_DOUBT;
        }
        if let Some((_, state)) = best {
            graph.fold(link, state);
            for (cell, _) in std::mem::take(&mut graph.changes) {
                fringe.offer(&graph, cell);
            }
        } else if states.len() < max_states {
            doubtful |= nearly;
            graph.numbers[node as usize] = Some(states.len() as u16);
            states.push(node);
            fringe.grow(&graph, node);
        } else {
            return None;
        }
    }
    let number = |node: u32| graph.numbers.get(node as usize).copied().flatten();
    let links = (0..).zip(states).flat_map(|(own, state)| {
        graph.cells[graph.children(state)].iter().map(move |&to| number(to).unwrap_or(own))
    });
    Some(Merged { next: links.collect(), doubtful })
}

#[derive(Default)]
struct Evidence {
    agreements: u32,
    conflicts: u32,
}

/// The prefix tree, as far as it is folded.
struct Graph {
    inputs: usize,
    columns: usize,
    /// For each node a row: its children, its labels, and how many nodes of the tree lie below
    /// it or were folded there.
    cells: Vec<u32>,
    /// By node, if it is a state.
    numbers: Vec<Option<u16>>,
    /// The cells that the last fold wrote, and what they held.
    changes: Vec<(usize, u32)>,
    pending: Vec<(u32, u32)>,
    work: usize,
}

impl Graph {
    fn new(tree: &Tree) -> Option<Self> {
        let (inputs, columns) = (tree.inputs, tree.columns());
        let nodes = (tree.edges.len() + 1).min(MAX_CELLS / inputs);
        let row = [vec![NO_CHILD; inputs], vec![NO_LABEL; columns], vec![1]].concat();
        let mut graph = Graph {
            inputs,
            columns,
            cells: row.repeat(nodes),
            numbers: vec![None; nodes],
            changes: Vec::new(),
            pending: Vec::new(),
            work: 0,
        };
        graph.numbers[0] = Some(0);
        for seen in tree.sightings.iter().take_while(|seen| (seen.node as usize) < nodes) {
            let cell = graph.labels(seen.node).start + usize::from(seen.column);
            if std::mem::replace(&mut graph.cells[cell], seen.label.into()) != NO_LABEL {
                return None;
            }
        }
        for (node, edge) in (1..nodes as u32).zip(&tree.edges).rev() {
            let link = graph.children(edge.parent).start + usize::from(edge.input);
            let (size, parents_size) = (graph.size(node), graph.size(edge.parent));
            graph.cells[link] = node;
            graph.cells[parents_size] += graph.cells[size];
        }
        Some(graph)
    }

    fn width(&self) -> usize {
        self.inputs + self.columns + 1
    }

    fn children(&self, node: u32) -> Range<usize> {
        let first = node as usize * self.width();
        first..first + self.inputs
    }

    fn labels(&self, node: u32) -> Range<usize> {
        let first = self.children(node).end;
        first..first + self.columns
    }

    fn size(&self, node: u32) -> usize {
        self.labels(node).end
    }

    fn write(&mut self, cell: usize, value: u32) {
        self.changes.push((cell, std::mem::replace(&mut self.cells[cell], value)));
    }

    /// Leads the link to the state, and lays the subtree that it led to over what is there.
    fn fold(&mut self, link: usize, state: u32) -> Evidence {
        let mut evidence = Evidence::default();
        self.pending.clear();
        self.pending.push((state, self.cells[link]));
        self.write(link, state);
        let mut done = 0;
        // Breadth first, as most folds fail, and mostly near their top.
        while let Some(&(onto, node)) = self.pending.get(done)
            && evidence.conflicts <= FEW_CONFLICTS
        {
            for (ours, theirs) in self.labels(onto).zip(self.labels(node)) {
                match (self.cells[ours], self.cells[theirs]) {
                    (_, NO_LABEL) => {}
                    (NO_LABEL, label) => self.write(ours, label),
                    (first, second) if first == second => evidence.agreements += 1,
                    _ => evidence.conflicts += 1,
                }
            }
            for (ours, theirs) in self.children(onto).zip(self.children(node)) {
                match (self.cells[ours], self.cells[theirs]) {
                    (_, NO_CHILD) => {}
                    (NO_CHILD, child) => self.write(ours, child),
                    pair => self.pending.push(pair),
                }
            }
            let size = self.cells[self.size(onto)].saturating_add(self.cells[self.size(node)]);
            self.write(self.size(onto), size);
            done += 1;
        }
        self.work += done * self.width();
        evidence
    }

    fn undo(&mut self) {
        while let Some((cell, value)) = self.changes.pop() {
            self.cells[cell] = value;
        }
    }
}

/// The links from states to other nodes.
#[derive(Default)]
struct Fringe(Vec<usize>);

impl Fringe {
    fn grow(&mut self, graph: &Graph, state: u32) {
        graph.children(state).for_each(|link| self.offer(graph, link));
    }

    fn offer(&mut self, graph: &Graph, cell: usize) {
        let is_state = |node: usize| graph.numbers[node].is_some();
        let is_link = cell % graph.width() < graph.inputs && graph.cells[cell] != NO_CHILD;
        if is_link && is_state(cell / graph.width()) && !is_state(graph.cells[cell] as usize) {
            self.0.push(cell);
        }
    }

    fn take_largest(&mut self, graph: &mut Graph) -> Option<usize> {
        graph.work += self.0.len();
        let size = |&at: &usize| graph.cells[graph.size(graph.cells[self.0[at]])];
        let largest = (0..self.0.len()).rev().max_by_key(size)?;
        Some(self.0.swap_remove(largest))
    }
}
