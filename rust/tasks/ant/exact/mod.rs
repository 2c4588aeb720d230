//! The exhaustive search for a machine of a given size that clears a trail.
//!
//! The first levels of the tree are cut into branches, which threads take in order. Of several
//! solutions the first in that order wins, so the result does not depend on the threads.

mod bound;
mod explorer;
mod problem;

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{PoisonError, mpsc};
use std::time::Duration;

use self::explorer::{Depth, Explorer};
pub use self::problem::{MAX_STATES, Problem};
use self::problem::{PartialMachine, Rule, Shared};
use super::action::Action;
use crate::error::{Result, ensure};
use crate::machine::{Link, MAIN, Machine, Module, Parts};
use crate::search::MAX_THREADS;

/// Enough to keep the threads evenly busy, and progress moving.
const LEAST_BRANCHES: usize = 20_000;
const REPORT_EVERY: Duration = Duration::from_millis(100);

pub struct Finding {
    pub machine: Option<Machine>,
    /// Whether the search went through all that it had to.
    pub complete: bool,
    pub nodes: u64,
}

impl Problem {
    /// `go_on` is called on this thread now and then, with the nodes and the share done.
    pub fn solve(
        &self,
        threads: usize,
        mut go_on: impl FnMut(u64, f64) -> bool,
    ) -> Result<Finding> {
        ensure!((1..=MAX_THREADS).contains(&threads), "threads must be 1 to {MAX_THREADS}");
        let shared = Shared {
            rank: (u64::from(self.steps) << 32 | u64::from(u32::MAX)).into(),
            solution: None.into(),
            nodes: 0.into(),
            stopped: false.into(),
        };
        let branches = self.branches(&shared);
        let (taken, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        std::thread::scope(|scope| {
            let (working, all_ended) = mpsc::channel::<()>();
            for working in vec![working; threads] {
                // A thread that cannot be had leaves its share to the others.
                let _ = std::thread::Builder::new().spawn_scoped(scope, || {
                    let (_working, mut explorer) = (working, Explorer::new(self, &shared));
                    loop {
                        let index = taken.fetch_add(1, Relaxed);
                        let Some(&table) = branches.get(index) else { break };
                        if !explorer.explore(table, index, &mut Depth::Unlimited) {
                            break;
                        }
                        done.fetch_add(1, Relaxed);
                    }
                });
            }
            while all_ended.recv_timeout(REPORT_EVERY) == Err(mpsc::RecvTimeoutError::Timeout) {
                if !go_on(
                    shared.nodes.load(Relaxed),
                    done.load(Relaxed) as f64 / branches.len() as f64,
                ) {
                    shared.stopped.store(true, Relaxed);
                    break;
                }
            }
        });
        let solution = shared.solution.into_inner().unwrap_or_else(PoisonError::into_inner);
        Ok(Finding {
            machine: solution.map(|table| self.machine(&table)).transpose()?,
            complete: done.into_inner() == branches.len(),
            nodes: shared.nodes.into_inner(),
        })
    }

    fn branches(&self, shared: &Shared) -> Vec<PartialMachine> {
        let mut branches = Vec::new();
        for links in 1..=2 * self.states {
            branches.clear();
            let depth = &mut Depth::Collect { links, branches: &mut branches };
            Explorer::new(self, shared).explore([None; 2 * MAX_STATES], 0, depth);
            if branches.len() >= LEAST_BRANCHES {
                break;
            }
        }
        branches
    }

    /// A link that the walk never reached moves, and stays in its state.
    fn machine(&self, table: &PartialMachine) -> Result<Machine> {
        let links = (0..2 * self.states).map(|link| {
            let Rule { action, next_row, .. } =
                table[link].unwrap_or(Rule::new(Action::Move, link / 2));
            let output = self.actions.iter().position(|&known| known == action).unwrap_or(0) as u16;
            Link::new(output, (next_row / 2).into(), MAIN)
        });
        let modules = vec![Module { first_row: 0, size: self.states as u16, start: 0 }];
        Parts { inputs: 2, modules, links: links.collect(), initial_output: None }.try_into()
    }
}
