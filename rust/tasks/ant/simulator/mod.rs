//! The tuned simulator.
//!
//! One walk is a chain of dependent loads, so a lone ant leaves the processor idle. Here several
//! ants walk in *lanes*, a step each in turn, without branches. An ant that comes back to a
//! situation without eating will never eat again, and leaves its lane at once.

mod food_map;
mod move_table;
mod rules;
mod situation;

use std::cell::RefCell;
use std::hint::select_unpredictable;

use fearless_simd::Simd;

use self::food_map::{FoodMap, LANES};
pub use self::move_table::MoveTable;
pub use self::rules::can_walk;
use self::rules::{Meanings, Rules};
use self::situation::{MEALS, first_link, meals};
use super::action::Action;
use crate::machine::Machine;
use crate::processor::{apart, computed_here, dispatch_simd};

/// How a walk ended.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outcome {
    pub food: u32,
    /// The step of the last meal, or 0 if no step brought one.
    pub last_meal: u32,
}

/// Steps between reviews of the lanes. The meals of one stretch must fit their field.
const STRETCH: u32 = 32;
/// Steps between comparisons with the landmarks. Nearly every loop's length is a multiple.
const LOOP_CHECK_STEPS: u32 = 4;

/// The innermost loop is a register short, so it keeps the clock above the pose's shift in one
/// word, the *stamp*. A shift instruction reads only these lowest bits.
const SHIFT_BITS: u32 = u64::BITS.ilog2();

/// The most machines in one call: few enough that the clock fits a stamp.
pub fn max_batch(steps: u32) -> usize {
    ((u32::MAX >> SHIFT_BITS) / steps) as usize
}

/// The counts of stretches without a meal at which a landmark is renewed. Ever longer waits
/// catch a loop of any length, as in Brent's method: these are 0, 1 and the powers of 32.
#[inline(always)]
const fn renews_landmark(hungry: u32) -> bool {
    (hungry & hungry.wrapping_sub(1) == 0) & (hungry & !0b1_0000_1000_0100_0010_0001 == 0)
}

/// A landmark that no situation equals.
const NOWHERE: u64 = 0;

struct Scratch {
    /// Large, but the system backs only the pages that are touched.
    rules: Box<[Rules; LANES]>,
    food_map: FoodMap,
}

thread_local! {
    static SCRATCH: RefCell<Scratch> =
        RefCell::new(Scratch { rules: bytemuck::zeroed_box(), food_map: FoodMap::default() });
}

/// Walks each machine and marks the links that it used, keeping earlier marks if asked to.
///
/// The marks are those of a walk that goes on after the last pellet, which makes them
/// independent of how the batch falls into lanes.
pub fn walk_all(
    move_table: &MoveTable,
    actions: &[Action],
    steps: u32,
    machines: &mut [&mut Machine],
    keep_marks: bool,
    outcomes: &mut [Outcome],
) {
    assert!(machines.len() <= max_batch(steps));
    SCRATCH.with_borrow_mut(|scratch| {
        let mut simulator = Simulator::new(move_table, scratch, actions, steps);
        dispatch_simd!(simd => simulator.walk_all(simd, machines, keep_marks, outcomes));
    });
}

struct Simulator<'a> {
    move_table: &'a MoveTable,
    scratch: &'a mut Scratch,
    meanings: Meanings,
    steps: u32,
    /// The number of steps that the simulator has taken.
    clock: u32,
    situations: [u64; LANES],
    /// A situation that each ant was in since its last meal.
    landmarks: [u64; LANES],
    /// The clock at which each walk is over.
    deadlines: [u32; LANES],
    /// Up to the last review.
    food: [u32; LANES],
    /// Stretches since the last meal.
    hungry: [u32; LANES],
    /// Kept where there is so much food that it is cheaper to note what must be put back.
    log: Option<Log>,
}

/// The places of the pellets that each ant may have eaten.
#[derive(Default)]
struct Log {
    /// By step of the stretch and by lane.
    recent: [[u32; LANES]; STRETCH as usize],
    earlier: [Vec<u32>; LANES],
}

impl Log {
    fn keep_recent(&mut self, lane: usize) {
        self.earlier[lane].extend(self.recent.iter().map(|places| places[lane]));
    }
}

impl<'a> Simulator<'a> {
    fn new(
        move_table: &'a MoveTable,
        scratch: &'a mut Scratch,
        actions: &[Action],
        steps: u32,
    ) -> Self {
        scratch.food_map.make_room(move_table.pellets);
        Simulator {
            move_table,
            scratch,
            meanings: Meanings::new(actions),
            steps,
            clock: 0,
            situations: [0; LANES],
            landmarks: [NOWHERE; LANES],
            deadlines: [0; LANES],
            food: [0; LANES],
            hungry: [0; LANES],
            log: (move_table.pellets > 8 * steps as usize).then(Log::default),
        }
    }

    #[inline(always)]
    fn walk_all(
        &mut self,
        simd: impl Simd,
        machines: &mut [&mut Machine],
        keep_marks: bool,
        outcomes: &mut [Outcome],
    ) {
        let mut queue = 0..machines.len();
        let mut walking = [None::<usize>; LANES];
        let (mut free, mut left) = ((1_u32 << LANES) - 1, machines.len());
        loop {
            while free != 0 {
                let lane = free.trailing_zeros() as usize;
                free &= free - 1;
                if let Some(index) = walking[lane] {
                    outcomes[index] = self.finish(simd, lane, machines[index], keep_marks);
                    left -= 1;
                }
                walking[lane] = queue.next();
                match walking[lane] {
                    Some(index) => self.begin(simd, lane, machines[index]),
                    None => self.park(lane),
                }
            }
            if left == 0 {
                break;
            }
            free =
                if self.log.is_some() { self.run::<true>(simd) } else { self.run::<false>(simd) };
        }
        // Parked ants used their first link.
        self.scratch.rules.iter_mut().for_each(|rules| rules.used_at[..2].fill(0));
    }

    #[inline(always)]
    fn begin(&mut self, simd: impl Simd, lane: usize, machine: &Machine) {
        let start = u64::from(self.scratch.rules[lane].compile(simd, machine, self.meanings));
        (self.situations[lane], self.landmarks[lane]) = (self.move_table.start | start, NOWHERE);
        self.deadlines[lane] = self.clock + self.steps;
        // The first review then finds the ant not hungry, like one that has just eaten.
        (self.food[lane], self.hungry[lane]) = (self.move_table.food_under_start, u32::MAX);
    }

    fn park(&mut self, lane: usize) {
        (self.situations[lane], self.landmarks[lane]) =
            (self.scratch.rules[lane].park().into(), NOWHERE);
        // Too hungry ever to get a landmark.
        (self.deadlines[lane], self.hungry[lane]) = (u32::MAX, 1 << 31);
    }

    #[inline(always)]
    fn finish(
        &mut self,
        simd: impl Simd,
        lane: usize,
        machine: &mut Machine,
        keep_marks: bool,
    ) -> Outcome {
        let Scratch { rules, food_map } = self.scratch;
        if let Some(log) = &mut self.log {
            log.keep_recent(lane);
            food_map.put_back(lane, log.earlier[lane].drain(..));
        } else {
            food_map.put_back_all(lane, self.move_table.pellets);
        }
        let began = self.deadlines[lane] - self.steps;
        let last_stamp = rules[lane].read_back(simd, machine, self.meanings, keep_marks);
        Outcome {
            food: self.food[lane] + meals(self.situations[lane]),
            last_meal: (last_stamp >> SHIFT_BITS).saturating_sub(began),
        }
    }

    /// Walks until some lanes are done, and returns them as a bit mask.
    #[inline(always)]
    fn run<const LOG: bool>(&mut self, simd: impl Simd) -> u32 {
        let deadline = self.deadlines.into_iter().fold(u32::MAX, u32::min);
        loop {
            let review = (self.clock + 1).next_multiple_of(STRETCH);
            let end = deadline.min(review);
            let looped = apart(
                simd,
                #[inline(always)]
                || self.walk_until::<LOG>(end),
            );
            let mut done = 0;
            if looped || self.clock == deadline {
                for lane in 0..LANES {
                    let looped = computed_here(self.situations[lane]) == self.landmarks[lane];
                    done |= u32::from(looped | (self.deadlines[lane] == self.clock)) << lane;
                }
            }
            if self.clock == review {
                self.review();
            }
            if done != 0 {
                return done;
            }
        }
    }

    /// Counts the meals of a stretch, and renews the landmarks that are due.
    #[inline(always)]
    fn review(&mut self) {
        if let Some(log) = &mut self.log {
            let fed = (0..LANES).filter(|&lane| meals(self.situations[lane]) > 0);
            fed.for_each(|lane| log.keep_recent(lane));
        }
        for lane in 0..LANES {
            let (situation, meals) = (self.situations[lane], meals(self.situations[lane]));
            let situation = computed_here(situation & !MEALS);
            let hungry = select_unpredictable(meals > 0, 0, self.hungry[lane].wrapping_add(1));
            let landmark =
                select_unpredictable(renews_landmark(hungry), situation, self.landmarks[lane]);
            (self.situations[lane], self.landmarks[lane]) = (situation, computed_here(landmark));
            (self.food[lane], self.hungry[lane]) = (self.food[lane] + meals, hungry);
        }
    }

    /// Steps every lane until the clock reads `end`, or else an ant has looped: then it says so.
    #[inline(always)]
    fn walk_until<const LOG: bool>(&mut self, end: u32) -> bool {
        let stamp_at = |clock: u32| u64::from(clock << SHIFT_BITS | self.move_table.pose_shift);
        let (mut stamp, last_stamp) = (stamp_at(self.clock), stamp_at(end));
        let (mut situations, entries) = (self.situations, self.move_table.entries.as_slice());
        let (rules, food_map) = (&mut *self.scratch.rules, self.scratch.food_map.origin());
        let looped = 'walk: loop {
            stamp = computed_here(stamp + (1 << SHIFT_BITS));
            let clock = stamp as u32 >> SHIFT_BITS;
            for (lane, (situation, rules)) in situations.iter_mut().zip(&mut *rules).enumerate() {
                // SAFETY: `MoveTable::new` made an entry for every value of the pose's bits, and
                // `Simulator::new` made room in the food map for every pellet that they name. The
                // map holds only the two inputs. `Rules::compile` asserted that the machine fits
                // its columns, and by the invariant of `Machine` every situation that its rules
                // lead to has the row of one of its states.
                //
                // Checking these indices makes the main study 9% slower.
                unsafe {
                    let pose = situation.wrapping_shr(stamp as u32);
                    let entry = *entries.get_unchecked(pose as usize);
                    let sense = food_map.sense(lane, entry as u32);
                    let link = (first_link(*situation) + *sense) as usize;
                    *rules.used_at.get_unchecked_mut(link) = stamp as u32;
                    let turned = situation.wrapping_add(*rules.adds.get_unchecked(link));
                    let moves = *rules.moves.get_unchecked(link);
                    *sense = moves as u32;
                    *situation = computed_here(turned.wrapping_add(entry & moves));
                    if LOG && let Some(log) = &mut self.log {
                        log.recent[(clock % STRETCH) as usize][lane] = entry as u32;
                    }
                }
            }
            if clock.is_multiple_of(LOOP_CHECK_STEPS) {
                for (situation, landmark) in situations.iter_mut().zip(&self.landmarks) {
                    *situation = computed_here(*situation);
                    if situation == landmark {
                        break 'walk true;
                    }
                }
            }
            if stamp == last_stamp {
                break false;
            }
        };
        (self.situations, self.clock) = (situations, stamp as u32 >> SHIFT_BITS);
        looped
    }
}
