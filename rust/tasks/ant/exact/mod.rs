//! The exhaustive search for a machine of a given size that clears a trail.
//!
//! The first levels of the tree are cut into branches, which threads take in order. Of several
//! solutions the first in that order wins, so the result does not depend on the threads.

mod bound;
mod explorer;

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;

use self::bound::Moats;
use self::explorer::{Depth, Explorer};
use crate::error::{Invalid, Result, ensure};
use crate::machine::{Link, MAIN, Machine, Module, Parts};
use crate::search::MAX_THREADS;
use crate::tasks::ant::{Action, Ant, Pose, Trail};

pub const MAX_STATES: usize = 32;
pub const MAX_PELLETS: usize = 4_096;
/// Enough to keep the threads evenly busy, and progress moving.
const LEAST_BRANCHES: usize = 20_000;
const REPORT_EVERY: Duration = Duration::from_millis(100);

/// By state and input: the links that are filled in.
type PartialMachine = [Option<Rule>; 2 * MAX_STATES];

#[derive(Clone, Copy)]
#[repr(align(4))]
struct Rule {
    moves: bool,
    turn: u8,
    /// Twice the next state's number.
    next_row: u8,
    action: Action,
}

impl Rule {
    fn new(action: Action, next: usize) -> Self {
        Rule {
            moves: action == Action::Move,
            turn: action.turn(),
            next_row: 2 * next as u8,
            action,
        }
    }
}

/// What is known of a pose before any walk.
#[derive(Clone, Copy)]
struct View {
    ahead: u32,
    pellet: u16,
    /// At least this many steps pass before any meal.
    steps_to_food: u16,
}

pub struct Problem {
    views: Vec<View>,
    moats: Moats,
    start: u32,
    steps: u32,
    actions: Vec<Action>,
    states: usize,
    eat_on_sight: bool,
    fastest: bool,
}

pub struct Finding {
    pub machine: Option<Machine>,
    /// Whether the search went through all that it had to.
    pub complete: bool,
    pub nodes: u64,
}

struct Shared {
    /// The best solution's steps in the upper half and its branch in the lower. Unless the
    /// fastest is wanted, all solutions count as taking the most steps allowed.
    rank: AtomicU64,
    solution: Mutex<Option<PartialMachine>>,
    nodes: AtomicU64,
    stopped: AtomicBool,
}

impl Shared {
    /// The most steps in which a solution in this branch would be the best, if it can be.
    #[inline]
    fn limit(&self, problem: &Problem, branch: usize) -> Option<u32> {
        let rank = self.rank.load(Relaxed);
        let (steps, wins_ties) = ((rank >> 32) as u32, (branch as u32) < rank as u32);
        let limit =
            if wins_ties { Some(steps) } else { steps.checked_sub(1).filter(|_| problem.fastest) };
        limit.filter(|_| !self.stopped.load(Relaxed))
    }

    fn offer(&self, problem: &Problem, steps: u32, branch: usize, table: PartialMachine) {
        let rank =
            u64::from(if problem.fastest { steps } else { problem.steps }) << 32 | branch as u64;
        let mut solution = self.solution.lock().unwrap_or_else(PoisonError::into_inner);
        if rank < self.rank.fetch_min(rank, Relaxed) {
            *solution = Some(table);
        }
    }
}

fn number(trail: &Trail, pose: Pose) -> u32 {
    4 * trail.square(pose) as u32 + u32::from(pose.heading)
}

fn views(trail: &Trail, pellets: &[Pose]) -> Vec<View> {
    let mut views =
        vec![View { ahead: 0, pellet: 0, steps_to_food: u16::MAX }; 4 * trail.food().len()];
    let mut numbers = vec![0; trail.food().len()];
    (1..).zip(pellets).for_each(|(number, &pellet)| numbers[trail.square(pellet)] = number);
    let mut queue = std::collections::VecDeque::new();
    for pose in (0..4).flat_map(|heading| trail.poses(heading)) {
        let (ahead, view) = (trail.ahead(pose), &mut views[number(trail, pose) as usize]);
        (view.ahead, view.pellet) = (number(trail, ahead), numbers[trail.square(ahead)]);
        if view.pellet > 0 {
            view.steps_to_food = 1;
            queue.push_back(number(trail, pose) as usize);
        }
    }
    while let Some(pose) = queue.pop_front() {
        let behind = views[pose ^ 2].ahead as usize ^ 2;
        for earlier in [behind, pose ^ 1, pose ^ 3] {
            if views[earlier].steps_to_food == u16::MAX {
                views[earlier].steps_to_food = views[pose].steps_to_food + 1;
                queue.push_back(earlier);
            }
        }
    }
    views
}

impl Problem {
    pub fn new(ant: &Ant, states: usize, eat_on_sight: bool, fastest: bool) -> Result<Self> {
        ensure!(
            (1..=MAX_STATES).contains(&states),
            "the exact search takes 1 to {MAX_STATES} states"
        );
        let trail = ant.trails().next().filter(|_| ant.trails().len() == 1);
        let trail = trail.ok_or_else(|| Invalid("the exact search takes one trail".into()))?;
        ensure!(
            trail.total_food() as usize <= MAX_PELLETS,
            "the exact search takes trails of at most {MAX_PELLETS} pellets"
        );
        let start = trail.square(trail.start());
        let edible = |&pose: &Pose| trail.food()[trail.square(pose)] && trail.square(pose) != start;
        let pellets: Vec<Pose> = trail.poses(0).filter(edible).collect();
        Ok(Problem {
            views: views(trail, &pellets),
            moats: Moats::new(trail, &pellets),
            start: number(trail, trail.start()),
            steps: ant.steps(),
            actions: ant.actions().to_vec(),
            states,
            eat_on_sight,
            fastest,
        })
    }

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
