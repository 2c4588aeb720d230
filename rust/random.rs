//! Randomness as a pure function of where it is used.
//!
//! The generator is SplitMix64. Every distribution is derived from its raw output here, with
//! `libm` in place of the platform's mathematics, so that a seed means the same everywhere.

use arrayvec::ArrayVec;
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng as _, SeedableRng};
use serde::{Deserialize, Serialize};

/// The most values that [`Distinct`] draws.
pub const MAX_DISTINCT: usize = 64;

/// Names a stream. A trial's key has a child for each generation, and that one for each slot.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Key(pub u64);

impl Key {
    /// The generator's output number `index`, which SplitMix64 can reach in one jump.
    pub fn child(self, index: u64) -> Key {
        const GAMMA: u64 = 0x9e37_79b9_7f4a_7c15;
        Key(Key(self.0.wrapping_add(index.wrapping_mul(GAMMA))).rng().bits())
    }

    pub fn rng(self) -> Rng {
        Rng(SplitMix64::seed_from_u64(self.0))
    }
}

pub struct Rng(SplitMix64);

impl Rng {
    #[inline]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// Uniform in `0..n`, to within n / 2^64.
    #[inline]
    pub fn below(&mut self, n: usize) -> usize {
        ((u128::from(self.bits()) * n as u128) >> 64) as usize
    }

    /// Uniform in `low..=high`.
    #[inline]
    pub fn between(&mut self, low: usize, high: usize) -> usize {
        low + self.below(high - low + 1)
    }

    /// Uniform in [0, 1).
    #[inline]
    pub fn unit(&mut self) -> f64 {
        (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    #[inline]
    pub fn chance(&mut self, probability: f64) -> bool {
        self.unit() < probability
    }

    #[inline]
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Uniform in `0..n` without `current`, unless there is no other value.
    #[inline]
    pub fn below_except(&mut self, n: usize, current: usize) -> usize {
        let drawn = self.below(n - 1);
        if drawn == current { n - 1 } else { drawn }
    }

    /// One of `choices` other than `current`, unless there is no other.
    #[inline]
    pub fn pick_except<T: Copy + PartialEq>(&mut self, choices: &[T], current: T) -> T {
        let last = choices[choices.len() - 1];
        let drawn = choices[self.below(choices.len() - 1)];
        std::hint::select_unpredictable(drawn == current, last, drawn)
    }

    /// Standard normal, by Marsaglia's polar method.
    pub fn normal(&mut self) -> f64 {
        loop {
            let (x, y) = (2.0 * self.unit() - 1.0, 2.0 * self.unit() - 1.0);
            let square = x * x + y * y;
            if square > 0.0 && square < 1.0 {
                return x * (-2.0 * libm::log(square) / square).sqrt();
            }
        }
    }
}

/// Draws a uniform subset of `0..n`, member by member, by Floyd's algorithm.
pub struct Distinct {
    tops: std::ops::Range<usize>,
    chosen: ArrayVec<usize, MAX_DISTINCT>,
    /// The members modulo 64, which spare nearly every search of the list.
    residues: u64,
}

impl Distinct {
    /// The subset has `count` members, or all `n` if that is fewer.
    #[inline(always)]
    pub fn new(n: usize, count: usize) -> Self {
        Distinct { tops: n.saturating_sub(count)..n, chosen: ArrayVec::new(), residues: 0 }
    }

    #[inline(always)]
    pub fn draw(&mut self, rng: &mut Rng) -> Option<usize> {
        let top = self.tops.next()?;
        let drawn = rng.below(top + 1);
        let mut taken = self.residues >> (drawn % 64) & 1 == 1;
        if top >= 64 && taken {
            taken = self.chosen.contains(&drawn);
        }
        let fresh = std::hint::select_unpredictable(taken, top, drawn);
        self.chosen.push(fresh);
        self.residues |= 1 << (fresh % 64);
        Some(fresh)
    }
}

/// Picks each of a row of items with the same chance, by drawing the gaps between those picked.
#[derive(Clone, Copy)]
pub struct Sieve {
    /// 1 / ln(1 - chance).
    scale: f64,
}

impl Sieve {
    pub fn new(chance: f64) -> Self {
        Sieve { scale: if chance > 0.0 { 1.0 / libm::log1p(-chance) } else { f64::NEG_INFINITY } }
    }

    /// Calls `visit` for each of `count` items that is picked.
    #[inline]
    pub fn sift(self, count: usize, rng: &mut Rng, mut visit: impl FnMut(usize, &mut Rng)) {
        let mut at = self.gap(rng);
        while at < count {
            visit(at, rng);
            at += 1 + self.gap(rng);
        }
    }

    /// How many items to pass over before the next that is picked.
    #[inline]
    fn gap(self, rng: &mut Rng) -> usize {
        let above_zero_below_one = ((rng.bits() >> 12) as f64 + 0.5) / (1u64 << 52) as f64;
        (libm::log(above_zero_below_one) * self.scale) as u32 as usize
    }
}

/// Sampled by inverting its cumulative probabilities.
pub struct Poisson(Vec<f64>);

impl Poisson {
    /// The tail that is cut off has less than 10^-15 of the mass.
    pub fn new(mean: f64) -> Self {
        let (mut mass, mut total) = (libm::exp(-mean), 0.0);
        let cumulative = (1..=(mean + 9.0 * mean.sqrt()) as usize + 12).map(|count| {
            total += mass;
            mass *= mean / count as f64;
            total
        });
        Self(cumulative.collect())
    }

    #[inline]
    pub fn draw(&self, rng: &mut Rng) -> usize {
        let drawn = rng.unit();
        self.0.partition_point(|&cumulative| cumulative <= drawn)
    }
}
