//! Evolutionary programming (Fogel, Owens and Walsh, 1966): each parent has one offspring, and
//! half of them all survive. The caller selects; everything else happens here.
//!
//! Machines never move. After selection the first survivor's offspring takes the first vacated
//! slot, and so on.

pub mod tournament;

use std::hint::select_unpredictable;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure};
use crate::machine::Machine;
use crate::machine::variation::{Child, Variation};
use crate::processor::prefetch;
use crate::search::{Generation, Guarantees, Member, Method, Space, State};

pub const MAX_PARENTS: usize = 1 << 20;
/// Summed over the parents and offspring of one trial.
pub const MAX_POOL_LINKS: usize = 1 << 26;

/// Large enough to keep an evaluator busy, small enough to stay in the cache between being
/// varied and being scored.
const BATCH_SIZES: std::ops::RangeInclusive<usize> = 64..=512;

/// A parent is fetched into the cache so many copies before its own.
const LOOK_AHEAD: usize = 4;

pub struct EvolutionaryProgramming {
    variation: Arc<dyn Variation>,
    settings: Settings,
    pool: Pool,
}

pub struct Settings {
    pub parents: usize,
    /// Whether generation 0 fills the whole pool, and not only the parents' half.
    pub fills_pool: bool,
    pub best_possible: Option<f64>,
    /// Generation 0 is copies of these, in turn, or random if there are none.
    pub starts: Vec<Machine>,
}

#[derive(Serialize, Deserialize)]
pub struct Pool {
    slots: Vec<Member<Machine>>,
    survives: Vec<bool>,
    awaits_selection: bool,
}

impl Pool {
    /// A generation's key can be lucky for everyone, and then its offspring would all outscore
    /// their parents' means. So the parents' earlier scores are moved by as much as their latest
    /// ones lie above them on the whole.
    fn allow_for_shared_luck(&mut self) {
        let is_parent = |member: &&mut Member<Machine>| member.samples > 1;
        let mut parents: Vec<_> = self.slots.iter_mut().filter(is_parent).collect();
        let earlier_share = |member: &Member<Machine>| 1.0 - 1.0 / f64::from(member.samples);
        let surprises = parents.iter().map(|it| (it.latest - it.score) / earlier_share(it));
        let luck = surprises.sum::<f64>() / parents.len() as f64;
        for parent in &mut parents {
            let moved = parent.score + luck * earlier_share(parent);
            parent.score = if moved.is_finite() { moved } else { parent.score };
        }
    }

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
    pub fn new(variation: Arc<dyn Variation>, settings: Settings) -> Result<Self> {
        let (space, parents) = (variation.space(), settings.parents);
        ensure!((1..=MAX_PARENTS).contains(&parents), "parents must be 1 to {MAX_PARENTS}");
        ensure!(
            2 * parents * space.links() <= MAX_POOL_LINKS,
            "{parents} parents and their offspring, of {} links each, pass the limit of \
             {MAX_POOL_LINKS} links: use fewer parents or states",
            space.links()
        );
        let (starts, room) = (settings.starts.len(), parents << u8::from(settings.fills_pool));
        ensure!(
            starts <= room,
            "start has {starts} machines, and the first generation only {room}"
        );
        settings.starts.iter().try_for_each(|start| space.admit(start))?;
        let pool = Pool {
            slots: vec![Member::vacant(space.blank()); 2 * parents],
            survives: (0..2 * parents).map(|slot| slot < parents).collect(),
            awaits_selection: false,
        };
        Ok(EvolutionaryProgramming { variation, settings, pool })
    }

    /// By slot.
    pub fn scores(&self) -> impl ExactSizeIterator<Item = f64> {
        self.pool.slots.iter().map(|member| member.score)
    }

    /// By slot: whether it holds a parent, and not an offspring.
    pub fn holds_parent(&self) -> &[bool] {
        &self.pool.survives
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

    /// Chooses the parents by their slots. One that is named again is copied to a vacated slot.
    pub fn keep_each(&mut self, chosen: &[usize]) -> Result<()> {
        let (mut survives, mut repeated) = (vec![false; self.pool.slots.len()], Vec::new());
        for &slot in chosen {
            ensure!(slot < survives.len(), "the pool has no slot {slot}");
            if std::mem::replace(&mut survives[slot], true) {
                repeated.push(slot);
            }
        }
        let vacated = (0..survives.len()).filter(|&slot| !survives[slot]);
        let copies: Vec<_> = repeated.into_iter().zip(vacated).collect();
        copies.iter().for_each(|&(_, slot)| survives[slot] = true);
        self.keep(&survives)?;
        for (original, slot) in copies {
            self.pool.slots[slot] = self.pool.slots[original].clone();
        }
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
        match self.settings.best_possible {
            Some(best) if best > 0.0 => (lowest.min(0.0), highest.max(best)),
            best => (lowest, best.map_or(highest, |best| highest.max(best))),
        }
    }

    fn populate(&mut self, generation: &Generation<Machine>) {
        let (space, starts) = (self.variation.space(), &self.settings.starts);
        let slots = &mut self.pool.slots[..generation.batch_size as usize];
        generation.workers.share(slots, BATCH_SIZES, |first, members| {
            for (slot, member) in (first as u64..).zip(&mut *members) {
                let machine = &mut member.candidate;
                match slot.checked_rem(starts.len() as u64) {
                    Some(start) => machine.clone_from(&starts[start as usize]),
                    None => space.randomize(machine, &mut generation.key.child(slot).rng()),
                }
                member.invalidate_if(true);
            }
            generation.submit(members.iter_mut());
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
            let matters = self.variation.vary(copies.collect());
            children
                .iter_mut()
                .zip(matters)
                .for_each(|(child, matters)| child.invalidate_if(matters));
            generation.submit(children.iter_mut().map(|child| &mut **child));
        });
    }
}

impl Method for EvolutionaryProgramming {
    type Candidate = Machine;
    type State = Pool;

    fn space(&self) -> &dyn Space<Machine> {
        self.variation.space()
    }

    fn batch_size(&self, generation: u64, _allowance: u64) -> u64 {
        let slots = self.pool.slots.len() as u64;
        if generation == 0 && self.settings.fills_pool { slots } else { slots / 2 }
    }

    fn ask(&mut self, generation: &Generation<Machine>) {
        if generation.number == 0 { self.populate(generation) } else { self.breed(generation) }
    }

    fn tell(&mut self, guarantees: Guarantees) {
        if !guarantees.deterministic {
            self.pool.allow_for_shared_luck();
        }
        self.pool.awaits_selection = self.pool.slots.last().is_some_and(|last| !last.is_vacant());
    }

    fn awaits_caller(&self) -> bool {
        self.pool.awaits_selection
    }

    fn state(&mut self) -> &mut Pool {
        &mut self.pool
    }

    fn could_reach(&self, Pool { slots, survives, .. }: &Pool) -> bool {
        let parents = self.settings.parents;
        [slots.len(), survives.len()] == [2 * parents; 2]
            && survives.iter().filter(|&&kept| kept).count() == parents
    }
}

impl State<Machine> for Pool {
    fn members(&mut self) -> impl Iterator<Item = &mut Member<Machine>> {
        self.slots.iter_mut()
    }
}
