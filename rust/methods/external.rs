//! The core's side of a method that lives outside it: the caller offers each generation's
//! candidates, and reads their scores back.

use serde::{Deserialize, Serialize};

use crate::error::{Invalid, Result, ensure};
use crate::search::{self, Candidate, Generation, Member, Method, Space, TRUSTED_SAMPLES, Trial};

pub struct External<C> {
    space: Box<dyn Space<C>>,
    state: State<C>,
}

#[derive(Serialize, Deserialize)]
pub struct State<C> {
    batch: Vec<Member<C>>,
    /// Under noise, the best of each recent batch and the best of all. The caller cannot keep a
    /// candidate in the trial, so without these none would be scored often enough to be trusted.
    contenders: Vec<Member<C>>,
    is_noisy: bool,
    awaits_batch: bool,
}

impl<C: Candidate> External<C> {
    pub fn new(space: impl Space<C> + 'static) -> Self {
        let (batch, contenders) = (Vec::new(), Vec::new());
        let state = State { batch, contenders, is_noisy: false, awaits_batch: true };
        External { space: Box::new(space), state }
    }

    /// Of the last batch, once the trial awaits the next.
    pub fn scores(&self) -> impl Iterator<Item = f64> {
        self.state.batch.iter().map(|member| member.score)
    }
}

impl<C: Candidate> Trial<External<C>> {
    /// Makes these the next generation.
    pub fn offer(&mut self, candidates: Vec<C>) -> Result<()> {
        ensure!(self.method.state.awaits_batch, "the last candidates still await their scores");
        ensure!(!candidates.is_empty(), "a generation needs at least one candidate");
        for (number, candidate) in candidates.iter().enumerate() {
            self.admit(candidate).map_err(|why| Invalid(format!("candidate {number}: {why}")))?;
        }
        self.method.state.batch = candidates.into_iter().map(Member::vacant).collect();
        self.method.state.awaits_batch = false;
        self.check_budget()
    }
}

fn first_best<'a, C: Candidate>(members: impl Iterator<Item = &'a Member<C>>) -> Option<Member<C>> {
    members.reduce(|best, other| if other.score > best.score { other } else { best }).cloned()
}

impl<C: Candidate> Method for External<C> {
    type Candidate = C;
    type State = State<C>;

    fn space(&self) -> &dyn Space<C> {
        &*self.space
    }

    /// A batch that has yet to be offered has at least one candidate.
    fn batch_size(&self, _generation: u64, _allowance: u64) -> u64 {
        if self.state.awaits_batch { 1 } else { self.state.batch.len() as u64 }
    }

    fn ask(&mut self, generation: &Generation<C>) {
        self.state.is_noisy = !generation.guarantees.deterministic;
        let sizes = generation.least_share(1)..=usize::MAX;
        generation.workers.share(&mut self.state.batch, sizes, |_, members| {
            members.iter_mut().for_each(|member| member.invalidate_if(true));
            generation.submit(members.iter_mut());
        });
    }

    fn tell(&mut self) {
        let State { batch, contenders, is_noisy, awaits_batch } = &mut self.state;
        *awaits_batch = true;
        if *is_noisy {
            let is_trusted = |member: &Member<C>| member.samples >= TRUSTED_SAMPLES;
            let leader = first_best(contenders.iter().filter(|member| is_trusted(member)));
            contenders.retain(|member| !is_trusted(member));
            contenders.extend(leader.into_iter().chain(first_best(batch.iter())));
        }
    }

    fn awaits_caller(&self) -> bool {
        self.state.awaits_batch
    }

    fn state(&mut self) -> &mut State<C> {
        &mut self.state
    }

    fn could_reach(&self, state: &State<C>) -> bool {
        state.awaits_batch || !state.batch.is_empty()
    }
}

impl<C: Candidate> search::State<C> for State<C> {
    fn members(&mut self) -> impl Iterator<Item = &mut Member<C>> {
        self.batch.iter_mut().chain(&mut self.contenders)
    }
}
