//! The tuned simulator.
//!
//! One walk is a chain of dependent loads, so a lone ant leaves the processor idle. Here several
//! ants walk in *lanes*, a step each in turn, without branches. An ant that comes back to a
//! situation without eating will never eat again, and leaves its lane early.

use std::cell::RefCell;
use std::hint::select_unpredictable;

use super::chart::{Chart, MEALS, MEALS_SHIFT, NO_PELLET, RESUME_SHIFT};
use super::rules::{Compiler, RULE_WORDS, Rule, Table, read_back};
use super::{Action, EMPTY, FOOD, MAX_STEPS, Outcome};
use crate::machine::Machine;
use crate::processor::computed_here;

/// As many as fit in registers.
pub const LANES: usize = 7;
/// Steps between looks at the lanes. The meals of one stretch must fit their field.
const STRETCH: u32 = 24;
/// Steps between comparisons with the landmarks. Nearly every loop's length is a multiple.
const GLANCE: u32 = 4;
/// The counts of stretches without a meal at which a landmark is renewed. Ever longer waits
/// catch a loop of any length, as in Brent's method: these are 0, 1 and the powers of 32.
const fn renews_landmark(hungry: u32) -> bool {
    (hungry & hungry.wrapping_sub(1) == 0) & (hungry & !0b1_0000_1000_0100_0010_0001 == 0)
}

/// The most machines in one call: few enough that the clock cannot overflow.
pub const MAX_BATCH: usize = (u32::MAX / MAX_STEPS) as usize - 1;

/// Landmarks that no situation equals, as rows are even.
const LOOPED: u64 = 1;
const PARKED: u64 = 3;

const THERE: u32 = FOOD as u32 * RULE_WORDS;
const GONE: u32 = EMPTY as u32 * RULE_WORDS;

struct Scratch {
    /// Large, but the system backs only the pages that are touched.
    tables: Box<[Table; LANES]>,
    /// By pellet and lane: [`THERE`] or [`GONE`]. Walks put back what they ate.
    larder: Vec<[u32; LANES]>,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> =
        RefCell::new(Scratch { tables: bytemuck::zeroed_box(), larder: vec![[GONE; LANES]] });
}

/// Walks each machine and marks the links that it used, keeping earlier marks if asked to.
///
/// The marks are those of a walk that goes on after the last pellet, which makes them
/// independent of how the batch falls into lanes.
pub fn walk_all(
    chart: &Chart,
    actions: &[Action],
    steps: u32,
    machines: &mut [&mut Machine],
    keep_marks: bool,
    outcomes: &mut [Outcome],
) {
    assert!(machines.len() <= MAX_BATCH && steps <= MAX_STEPS);
    let modular = machines.iter().any(|machine| machine.modules.len() > 1);
    SCRATCH.with_borrow_mut(|scratch| {
        let mut field = Field::new(chart, scratch, actions, steps);
        let run = match (modular, field.keeps_log) {
            (false, false) => Field::run::<false, false>,
            (true, false) => Field::run::<true, false>,
            (_, true) => Field::run::<true, true>,
        };
        let mut queue = 0..machines.len();
        let mut walking = [None::<usize>; LANES];
        let mut free = (1_u32 << LANES) - 1;
        loop {
            while free != 0 {
                let lane = free.trailing_zeros() as usize;
                free &= free - 1;
                if let Some(index) = walking[lane] {
                    outcomes[index] = field.finish(lane, machines[index], keep_marks);
                }
                walking[lane] = queue.next();
                match walking[lane] {
                    Some(index) => field.begin(lane, machines[index]),
                    None => field.park(lane),
                }
            }
            if walking.iter().all(Option::is_none) {
                break;
            }
            free = run(&mut field);
        }
    });
}

/// What a lane needs between stretches.
#[derive(Default)]
struct Lane {
    /// The clock at which the walk is over.
    deadline: u32,
    food: u32,
    /// Stretches since the last meal.
    hungry: u32,
    /// The places of the pellets that the ant may have eaten, if the field keeps a log.
    log: Vec<u32>,
}

struct Field<'a> {
    chart: &'a Chart,
    scratch: &'a mut Scratch,
    compiler: Compiler,
    steps: u32,
    /// Whether there is so much food that it is cheaper to note what must be put back.
    keeps_log: bool,
    /// By step of the last stretch, the pellet ahead of each ant, if the field keeps a log.
    seen: [[u32; LANES]; STRETCH as usize],
    /// The number of steps that the field has taken.
    clock: u32,
    situations: [u64; LANES],
    /// A situation that each ant was in since its last meal.
    landmarks: [u64; LANES],
    lanes: [Lane; LANES],
}

impl<'a> Field<'a> {
    fn new(chart: &'a Chart, scratch: &'a mut Scratch, actions: &[Action], steps: u32) -> Self {
        scratch.larder.resize(scratch.larder.len().max(chart.pellets + 1), [THERE; LANES]);
        Field {
            chart,
            scratch,
            compiler: Compiler::new(actions),
            steps,
            keeps_log: chart.pellets > steps as usize,
            seen: Default::default(),
            clock: 0,
            situations: [0; LANES],
            landmarks: [0; LANES],
            lanes: Default::default(),
        }
    }

    fn begin(&mut self, number: usize, machine: &Machine) {
        let row = self.compiler.compile(machine, &mut self.scratch.tables[number]);
        self.situations[number] = self.chart.start | row;
        self.landmarks[number] = self.situations[number];
        let lane = &mut self.lanes[number];
        lane.deadline = self.clock + self.steps;
        (lane.food, lane.hungry) = (self.chart.food_under_start, 0);
    }

    /// Leaves a lane waiting on the spot for ever.
    fn park(&mut self, number: usize) {
        self.scratch.tables[number][0] = [EMPTY, FOOD].map(|input| Rule::new(Action::Wait, input));
        (self.situations[number], self.landmarks[number]) = (0, PARKED);
        // Too hungry ever to renew its landmark.
        (self.lanes[number].deadline, self.lanes[number].hungry) = (u32::MAX, 1 << 31);
    }

    /// Walks until some lanes are done, and returns them as a bit mask.
    fn run<const MODULAR: bool, const LOG: bool>(&mut self) -> u32 {
        let deadline = self.lanes.iter().fold(u32::MAX, |first, lane| first.min(lane.deadline));
        loop {
            let length = STRETCH.min(deadline - self.clock);
            self.stretch::<MODULAR, LOG>(length);
            let mut done = 0;
            for (number, lane) in self.lanes.iter_mut().enumerate() {
                let (situation, landmark) =
                    (&mut self.situations[number], &mut self.landmarks[number]);
                let meals = ((*situation & MEALS) >> MEALS_SHIFT) as u32;
                *situation &= !MEALS;
                lane.food += meals;
                if LOG && meals > 0 {
                    lane.log.extend(self.seen.iter().map(|pellets| pellets[number]));
                }
                done |= u32::from((*landmark == LOOPED) | (lane.deadline == self.clock)) << number;
                lane.hungry = select_unpredictable(meals > 0, 0, lane.hungry + 1);
                *landmark =
                    select_unpredictable(renews_landmark(lane.hungry), *situation, *landmark);
            }
            if done != 0 {
                return done;
            }
        }
    }

    /// Takes `length` steps in every lane. Kept apart so that it has the registers to itself.
    #[inline(never)]
    fn stretch<const MODULAR: bool, const LOG: bool>(&mut self, length: u32) {
        let mut situations = self.situations;
        let (entries, pose_shift) = (self.chart.entries.as_slice(), self.chart.pose_shift);
        let (tables, larder) = (&mut *self.scratch.tables, self.scratch.larder.as_flattened_mut());
        for clock in self.clock + 1..self.clock + 1 + length {
            for (lane, situation) in situations.iter_mut().enumerate() {
                // SAFETY: the chart has an entry for every value of the pose's bits, and the
                // larder a row for every pellet in the chart. The situation's row, like the
                // larder's values, is the offset of a whole rule, and together they stay within
                // the states of the valid machine that was compiled into the table.
                let (entry, food, rule) = unsafe {
                    let entry = *entries.get_unchecked((*situation >> pose_shift) as usize);
                    let food = larder.get_unchecked_mut(entry as u32 as usize + lane);
                    let offset = u32::from(*situation as u16) + *food;
                    let rule = tables[lane].as_mut_ptr().cast::<u64>().add(offset as usize);
                    (entry, food, &mut *rule.cast::<Rule>())
                };
                *food = rule.leaves;
                rule.used_at = clock;
                if LOG {
                    self.seen[(clock % STRETCH) as usize][lane] = entry as u32;
                }
                if MODULAR {
                    let resume = *situation & rule.returns;
                    *situation = *situation - resume + (resume >> RESUME_SHIFT);
                }
                *situation = computed_here(
                    situation.wrapping_add(rule.add).wrapping_add(entry & rule.moves),
                );
            }
            if clock % GLANCE == 0 {
                for (situation, landmark) in situations.iter().zip(&mut self.landmarks) {
                    if situation == landmark {
                        mark_looped(landmark);
                    }
                }
            }
        }
        self.situations = situations;
        self.clock += length;
    }

    fn finish(&mut self, number: usize, machine: &mut Machine, keep_marks: bool) -> Outcome {
        let (lane, larder) = (&mut self.lanes[number], &mut self.scratch.larder);
        if self.keeps_log {
            for pellet in lane.log.drain(..) {
                larder[pellet as usize / LANES][number] = THERE;
            }
            larder[NO_PELLET][number] = GONE;
        } else {
            for pellet in &mut larder[1..=self.chart.pellets] {
                pellet[number] = THERE;
            }
        }
        let last_meal = read_back(&self.scratch.tables[number], machine, keep_marks);
        Outcome { food: lane.food, last_meal: last_meal.saturating_sub(lane.deadline - self.steps) }
    }
}

#[cold]
fn mark_looped(landmark: &mut u64) {
    *landmark = LOOPED;
}
