//! The climber's neighbourhood on examples.
//!
//! Only next states are searched: each label is the commonest one seen where it applies. An
//! attempt follows the estimator's suggestions to a peak. The next begins with a kick from that peak,
//! or from the chain's last one if this was much worse.

use std::cell::RefCell;
use std::sync::Arc;

use serde::Deserialize;

use super::description_length::DescriptionLength;
use super::estimator;
use super::hypothesis::{Change, Hypothesis};
use crate::error::{Result, ensure};
use crate::methods::climb::{Attempt, Neighbourhood};
use crate::processor::dispatch_simd;
use crate::random::{Draw, Rng};
use crate::search::{Candidate, Evaluator, Member};
use crate::tasks::examples::Examples;

/// Suggestions that fail before an attempt ends.
const PATIENCE: usize = 4;
/// One attempt in this many begins at random.
const ATTEMPTS_FOR_A_FRESH_ONE: usize = 2_000;
/// As a multiple of the root of the code's length.
const TEMPERATURE: f64 = 0.4;

/// What the score is. A climb always goes by its merit: minus the length of the code, in nats.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Objective {
    /// The number of labels that are right.
    Labels,
    /// The merit. States are free, which leaves the search room to move.
    Likelihood,
    /// The merit, with the cost of the states.
    Compression,
}

#[derive(Deserialize)]
pub struct Settings {
    pub states: usize,
    pub objective: Objective,
    /// The next states of a machine, with its start first, from which half the chains begin.
    pub begin_with: Vec<u16>,
}

pub struct Learner {
    examples: Arc<Examples>,
    settings: Settings,
    code: DescriptionLength,
}

#[derive(Default)]
struct Scratch {
    reached: Vec<u16>,
    tally: Vec<u32>,
    weights: Vec<f32>,
    estimator: estimator::Scratch,
}

impl Learner {
    pub fn new(examples: Arc<Examples>, settings: Settings) -> Result<Self> {
        let (tree, states) = (&examples.tree, settings.states);
        let most = examples.max_states();
        ensure!(
            (1..=most).contains(&states),
            "a climb on these examples takes 1 to {most} states, not {states}"
        );
        let begin_with = &settings.begin_with;
        let fits = begin_with.len() <= states * tree.inputs
            && begin_with.iter().all(|&to| usize::from(to) < states);
        ensure!(fits, "the machine to begin with is too large");
        let code = DescriptionLength::new(
            tree.outputs,
            tree.inputs,
            settings.objective == Objective::Compression,
        );
        Ok(Learner { examples, settings, code })
    }

    /// Fits the labels and sets the merit. Returns how many labels are right.
    fn fit(&self, hypothesis: &mut Hypothesis, scratch: &mut Scratch) -> u32 {
        let tree = &self.examples.tree;
        tree.run(&hypothesis.next, &mut scratch.reached);
        tree.tally(&scratch.reached, self.settings.states, &mut scratch.tally);
        hypothesis.visits.fill(0);
        scratch.reached.iter().for_each(|&state| hypothesis.visits[usize::from(state)] += 1);
        let (mut right, mut cost) = (0, self.code.states_cost(hypothesis.size()[0]));
        for (label, slot) in hypothesis.labels.iter_mut().zip(scratch.tally.chunks(tree.outputs)) {
            let commonest = (0..slot.len()).rev().max_by_key(|&label| slot[label]).unwrap_or(0);
            (*label, right) = (commonest as u16, right + slot[commonest]);
            cost += self.code.labels_cost(slot);
        }
        if self.settings.objective == Objective::Compression
            && right == scratch.tally.iter().sum::<u32>()
        {
            let in_use = scratch.tally.iter().filter(|&&count| count > 0).count();
            cost = cost.min(self.code.exact_cost(hypothesis.size()[0], in_use));
        }
        // Rounding makes equal machines tie, whatever the order of their states in the sum.
        hypothesis.merit = (-cost * 1e6).round() / 1e6;
        right
    }

    /// Finds the most promising changes. `scratch` must be as `fit` left it.
    #[inline(always)]
    fn suggest(&self, hypothesis: &mut Hypothesis, scratch: &mut Scratch) {
        let Examples { tree, estimator } = &*self.examples;
        let (states, cells) = (self.settings.states, tree.columns() * tree.outputs);
        // The estimator may see only a part of the examples, and its gains must be scaled to the whole.
        let scale = (1 + tree.edges.len()) as f32 / (1 + estimator.tree.edges.len()) as f32;
        scratch.weights.resize(states * cells, 0.0);
        for (slot, counts) in scratch.tally.chunks(tree.outputs).enumerate() {
            let (state, first_cell) = (slot / tree.columns(), slot % tree.columns() * tree.outputs);
            let total = counts.iter().sum();
            for (cell, &count) in (first_cell..).zip(counts) {
                scratch.weights[cell * states + state] = scale * self.code.weight(count, total);
            }
        }
        if estimator.tree.edges.len() < tree.edges.len() {
            estimator.tree.run(&hypothesis.next, &mut scratch.reached);
        }
        let size = hypothesis.size()[0];
        let price = (self.code.states_cost(size + 1) - self.code.states_cost(size)) as f32;
        let (mut best, mut merges) = (Shortlist::default(), vec![0.0; states * states]);
        let rows = estimator.estimate(
            &hypothesis.next,
            &scratch.reached,
            &scratch.weights,
            &mut scratch.estimator,
        );
        // After the links comes the way into the start state.
        for (link, (row, &now)) in rows.zip(hypothesis.next.iter().chain(&[0])).enumerate() {
            let (now, merges) = (row[usize::from(now)], &mut merges[usize::from(now) * states..]);
            for (target, (&then, merge)) in row.iter().zip(merges).enumerate() {
                *merge += then - now;
                if link < hypothesis.next.len() {
                    let gain =
                        then - now - if hypothesis.visits[target] == 0 { price } else { 0.0 };
                    best.offer(gain, Change::Redirect { link: link as u32, target: target as u16 });
                }
            }
        }
        for (pair, &gain) in merges.iter().enumerate().filter(|_| price > 0.0) {
            let (gone, into) = (pair / states, pair % states);
            if gone != into && hypothesis.visits[gone] > 0 && hypothesis.visits[into] > 0 {
                best.offer(gain + price, Change::Merge { gone: gone as u16, into: into as u16 });
            }
        }
        hypothesis.suggestions.clear();
        hypothesis.suggestions.extend(best.0.iter().map(|&(_, change)| change));
    }
}

/// The few changes with the highest gains above 0, best first.
#[derive(Default)]
struct Shortlist(Vec<(f32, Change)>);

impl Shortlist {
    #[inline]
    fn offer(&mut self, gain: f32, change: Change) {
        if gain > self.0.get(PATIENCE - 1).map_or(0.0, |&(least, _)| least) {
            self.0.insert(self.0.partition_point(|&(other, _)| other >= gain), (gain, change));
            self.0.truncate(PATIENCE);
        }
    }
}

impl Evaluator<Hypothesis> for Learner {
    fn admit(&self, _hypothesis: &Hypothesis) -> Result<()> {
        Ok(())
    }

    fn cost(&self, _hypothesis: &Hypothesis) -> u64 {
        self.examples.climbing_cost(self.settings.states)
    }

    fn evaluate(&self, batch: &mut [&mut Member<Hypothesis>]) {
        thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());
        SCRATCH.with_borrow_mut(|scratch| {
            for member in batch {
                let (before, hypothesis) = (member.candidate.merit, &mut member.candidate);
                let right = self.fit(hypothesis, scratch);
                if hypothesis.merit > before {
                    dispatch_simd!(_ => self.suggest(hypothesis, scratch));
                }
                let merit = hypothesis.merit;
                member.set_score(if self.settings.objective == Objective::Labels {
                    right.into()
                } else {
                    merit
                });
            }
        });
    }
}

impl Neighbourhood for Arc<Learner> {
    type Candidate = Hypothesis;

    const ADAPTS: bool = false;

    fn blank(&self) -> Hypothesis {
        let (tree, states) = (&self.examples.tree, self.settings.states);
        Hypothesis {
            inputs: tree.inputs,
            next: vec![0; states * tree.inputs],
            labels: vec![0; states * tree.columns()],
            classes: tree.classes,
            visits: vec![0; states],
            ..Hypothesis::default()
        }
    }

    fn restart(&self, hypothesis: &mut Hypothesis, attempt: Attempt, rng: &mut Rng) {
        let Settings { states, begin_with, .. } = &self.settings;
        let (is_first, peak) = (
            hypothesis.visits[0] == 0,
            std::mem::replace(&mut hypothesis.merit, f64::NEG_INFINITY),
        );
        if is_first || rng.below(ATTEMPTS_FOR_A_FRESH_ONE) == 0 {
            hypothesis.incumbent = None;
            hypothesis.next.fill_with(|| rng.below(*states) as u16);
            if is_first && attempt.chain.is_multiple_of(2) {
                hypothesis.next[..begin_with.len()].copy_from_slice(begin_with);
            }
            return;
        }
        // Metropolis's rule, at a temperature that grows with the noise in a difference of merits.
        let slack = -TEMPERATURE * (-peak).sqrt() * libm::log(1.0 - rng.unit());
        match &hypothesis.incumbent {
            Some((next, merit)) if peak + slack < *merit => hypothesis.next.clone_from(next),
            _ => hypothesis.incumbent = Some((hypothesis.next.clone(), peak)),
        }
        for _ in 0..rng.between(1, 2) {
            hypothesis.kick(rng);
        }
    }

    fn mutate(&self, hypothesis: &mut Hypothesis, attempt: Attempt, rng: &mut Rng) -> bool {
        match hypothesis.suggestions.get(attempt.stalled as usize) {
            Some(&change) => hypothesis.apply(change),
            None => hypothesis.kick(rng),
        }
        true
    }

    fn height(&self, member: &Member<Hypothesis>, _attempt: Attempt) -> f64 {
        member.candidate.merit
    }

    fn least_patience(&self) -> u64 {
        PATIENCE as u64
    }
}
