//! Evidence-driven state merging in the red-blue framework (Lang, Pearlmutter and Price, 1998),
//! for examples without noise.
//!
//! Some nodes of the prefix tree are *states*, and their other children form the fringe. The
//! fringe's largest subtree is folded into the state with which it agrees on most labels, or
//! becomes a state itself if it contradicts them all.

use std::ops::Range;

use indexmap::IndexSet;

use crate::tasks::examples::tree::Tree;

/// Only so many nodes times inputs take part, the shallowest first.
const MAX_CELLS: usize = 1 << 22;
/// In cells visited: about a quarter of a second.
const MAX_WORK: f64 = 7e7;
/// A fold is followed until it has met more conflicts than this.
const FEW_CONFLICTS: u32 = 2;
/// A conflict among so many agreements may well be a wrong label.
const AGREEMENTS_FOR_DOUBT: u32 = 50;
/// A fold on fewer agreements is a guess, and a guess matters if it moves one label in so many.
const AGREEMENTS_FOR_TRUST: u32 = 30;
const WEIGHTY: usize = 50;

const NO_CHILD: u32 = u32::MAX;
const NO_LABEL: u32 = u32::MAX;

pub struct Merged {
    /// By state and input, with the start first. A link that no example takes stays in its state.
    pub next: Vec<u16>,
    /// Whether some state exists only for the sake of a label or two, or some fold was a guess.
    pub doubtful: bool,
}

/// None if labels contradict each other, or if it takes more states or more than this share of
/// the usual work.
pub fn merge(tree: &Tree, max_states: usize, effort: f64) -> Option<Merged> {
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
            if graph.work as f64 > effort * MAX_WORK {
                return None;
            } else if conflicts == 0 && best.is_none_or(|(most, _)| agreements > most) {
                best = Some((agreements, state));
            }
            nearly |= conflicts <= FEW_CONFLICTS && agreements >= conflicts * AGREEMENTS_FOR_DOUBT;
        }
        if let Some((agreements, state)) = best {
            let unseen = graph.cells[graph.size(node)].saturating_sub(2 * agreements) as usize;
            doubtful |=
                agreements < AGREEMENTS_FOR_TRUST && WEIGHTY * unseen > tree.observations.len();
            graph.fold(link, state);
            for (cell, _) in std::mem::take(&mut graph.changes) {
                fringe.offer(&graph, cell);
            }
        } else if states.len() < max_states {
            doubtful |= nearly;
            graph.is_state[node as usize] = true;
            states.push(node);
            fringe.grow(&graph, node);
        } else {
            return None;
        }
    }
    // The first folds of a long sequence rest on little, and may leave a needless way in to the
    // real machine. Then the examples fit from another start, which reaches fewer states.
    let starts = states.into_iter().filter(|&start| start == 0 || graph.fits_from(start, tree));
    let kept = starts.map(|start| graph.reachable(start)).min_by_key(IndexSet::len)?;
    let links = kept.iter().enumerate().flat_map(|(own, &state)| {
        let (targets, kept) = (&graph.cells[graph.children(state)], &kept);
        targets.iter().map(move |to| kept.get_index_of(to).unwrap_or(own) as u16)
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
    /// For each node a row: its children, its labels, and how many labels lie at or below
    /// it or were folded there.
    cells: Vec<u32>,
    /// By node.
    is_state: Vec<bool>,
    /// The cells that the last fold wrote, and what they held.
    changes: Vec<(usize, u32)>,
    pending: Vec<(u32, u32)>,
    work: usize,
}

impl Graph {
    fn new(tree: &Tree) -> Option<Self> {
        let (inputs, columns) = (tree.inputs, tree.columns());
        let nodes = (tree.edges.len() + 1).min(MAX_CELLS / inputs);
        let row = [vec![NO_CHILD; inputs], vec![NO_LABEL; columns], vec![0]].concat();
        let mut graph = Graph {
            inputs,
            columns,
            cells: row.repeat(nodes),
            is_state: vec![false; nodes],
            changes: Vec::new(),
            pending: Vec::new(),
            work: 0,
        };
        graph.is_state[0] = true;
        for seen in tree.observations.iter().take_while(|seen| (seen.node as usize) < nodes) {
            let cell = graph.labels(seen.node).start + usize::from(seen.column);
            if std::mem::replace(&mut graph.cells[cell], seen.label.into()) != NO_LABEL {
                return None;
            }
            let size = graph.size(seen.node);
            graph.cells[size] += 1;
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

    /// Whether every label comes out right from this start.
    fn fits_from(&self, start: u32, tree: &Tree) -> bool {
        let (mut reached, mut edges) = (vec![start], tree.edges.iter());
        tree.observations.iter().all(|seen| {
            while reached.len() <= seen.node as usize
                && let Some(edge) = edges.next()
            {
                let link =
                    self.children(reached[edge.parent as usize]).start + usize::from(edge.input);
                if self.cells[link] == NO_CHILD {
                    return false;
                }
                reached.push(self.cells[link]);
            }
            let cell = self.labels(reached[seen.node as usize]).start + usize::from(seen.column);
            self.cells[cell] == u32::from(seen.label)
        })
    }

    fn reachable(&self, start: u32) -> IndexSet<u32> {
        let (mut found, mut done) = (IndexSet::from([start]), 0);
        while let Some(&state) = found.get_index(done) {
            found.extend(self.cells[self.children(state)].iter().filter(|&&to| to != NO_CHILD));
            done += 1;
        }
        found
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
        let is_state = |node: usize| graph.is_state[node];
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
