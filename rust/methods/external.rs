//! The core's side of a method that lives outside it: the caller offers each generation's
//! candidates, and reads their scores back.

use serde::{Deserialize, Serialize};

use crate::error::{Invalid, Result, ensure};
use crate::search::{self, Candidate, Generation, Guarantees, Member, Method, Space, Trial};

pub struct External<C> {
    space: Box<dyn Space<C>>,
    state: State<C>,
}

#[derive(Serialize, Deserialize)]
pub struct State<C> {
    batch: Vec<Member<C>>,
    awaits_batch: bool,
}

impl<C: Candidate> External<C> {
    pub fn new(space: impl Space<C> + 'static) -> Self {
        let state = State { batch: Vec::new(), awaits_batch: true };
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
        let sizes = generation.least_share(1)..=usize::MAX;
        generation.workers.share(&mut self.state.batch, sizes, |_, members| {
            members.iter_mut().for_each(|member| member.invalidate_if(true));
            generation.submit(members.iter_mut());
        });
    }

    fn tell(&mut self, _guarantees: Guarantees) {
        self.state.awaits_batch = true;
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
        self.batch.iter_mut()
    }
}
