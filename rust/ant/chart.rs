//! The tuned simulator's view of a trail.
//!
//! All that changes in a step is packed in one word, the *situation*, so that a step is a few
//! additions to it:
//!
//! ```text
//! 63..62   61..40              39..32  31..16            15..0
//! heading  square, at the top  meals   row to resume at  row
//! ```
//!
//! The heading is on top, so that turning wraps by overflow.

use super::Trail;
use super::lanes::LANES;

pub const RESUME_SHIFT: u32 = 16;
pub const MEALS_SHIFT: u32 = 32;
pub const HEADING_SHIFT: u32 = 62;
pub const RESUME: u64 = 0xffff << RESUME_SHIFT;
pub const MEALS: u64 = 0xff << MEALS_SHIFT;
pub const POSE: u64 = !0 << 40;

/// Stands for every square that has no food to begin with. Pellets are numbered from 1.
pub const NO_PELLET: usize = 0;

pub struct Chart {
    /// For every value of the pose's bits: in the upper bits what a move adds to the situation,
    /// and in the lower half the place of the pellet ahead, which is its number times the lanes.
    pub entries: Vec<u64>,
    pub pose_shift: u32,
    pub pellets: usize,
    /// The first situation, without its row.
    pub start: u64,
    pub food_under_start: u32,
}

impl Chart {
    pub fn new(trail: &Trail) -> Self {
        let squares = trail.food().len().next_power_of_two();
        let pose_shift = HEADING_SHIFT - squares.trailing_zeros();
        let start = trail.square(trail.start());
        let mut pellets = 0;
        let numbers = trail.food().iter().enumerate().map(|(square, &food)| {
            let edible = food && square != start;
            pellets += u32::from(edible);
            if edible { pellets } else { NO_PELLET as u32 }
        });
        let numbers: Vec<u32> = numbers.collect();
        let mut entries = vec![0; 4 * squares];
        for (heading, entries) in (0..).zip(entries.chunks_mut(squares)) {
            for (pose, entry) in trail.poses(heading).zip(entries) {
                let ahead = trail.square(trail.ahead(pose));
                let offset = ahead.wrapping_sub(trail.square(pose)) as u64;
                *entry = offset << pose_shift | (u64::from(numbers[ahead]) * LANES as u64);
            }
        }
        Chart {
            entries,
            pose_shift,
            pellets: pellets as usize,
            start: u64::from(trail.start().heading) << HEADING_SHIFT | (start as u64) << pose_shift,
            food_under_start: trail.food()[start].into(),
        }
    }
}
