//! A trail's geometry, and one walk over it with every step on record.

use std::collections::HashSet;

use super::action::Action;
use crate::error::{Result, ensure};

pub const MAX_SIDE: usize = 2_048;

/// Headings count quarter turns clockwise from east.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    pub x: usize,
    pub y: usize,
    pub heading: u8,
}

#[derive(Clone)]
pub struct Trail {
    width: usize,
    height: usize,
    /// By row.
    food: Vec<bool>,
    total_food: u32,
    start: Pose,
}

pub struct Walk {
    /// Where the ant is before the first step and after each one.
    pub path: Vec<Pose>,
    /// The steps that brought a meal, with 0 for food under the start.
    pub meals: Vec<u32>,
}

impl Trail {
    pub fn new(
        width: usize,
        height: usize,
        food: impl Iterator<Item = bool>,
        start: Pose,
    ) -> Result<Self> {
        ensure!(
            (1..=MAX_SIDE).contains(&width) && (1..=MAX_SIDE).contains(&height),
            "a trail's sides are 1 to {MAX_SIDE} squares, not {width} x {height}"
        );
        let food: Vec<bool> = food.collect();
        ensure!(food.len() == width * height, "the food does not fill the grid");
        let Pose { x, y, heading } = start;
        ensure!(
            x < width && y < height && heading < 4,
            "the start ({x}, {y}) is outside the {width} x {height} trail"
        );
        let total_food = food.iter().filter(|&&food| food).count() as u32;
        Ok(Trail { width, height, food, total_food, start })
    }

    /// Width and height.
    pub fn size(&self) -> (usize, usize) {
        (self.width, self.height)
    }

    pub fn start(&self) -> Pose {
        self.start
    }

    pub fn total_food(&self) -> u32 {
        self.total_food
    }

    /// By square.
    pub fn food(&self) -> &[bool] {
        &self.food
    }

    #[inline]
    pub fn square(&self, pose: Pose) -> usize {
        pose.y * self.width + pose.x
    }

    /// Every square, in order, with the given heading.
    pub fn poses(&self, heading: u8) -> impl Iterator<Item = Pose> {
        (0..self.height).flat_map(move |y| (0..self.width).map(move |x| Pose { x, y, heading }))
    }

    #[inline]
    pub fn ahead(&self, pose: Pose) -> Pose {
        let up = |value: usize, size: usize| if value + 1 == size { 0 } else { value + 1 };
        let down = |value: usize, size: usize| if value == 0 { size - 1 } else { value - 1 };
        match pose.heading {
            0 => Pose { x: up(pose.x, self.width), ..pose },
            1 => Pose { y: up(pose.y, self.height), ..pose },
            2 => Pose { x: down(pose.x, self.width), ..pose },
            _ => Pose { y: down(pose.y, self.height), ..pose },
        }
    }

    /// Walks as `decide` says, which is told whether there is food ahead.
    pub fn walk(&self, steps: u32, mut decide: impl FnMut(bool) -> Action) -> Walk {
        let mut pose = self.start;
        let (mut path, mut meals) = (vec![pose], Vec::new());
        // A set, so that a walk costs the same on a trail of any size.
        let mut eaten = HashSet::new();
        if self.food[self.square(pose)] {
            eaten.insert(self.square(pose));
            meals.push(0);
        }
        for step in 1..=steps {
            if meals.len() == self.total_food as usize {
                break;
            }
            let ahead = self.ahead(pose);
            let square = self.square(ahead);
            let food = self.food[square] && !eaten.contains(&square);
            match decide(food) {
                Action::Move => {
                    pose = ahead;
                    if food {
                        eaten.insert(square);
                        meals.push(step);
                    }
                }
                action => pose.heading = (pose.heading + action.turn()) % 4,
            }
            path.push(pose);
        }
        Walk { path, meals }
    }
}
