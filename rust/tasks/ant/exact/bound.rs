//! A lower bound on the steps that the remaining food takes.
//!
//! Pellets are clustered by single linkage. Each cluster is ringed by a *moat*, as wide as the
//! distance at which it joins another less the distance at which it formed. Going from one pellet
//! to another takes at least as many steps as the moats around the second alone are wide. So a
//! walk must still pay for each moat that has food inside, save those around its next meal, whose
//! widths add up to the same for every pellet. With all food there, this is the length of a
//! minimum spanning tree.

use crate::tasks::ant::trail::{Pose, Trail};

/// The clusters. Pellets are the first ones, numbered from 1; number 0 stands for none.
pub struct Moats {
    parents: Vec<u16>,
    widths: Vec<u32>,
    untouched: Remaining,
}

/// The food that is left in one walk.
#[derive(Clone)]
pub struct Remaining {
    /// By cluster: how many of its parts have food. For a pellet, 1 if it is there.
    parts: Vec<u16>,
    /// The fewest steps from the next meal to the last.
    steps: i64,
    pub pellets: usize,
}

/// The fewest steps between two meals: the moves, and a turn unless they are in line.
fn distance(trail: &Trail, a: Pose, b: Pose) -> u32 {
    let (width, height) = trail.size();
    let around = |a: usize, b: usize, size: usize| a.abs_diff(b).min(size - a.abs_diff(b));
    (around(a.x, b.x, width) + around(a.y, b.y, height)) as u32
        + u32::from(a.x != b.x && a.y != b.y)
}

/// By Prim's method: the edges as (length, pellet, pellet), shortest first.
fn spanning_tree(trail: &Trail, pellets: &[Pose]) -> Vec<(u32, usize, usize)> {
    let mut outside: Vec<_> = (1..pellets.len()).map(|pellet| (u32::MAX, pellet, 0)).collect();
    let (mut edges, mut newest) = (Vec::new(), 0);
    while !outside.is_empty() {
        for edge in &mut outside {
            *edge =
                (*edge).min((distance(trail, pellets[edge.1], pellets[newest]), edge.1, newest));
        }
        let nearest = (0..outside.len()).min_by_key(|&index| outside[index]).unwrap_or(0);
        edges.push(outside.swap_remove(nearest));
        newest = edges[edges.len() - 1].1;
    }
    edges.sort_unstable();
    edges
}

impl Moats {
    pub fn new(trail: &Trail, pellets: &[Pose]) -> Self {
        let mut parents = vec![0_u16; 1 + pellets.len()];
        let mut formed_at = vec![0; parents.len()];
        for (length, a, b) in spanning_tree(trail, pellets) {
            let top = |pellet: usize| {
                let above =
                    |&cluster: &usize| Some(parents[cluster].into()).filter(|&parent| parent > 0);
                std::iter::successors(Some(pellet + 1), above).last().unwrap_or(0)
            };
            let tops = [top(a), top(b)];
            // Joins at one distance make one cluster, which keeps the tree shallow.
            let joined =
                tops.into_iter().find(|&top| formed_at[top] == length).unwrap_or_else(|| {
                    parents.push(0);
                    formed_at.push(length);
                    parents.len() - 1
                });
            for top in tops.into_iter().filter(|&top| top != joined) {
                parents[top] = joined as u16;
            }
        }
        let mut parts = vec![0; parents.len()];
        parts[1..=pellets.len()].fill(1);
        let mut widths = vec![0; parents.len()];
        for (cluster, &parent) in parents.iter().enumerate().filter(|&(_, &parent)| parent > 0) {
            parts[usize::from(parent)] += 1;
            widths[cluster] = formed_at[usize::from(parent)] - formed_at[cluster];
        }
        let around_each_pellet = formed_at.iter().copied().max().unwrap_or(0);
        let steps = i64::from(widths.iter().sum::<u32>() - around_each_pellet);
        Moats { parents, widths, untouched: Remaining { parts, steps, pellets: pellets.len() } }
    }

    pub fn all_food(&self) -> Remaining {
        self.untouched.clone()
    }

    #[inline]
    pub fn eat(&self, remaining: &mut Remaining, pellet: usize) {
        remaining.pellets -= 1;
        let mut cluster = pellet;
        while cluster > 0 {
            remaining.parts[cluster] -= 1;
            if remaining.parts[cluster] > 0 {
                break;
            }
            remaining.steps -= i64::from(self.widths[cluster]);
            cluster = self.parents[cluster].into();
        }
    }
}

impl Remaining {
    #[inline]
    pub fn has(&self, pellet: usize) -> bool {
        self.parts[pellet] > 0
    }

    /// The last step at which the next meal can come if the last is to come by `limit`.
    #[inline]
    pub fn deadline(&self, limit: u32) -> i64 {
        i64::from(limit) - self.steps
    }

    /// Becomes a copy of one for the same trail, without allocating.
    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        self.parts.copy_from_slice(&other.parts);
        (self.steps, self.pellets) = (other.steps, other.pellets);
    }
}
