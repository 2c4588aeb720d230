//! The pool of evolutionary programming. The caller selects; everything else happens here.
//!
//! Machines never move. After selection the first survivor's offspring takes the first vacated
//! slot, and so on.

pub mod tournament;

use std::hint::select_unpredictable;

use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure};
use crate::machine::Machine;
use crate::machine::variation::{Child, Space, Variation};
use crate::processor::prefetch;
use crate::random::Key;
use crate::search::{Generation, Member, Method};

pub const MAX_PARENTS: usize = 1 << 20;
/// Summed over the parents and offspring of one trial.
pub const MAX_POOL_LINKS: usize = 1 << 26;

/// Large enough to keep a simulator busy, small enough to stay in the cache between being
/// varied and being scored.
const BATCH_SIZES: std::ops::RangeInclusive<usize> = 64..=512;

/// A parent is fetched into the cache so many copies before its own.
const LOOK_AHEAD: usize = 4;

pub struct EvolutionaryProgramming {
    space: Space,
    variation: Box<dyn Variation>,
    best_possible: Option<f64>,
    /// Whether generation 0 fills the whole pool, and not only the parents' half.
    starts_full: bool,
    pool: Pool,
}

#[derive(Serialize, Deserialize)]
pub struct Pool {
    slots: Vec<Member<Machine>>,
    survives: Vec<bool>,
    awaits_selection: bool,
}

impl Pool {
    /// The survivors and the rest. Cursors, unlike `partition`, have no branch to mispredict.
    fn divide(&mut self) -> (Vec<&Member<Machine>>, Vec<&mut Member<Machine>>) {
        let half = self.slots.len() / 2;
        let mut sorted: Vec<_> = std::iter::repeat_with(|| None).take(2 * half).collect();
        let mut survivors = 0;
        for (slot, (member, &survives)) in self.slots.iter_mut().zip(&self.survives).enumerate() {
            sorted[select_unpredictable(survives, half + survivors, slot - survivors)] =
                Some(member);
            survivors += usize::from(survives);
        }
        let mut members =
            sorted.into_iter().map(|member| member.expect("half of the pool survives"));
        let rest = members.by_ref().take(half).collect();
        (members.map(|member| &*member).collect(), rest)
    }
}

impl EvolutionaryProgramming {
    pub fn new(
        space: Space,
        variation: Box<dyn Variation>,
        parents: usize,
        starts_full: bool,
        best_possible: Option<f64>,
    ) -> Result<Self> {
        ensure!((1..=MAX_PARENTS).contains(&parents), "parents must be 1 to {MAX_PARENTS}");
        ensure!(
            2 * parents * space.links() <= MAX_POOL_LINKS,
            "{parents} parents and their offspring, of {} links each, pass the limit of \
             {MAX_POOL_LINKS} links: use fewer parents or states",
            space.links()
        );
        let pool = Pool {
            slots: vec![Member::vacant(space.blank()); 2 * parents],
            survives: (0..2 * parents).map(|slot| slot < parents).collect(),
            awaits_selection: false,
        };
        Ok(EvolutionaryProgramming { space, variation, best_possible, starts_full, pool })
    }

    /// By slot.
    pub fn scores(&self) -> impl ExactSizeIterator<Item = f64> {
        self.pool.slots.iter().map(|member| member.score)
    }

    /// The key of the selection that precedes the generation with this key.
    pub fn selection_key(generation: Key) -> Key {
        generation.child(u64::MAX)
    }

    /// Chooses the parents of the next generation.
    pub fn keep(&mut self, survives: &[bool]) -> Result<()> {
        let (slots, kept) = (self.pool.slots.len(), survives.iter().filter(|&&kept| kept).count());
        ensure!(self.pool.awaits_selection, "the pool does not await selection");
        ensure!(survives.len() == slots && 2 * kept == slots, "half of the pool must survive");
        self.pool.survives.copy_from_slice(survives);
        self.pool.awaits_selection = false;
        Ok(())
    }

    /// The scores at which the temperature is 1 and 0. They are 0 and the best possible score
    /// where that makes sense, and otherwise come from the pool, which must be full.
    fn score_range(&self) -> (f64, f64) {
        let (mut lowest, mut highest) = (f64::MAX, f64::MIN);
        for score in self.scores() {
            lowest = if score < lowest { score } else { lowest };
            highest = if score > highest { score } else { highest };
        }
        match self.best_possible {
            Some(best) if best > 0.0 => (lowest.min(0.0), highest.max(best)),
            best => (lowest, best.map_or(highest, |best| highest.max(best))),
        }
    }

    fn populate(&mut self, generation: &Generation<Machine>) {
        let slots = &mut self.pool.slots[..generation.batch_size as usize];
        generation.workers.share(slots, BATCH_SIZES, |first, members| {
            for (slot, member) in (first as u64..).zip(&mut *members) {
                self.space.randomize(&mut member.candidate, &mut generation.key.child(slot).rng());
                member.invalidate_if(true);
            }
            generation.score(members.iter_mut());
        });
    }

    fn breed(&mut self, generation: &Generation<Machine>) {
        let (worst, best) = self.score_range();
        let (parents, mut children) = self.pool.divide();
        generation.workers.share(&mut children, BATCH_SIZES, |first, children| {
            let copies = (first..).zip(&mut *children).map(|(slot, child)| {
                if let Some(later) = parents.get(slot + LOOK_AHEAD) {
                    prefetch(&later.candidate.links);
                }
                child.inherit(parents[slot]);
                Child {
                    temperature: (best - child.score) / (best - worst).max(f64::MIN_POSITIVE),
                    machine: &mut child.candidate,
                    rng: generation.key.child(slot as u64).rng(),
                }
            });
            let matters = self.variation.vary(&self.space, copies.collect());
            children
                .iter_mut()
                .zip(matters)
                .for_each(|(child, matters)| child.invalidate_if(matters));
            generation.score(children.iter_mut().map(|child| &mut **child));
        });
    }
}

impl Method for EvolutionaryProgramming {
    type Candidate = Machine;
    type State = Pool;

    fn batch_size(&self, generation: u64, _allowance: u64) -> u64 {
        let slots = self.pool.slots.len() as u64;
        if generation == 0 && self.starts_full { slots } else { slots / 2 }
    }

    fn propose(&mut self, generation: &Generation<Machine>) {
        self.pool.awaits_selection = false;
        if generation.number == 0 { self.populate(generation) } else { self.breed(generation) }
    }

    fn settle(&mut self) {
        self.pool.awaits_selection = self.pool.slots.last().is_some_and(|last| !last.is_vacant());
    }

    fn awaits_selection(&self) -> bool {
        self.pool.awaits_selection
    }

    fn members(&mut self) -> impl Iterator<Item = &mut Member<Machine>> {
        self.pool.slots.iter_mut()
    }

    fn state(&mut self) -> &mut Pool {
        &mut self.pool
    }
}
