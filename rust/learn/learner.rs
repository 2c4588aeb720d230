//! The climber's terrain on examples.
//!
//! Only next states are searched: each label is the commonest one seen where it applies. An
//! attempt follows the guide's suggestions to a peak. The next begins with a kick from that peak,
//! or from the chain's last one if this was much worse.

use std::cell::RefCell;
use std::sync::Arc;

use serde::Deserialize;

use super::guess::{Change, Guess};
use super::guide;
use super::likelihood::Code;
use crate::error::{Result, ensure};
use crate::methods::climb::{Attempt, Terrain};
use crate::processor::at_its_best;
use crate::random::{Draw, Rng};
use crate::search::{Candidate, Judge, Member};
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
pub enum Aim {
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
    pub aim: Aim,
    /// The next states of a machine, with its start first, from which half the chains begin.
    pub begin_with: Vec<u16>,
}

pub struct Learner {
    examples: Arc<Examples>,
    settings: Settings,
    code: Code,
}

#[derive(Default)]
struct Scratch {
    reached: Vec<u16>,
    tally: Vec<u32>,
    weights: Vec<f32>,
    guide: guide::Scratch,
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
        let code = Code::new(tree.outputs, tree.inputs, settings.aim == Aim::Compression);
        Ok(Learner { examples, settings, code })
    }

    /// Fits the labels and sets the merit. Returns how many labels are right.
    fn fit(&self, guess: &mut Guess, scratch: &mut Scratch) -> u32 {
        let tree = &self.examples.tree;
        tree.run(&guess.next, &mut scratch.reached);
        tree.tally(&scratch.reached, self.settings.states, &mut scratch.tally);
        guess.traffic.fill(0);
        scratch.reached.iter().for_each(|&state| guess.traffic[usize::from(state)] += 1);
        let (mut right, mut cost) = (0, self.code.states_cost(guess.size()[0]));
        for (label, slot) in guess.labels.iter_mut().zip(scratch.tally.chunks(tree.outputs)) {
            let commonest = (0..slot.len()).rev().max_by_key(|&label| slot[label]).unwrap_or(0);
            (*label, right) = (commonest as u16, right + slot[commonest]);
            cost += self.code.labels_cost(slot);
        }
        if self.settings.aim == Aim::Compression && right == scratch.tally.iter().sum::<u32>() {
            let in_use = scratch.tally.iter().filter(|&&count| count > 0).count();
            cost = cost.min(self.code.exact_cost(guess.size()[0], in_use));
        }
        // Rounding makes equal machines tie, whatever the order of their states in the sum.
        guess.merit = (-cost * 1e6).round() / 1e6;
        right
    }

    /// Finds the most promising changes. `scratch` must be as `fit` left it.
    #[inline(always)]
    fn suggest(&self, guess: &mut Guess, scratch: &mut Scratch) {
        let Examples { tree, guide } = &*self.examples;
        let (states, cells) = (self.settings.states, tree.columns() * tree.outputs);
        // The guide may see only a part of the examples, and its gains must be scaled to the whole.
        let scale = (1 + tree.edges.len()) as f32 / (1 + guide.tree.edges.len()) as f32;
        scratch.weights.resize(states * cells, 0.0);
        for (slot, counts) in scratch.tally.chunks(tree.outputs).enumerate() {
            let (state, first_cell) = (slot / tree.columns(), slot % tree.columns() * tree.outputs);
            let total = counts.iter().sum();
            for (cell, &count) in (first_cell..).zip(counts) {
                scratch.weights[cell * states + state] = scale * self.code.weight(count, total);
            }
        }
        if guide.tree.edges.len() < tree.edges.len() {
            guide.tree.run(&guess.next, &mut scratch.reached);
        }
        let size = guess.size()[0];
        let price = (self.code.states_cost(size + 1) - self.code.states_cost(size)) as f32;
        let (mut best, mut merges) = (Shortlist::default(), vec![0.0; states * states]);
        let rows =
            guide.survey(&guess.next, &scratch.reached, &scratch.weights, &mut scratch.guide);
        // After the links comes the way into the start state.
        for (link, (row, &now)) in rows.zip(guess.next.iter().chain(&[0])).enumerate() {
            let (now, merges) = (row[usize::from(now)], &mut merges[usize::from(now) * states..]);
            for (target, (&then, merge)) in row.iter().zip(merges).enumerate() {
                *merge += then - now;
                if link < guess.next.len() {
                    let gain = then - now - if guess.traffic[target] == 0 { price } else { 0.0 };
                    best.offer(gain, Change::Redirect { link: link as u32, target: target as u16 });
                }
            }
        }
        for (pair, &gain) in merges.iter().enumerate().filter(|_| price > 0.0) {
            let (gone, into) = (pair / states, pair % states);
            if gone != into && guess.traffic[gone] > 0 && guess.traffic[into] > 0 {
                best.offer(gain + price, Change::Merge { gone: gone as u16, into: into as u16 });
            }
        }
        guess.suggestions.clear();
        guess.suggestions.extend(best.0.iter().map(|&(_, change)| change));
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

impl Judge<Guess> for Learner {
    fn admit(&self, _guess: &Guess) -> Result<()> {
        Ok(())
    }

    fn cost(&self, _guess: &Guess) -> u64 {
        self.examples.climbing_cost(self.settings.states)
    }

    fn judge(&self, batch: &mut [&mut Member<Guess>]) {
        thread_local!(static SCRATCH: RefCell<Scratch> = RefCell::default());
        SCRATCH.with_borrow_mut(|scratch| {
            for member in batch {
                let (before, guess) = (member.candidate.merit, &mut member.candidate);
                let right = self.fit(guess, scratch);
                if guess.merit > before {
                    at_its_best!(_ => self.suggest(guess, scratch));
                }
                let merit = guess.merit;
                member.set_score(if self.settings.aim == Aim::Labels {
                    right.into()
                } else {
                    merit
                });
            }
        });
    }
}

impl Terrain for Arc<Learner> {
    type Candidate = Guess;

    const ADAPTS: bool = false;

    fn blank(&self) -> Guess {
        let (tree, states) = (&self.examples.tree, self.settings.states);
        Guess {
            inputs: tree.inputs,
            next: vec![0; states * tree.inputs],
            labels: vec![0; states * tree.columns()],
            classes: tree.classes,
            traffic: vec![0; states],
            ..Guess::default()
        }
    }

    fn restart(&self, guess: &mut Guess, attempt: Attempt, rng: &mut Rng) {
        let Settings { states, begin_with, .. } = &self.settings;
        let (is_first, peak) =
            (guess.traffic[0] == 0, std::mem::replace(&mut guess.merit, f64::NEG_INFINITY));
        if is_first || rng.below(ATTEMPTS_FOR_A_FRESH_ONE) == 0 {
            guess.home = None;
            guess.next.fill_with(|| rng.below(*states) as u16);
            if is_first && attempt.chain.is_multiple_of(2) {
                guess.next[..begin_with.len()].copy_from_slice(begin_with);
            }
            return;
        }
        // Metropolis's rule, at a temperature that grows with the noise in a difference of merits.
        let slack = -TEMPERATURE * (-peak).sqrt() * libm::log(1.0 - rng.unit());
        match &guess.home {
            Some((next, merit)) if peak + slack < *merit => guess.next.clone_from(next),
            _ => guess.home = Some((guess.next.clone(), peak)),
        }
        for _ in 0..rng.between(1, 2) {
            guess.kick(rng);
        }
    }

    fn nudge(&self, guess: &mut Guess, attempt: Attempt, rng: &mut Rng) -> bool {
        match guess.suggestions.get(attempt.stalled as usize) {
            Some(&change) => guess.apply(change),
            None => guess.kick(rng),
        }
        true
    }

    fn height(&self, member: &Member<Guess>, _attempt: Attempt) -> f64 {
        member.candidate.merit
    }

    fn least_patience(&self) -> u64 {
        PATIENCE as u64
    }
}
