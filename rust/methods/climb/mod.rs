//! Hill climbing with restarts, for any kind of candidate.
//!
//! A chain keeps one candidate, and takes any neighbour that is no worse. When it is stuck it
//! starts again. A generation is a round of some steps in every chain.

pub mod machines;
mod networks;

use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure};
use crate::random::Rng;
use crate::search::{Candidate, Generation, Member, Method};

/// The chance of one more change in a step, for neighbourhoods whose steps are random.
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
    /// A random number, by which a neighbourhood can give attempts different characters.
    pub variant: u64,
    /// Steps since the last gain.
    pub stalled: u64,
}

/// The candidates to climb among, and which of them are neighbours.
pub trait Neighbourhood: Send + Sync + 'static {
    type Candidate: Candidate;

    /// Whether patience and the number of chains grow with the work done.
    const ADAPTS: bool = true;

    /// Any valid candidate.
    fn blank(&self) -> Self::Candidate;

    /// Begins an attempt. The candidate is where the chain's last one ended, or else blank.
    fn restart(&self, candidate: &mut Self::Candidate, attempt: Attempt, rng: &mut Rng);

    /// Returns false only if the candidate is certain to score as before.
    fn mutate(&self, candidate: &mut Self::Candidate, attempt: Attempt, rng: &mut Rng) -> bool;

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
struct Statistics {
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
    statistics: Statistics,
}

pub struct Climb<T: Neighbourhood> {
    neighbourhood: T,
    patience: Option<u64>,
    most_chains: usize,
    state: State<T::Candidate>,
}

impl Statistics {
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

    fn propose(
        &mut self,
        neighbourhood: &impl Neighbourhood<Candidate = C>,
        chain: u64,
        rng: &mut Rng,
    ) {
        self.next.inherit(&self.current);
        if self.current.is_vacant() {
            self.attempt = Attempt { chain, variant: rng.bits(), stalled: 0 };
            neighbourhood.restart(&mut self.next.candidate, self.attempt, rng);
            self.next.invalidate_if(true);
        } else {
            let matters = neighbourhood.mutate(&mut self.next.candidate, self.attempt, rng);
            self.next.invalidate_if(matters);
        }
    }

    /// Takes the proposal unless it is lower, and ends the attempt if it is stuck.
    fn accept(
        &mut self,
        neighbourhood: &impl Neighbourhood<Candidate = C>,
        is_stuck: impl Fn(u64, f64) -> bool,
    ) {
        if self.next.score > self.peak.score {
            self.peak.inherit(&self.next);
        }
        let height = |member| neighbourhood.height(member, self.attempt);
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
        let merit = neighbourhood.height(&self.current, Attempt::default());
        if is_stuck(self.attempt.stalled, merit) {
            self.ends.push(merit);
            self.current.vacate();
        }
    }
}

impl<T: Neighbourhood> Climb<T> {
    pub fn new(neighbourhood: T, Settings { least_chains, patience }: Settings) -> Result<Self> {
        let blank = neighbourhood.blank();
        let bytes = postcard::to_stdvec(&blank).map_or(usize::MAX, |stored| stored.len());
        let room = MAX_CHAINS.min(MAX_BYTES / bytes).max(1);
        ensure!(
            (1..=room).contains(&least_chains),
            "candidates of this size allow 1 to {room} chains"
        );
        let (chains, most_chains) = (vec![Chain::new(blank); least_chains], room.min(GROWN_CHAINS));
        Ok(Climb {
            neighbourhood,
            patience,
            most_chains,
            state: State { chains, statistics: Statistics::default() },
        })
    }
}

/// Whether so many steps without gain, at this merit, end an attempt.
fn stuck_test<T: Neighbourhood>(
    neighbourhood: &T,
    patience: Option<u64>,
    statistics: &Statistics,
) -> impl Fn(u64, f64) -> bool + Copy {
    let least = patience.unwrap_or(neighbourhood.least_patience());
    move |stalled, merit| {
        stalled >= least
            && (patience.is_some()
                || !T::ADAPTS
                || stalled - least >= statistics.extra_patience(least, merit))
    }
}

impl<T: Neighbourhood> Method for Climb<T> {
    type Candidate = T::Candidate;
    type State = State<T::Candidate>;

    fn batch_size(&self, _generation: u64, allowance: u64) -> u64 {
        let chains = self.state.chains.len() as u64;
        let most = allowance.min(self.state.statistics.evaluations / ROUNDS_IN_THE_PAST);
        chains * (most / chains).max(1)
    }

    fn propose(&mut self, generation: &Generation<T::Candidate>) {
        let (neighbourhood, State { chains, statistics }) = (&self.neighbourhood, &mut self.state);
        let is_stuck = stuck_test(neighbourhood, self.patience, statistics);
        let count = chains.len() as u64;
        let steps = generation.batch_size / count;
        generation.workers.share(
            chains,
            generation.least_share(steps)..=usize::MAX,
            |first, chains| {
                for step in 0..steps {
                    for (number, chain) in (first as u64..).zip(&mut *chains) {
                        // The last step is weighed in `settle`, as its scores may have to be told.
                        if step > 0 {
                            chain.accept(neighbourhood, is_stuck);
                        }
                        chain.propose(
                            neighbourhood,
                            number,
                            &mut generation.key.child(step * count + number).rng(),
                        );
                    }
                    generation.score(chains.iter_mut().map(|chain| &mut chain.next));
                }
            },
        );
        self.state.statistics.evaluations += generation.batch_size;
        self.state.statistics.steps += steps;
    }

    fn settle(&mut self) {
        let State { chains, statistics } = &mut self.state;
        let is_stuck = stuck_test(&self.neighbourhood, self.patience, statistics);
        let neighbourhood = &self.neighbourhood;
        chains.iter_mut().for_each(move |chain| chain.accept(neighbourhood, is_stuck));
        for chain in &mut *chains {
            chain.peak.vacate();
            chain.ends.drain(..).for_each(|merit| statistics.note_end(merit));
        }
        let earned = self.most_chains.min((statistics.attempts / ATTEMPTS_FOR_A_CHAIN) as usize);
        if T::ADAPTS && earned > chains.len() {
            chains.resize(earned, Chain::new(self.neighbourhood.blank()));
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
