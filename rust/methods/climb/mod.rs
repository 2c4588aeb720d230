//! Hill climbing with restarts, for any kind of candidate.
//!
//! A chain keeps one candidate, and takes any neighbour that is no worse. When it is stuck it
//! starts again. A generation is a round of some steps in every chain.

pub mod machines;
mod networks;

use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure};
use crate::random::Rng;
use crate::search::{Candidate, Engine, Generation, Member};

/// The chance of one more change in a step, for terrains whose steps are random.
pub const ANOTHER_CHANGE: f64 = 0.3;

pub const MAX_CHAINS: usize = 4_096;
/// The stored size of one candidate from each chain, in all.
const MAX_BYTES: usize = 1 << 26;
/// Chains are added up to this number, which keeps the simulators and several threads busy.
const GROWN_CHAINS: usize = 96;
/// Attempts that are under way at the end are wasted, so chains are added only as attempts end.
const ATTEMPTS_FOR_A_CHAIN: u64 = 30;
/// Likewise a round is at most this part of all the work so far.
const ROUNDS_IN_THE_PAST: u64 = 32;
/// How many of the best ends of attempts are remembered.
const RECORDS: usize = 1_024;

/// One climb, from a restart until it is stuck.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Attempt {
    pub chain: u64,
    /// A random number, by which a terrain can give attempts different characters.
    pub lot: u64,
    /// Steps since the last gain.
    pub stalled: u64,
}

/// The candidates to climb among, and which of them are neighbours.
pub trait Terrain: Send + Sync + 'static {
    type Candidate: Candidate;

    /// Whether patience and the number of chains grow with the work done.
    const ADAPTS: bool = true;

    /// Any valid candidate.
    fn blank(&self) -> Self::Candidate;

    /// Begins an attempt. The candidate is where the chain's last one ended, or else blank.
    fn restart(&self, candidate: &mut Self::Candidate, attempt: Attempt, rng: &mut Rng);

    /// Returns false only if the candidate is certain to score as before.
    fn nudge(&self, candidate: &mut Self::Candidate, attempt: Attempt, rng: &mut Rng) -> bool;

    /// What an attempt climbs.
    fn height(&self, member: &Member<Self::Candidate>, _attempt: Attempt) -> f64 {
        member.score
    }

    /// The fewest steps without gain after which an attempt may be given up.
    fn least_patience(&self) -> u64;
}

#[derive(Deserialize)]
pub struct Settings {
    pub least_chains: usize,
    /// Steps without gain before a restart. None adapts it.
    pub patience: Option<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Chain<C> {
    current: Member<C>,
    next: Member<C>,
    attempt: Attempt,
    /// The highest score within this round, which the chain itself may have left behind.
    peak: Member<C>,
    /// The merits at which attempts ended within this round.
    ends: Vec<f64>,
}

/// What has been learned from the rounds so far.
#[derive(Default, Serialize, Deserialize)]
struct Experience {
    evaluations: u64,
    /// Those of a chain that was there from the beginning.
    steps: u64,
    attempts: u64,
    /// The highest merits at which attempts ended, in descending order.
    records: Vec<f64>,
}

#[derive(Serialize, Deserialize)]
pub struct State<C> {
    chains: Vec<Chain<C>>,
    experience: Experience,
}

pub struct Climb<T: Terrain> {
    terrain: T,
    patience: Option<u64>,
    most_chains: usize,
    state: State<T::Candidate>,
}

impl Experience {
    /// The steps without gain that an attempt is granted beyond the least.
    ///
    /// Every attempt gets more as the search goes on, up to a limit, so easy tasks restart often
    /// and hard ones seldom. One that stands high among those that ended gets a share of a chain's
    /// whole life on top. Only its rank counts, so the scale of the scores plays no part.
    fn extra_patience(&self, least: u64, merit: f64) -> u64 {
        let rank = 1 + self.records.partition_point(|&record| record >= merit) as u64;
        (self.evaluations / 256).min(32 * least) + self.steps / (20 * rank)
    }

    fn note_end(&mut self, merit: f64) {
        self.attempts += 1;
        self.records.insert(self.records.partition_point(|&record| record > merit), merit);
        self.records.truncate(RECORDS);
    }
}

impl<C: Candidate> Chain<C> {
    fn new(blank: C) -> Self {
        let vacant = Member::vacant(blank);
        let (current, next) = (vacant.clone(), vacant.clone());
        Chain { current, next, peak: vacant, attempt: Attempt::default(), ends: Vec::new() }
    }

    fn propose(&mut self, terrain: &impl Terrain<Candidate = C>, chain: u64, rng: &mut Rng) {
        self.next.inherit(&self.current);
        if self.current.is_vacant() {
            self.attempt = Attempt { chain, lot: rng.bits(), stalled: 0 };
            terrain.restart(&mut self.next.candidate, self.attempt, rng);
            self.next.invalidate_if(true);
        } else {
            let matters = terrain.nudge(&mut self.next.candidate, self.attempt, rng);
            self.next.invalidate_if(matters);
        }
    }

    /// Takes the proposal unless it is lower, and ends the attempt if it is stuck.
    fn judge(
        &mut self,
        terrain: &impl Terrain<Candidate = C>,
        is_stuck: impl Fn(u64, f64) -> bool,
    ) {
        if self.next.score > self.peak.score {
            self.peak.inherit(&self.next);
        }
        let height = |member| terrain.height(member, self.attempt);
        let rise = if self.current.is_vacant() {
            f64::INFINITY
        } else {
            height(&self.next) - height(&self.current)
        };
        self.attempt.stalled = if rise > 0.0 { 0 } else { self.attempt.stalled + 1 };
        if rise >= 0.0 {
            std::mem::swap(&mut self.current, &mut self.next);
        }
        // Attempts climb differently, so they are ranked by the height of a plain one.
        let merit = terrain.height(&self.current, Attempt::default());
        if is_stuck(self.attempt.stalled, merit) {
            self.ends.push(merit);
            self.current.vacate();
        }
    }
}

impl<T: Terrain> Climb<T> {
    pub fn new(terrain: T, Settings { least_chains, patience }: Settings) -> Result<Self> {
        let blank = terrain.blank();
        let bytes = postcard::to_stdvec(&blank).map_or(usize::MAX, |stored| stored.len());
        let room = MAX_CHAINS.min(MAX_BYTES / bytes).max(1);
        ensure!(
            (1..=room).contains(&least_chains),
            "candidates of this size allow 1 to {room} chains"
        );
        let (chains, most_chains) = (vec![Chain::new(blank); least_chains], room.min(GROWN_CHAINS));
        Ok(Climb {
            terrain,
            patience,
            most_chains,
            state: State { chains, experience: Experience::default() },
        })
    }
}

/// Whether so many steps without gain, at this merit, end an attempt.
fn stuck_test<T: Terrain>(
    terrain: &T,
    patience: Option<u64>,
    experience: &Experience,
) -> impl Fn(u64, f64) -> bool + Copy {
    let least = patience.unwrap_or(terrain.least_patience());
    move |stalled, merit| {
        stalled >= least
            && (patience.is_some()
                || !T::ADAPTS
                || stalled - least >= experience.extra_patience(least, merit))
    }
}

impl<T: Terrain> Engine for Climb<T> {
    type Candidate = T::Candidate;
    type State = State<T::Candidate>;

    fn brood(&self, _generation: u64, allowance: u64) -> u64 {
        let chains = self.state.chains.len() as u64;
        let most = allowance.min(self.state.experience.evaluations / ROUNDS_IN_THE_PAST);
        chains * (most / chains).max(1)
    }

    fn propose(&mut self, generation: &Generation<T::Candidate>) {
        let (terrain, State { chains, experience }) = (&self.terrain, &mut self.state);
        let is_stuck = stuck_test(terrain, self.patience, experience);
        let count = chains.len() as u64;
        let steps = generation.brood / count;
        generation.workers.share(
            chains,
            generation.least_share(steps)..=usize::MAX,
            |first, chains| {
                for step in 0..steps {
                    for (number, chain) in (first as u64..).zip(&mut *chains) {
                        // The last step is judged in `settle`, as its scores may have to be told.
                        if step > 0 {
                            chain.judge(terrain, is_stuck);
                        }
                        chain.propose(
                            terrain,
                            number,
                            &mut generation.key.child(step * count + number).rng(),
                        );
                    }
                    generation.score(chains.iter_mut().map(|chain| &mut chain.next));
                }
            },
        );
        self.state.experience.evaluations += generation.brood;
        self.state.experience.steps += steps;
    }

    fn settle(&mut self) {
        let State { chains, experience } = &mut self.state;
        let is_stuck = stuck_test(&self.terrain, self.patience, experience);
        let terrain = &self.terrain;
        chains.iter_mut().for_each(move |chain| chain.judge(terrain, is_stuck));
        for chain in &mut *chains {
            chain.peak.vacate();
            chain.ends.drain(..).for_each(|merit| experience.note_end(merit));
        }
        let earned = self.most_chains.min((experience.attempts / ATTEMPTS_FOR_A_CHAIN) as usize);
        if T::ADAPTS && earned > chains.len() {
            chains.resize(earned, Chain::new(self.terrain.blank()));
        }
    }

    fn members(&mut self) -> impl Iterator<Item = &mut Member<T::Candidate>> {
        self.state
            .chains
            .iter_mut()
            .flat_map(|chain| [&mut chain.peak, &mut chain.current, &mut chain.next])
    }

    fn state(&mut self) -> &mut Self::State {
        &mut self.state
    }
}
