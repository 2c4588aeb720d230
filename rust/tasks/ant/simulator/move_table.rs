//! The move table: a trail, prepared so that a step takes one lookup.

use super::food_map::{NO_PELLET, place};
use super::situation::HEADING_SHIFT;
use crate::tasks::ant::trail::Trail;

pub struct MoveTable {
    /// For every value of the pose's bits: in the upper half what a move adds to the situation,
    /// and in the lower the place of the pellet ahead in the food map.
    pub entries: Vec<u64>,
    pub pose_shift: u32,
    pub pellets: usize,
    /// The first situation, without the machine's part.
    pub start: u64,
    pub food_under_start: u32,
}

impl MoveTable {
    pub fn new(trail: &Trail) -> Self {
        let squares = trail.food().len().next_power_of_two();
        let pose_shift = HEADING_SHIFT - squares.trailing_zeros();
        let start = trail.square(trail.start());
        let mut pellets = 0;
        let numbers = trail.food().iter().enumerate().map(|(square, &food)| {
            let edible = food && square != start;
            pellets += u32::from(edible);
            if edible { pellets } else { NO_PELLET }
        });
        let numbers: Vec<u32> = numbers.collect();
        let mut entries = vec![0; 4 * squares];
        for (heading, entries) in (0..).zip(entries.chunks_mut(squares)) {
            for (pose, entry) in trail.poses(heading).zip(entries) {
                let ahead = trail.square(trail.ahead(pose));
                let offset = ahead.wrapping_sub(trail.square(pose)) as u64;
                *entry = offset << pose_shift | u64::from(place(numbers[ahead]));
            }
        }
        MoveTable {
            entries,
            pose_shift,
            pellets: pellets as usize,
            start: u64::from(trail.start().heading) << HEADING_SHIFT | (start as u64) << pose_shift,
            food_under_start: trail.food()[start].into(),
        }
    }
}
