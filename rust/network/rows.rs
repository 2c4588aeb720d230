//! Running networks on many rows at once, a row to a bit.

use super::expression::Semantics;
use super::space::Inputs;
use super::{MAX_ARITY, MAX_INPUTS, Network};
use crate::error::{Result, ensure};
use crate::search::Space;

/// The words of a wide block. They go through a neuron together, in vector registers.
const WIDE: usize = 16;

/// Rows of inputs, packed.
pub struct Rows {
    inputs: usize,
    pub(crate) count: usize,
    /// By input, and padded to whole blocks.
    columns: Vec<Vec<u64>>,
}

pub(crate) fn pack(bits: impl Iterator<Item = bool>, count: usize) -> Vec<u64> {
    let words = if count <= 64 { 1 } else { count.div_ceil(64).next_multiple_of(WIDE) };
    let mut packed = vec![0; words];
    for (row, bit) in bits.enumerate() {
        packed[row / 64] |= u64::from(bit) << (row % 64);
    }
    packed
}

impl Rows {
    /// Each row is a number whose highest of `inputs` bits is the first input.
    pub fn new(inputs: usize, rows: &[u16]) -> Result<Self> {
        ensure!((1..=MAX_INPUTS).contains(&inputs), "a table has 1 to {MAX_INPUTS} inputs");
        let column = |bit| pack(rows.iter().map(|row| row >> bit & 1 == 1), rows.len());
        Ok(Rows { inputs, count: rows.len(), columns: (0..inputs).rev().map(column).collect() })
    }

    pub fn predict(&self, network: &Network) -> Result<Vec<bool>> {
        self.admit(network)?;
        let mut words = Vec::new();
        self.run(network, |_, word| words.push(word));
        Ok((0..self.count).map(|row| words[row / 64] >> (row % 64) & 1 == 1).collect())
    }

    pub(crate) fn admit(&self, network: &Network) -> Result<()> {
        Inputs(self.inputs).admit(network)
    }

    /// Calls `take` with the position and the outputs of each word of rows, in order.
    #[inline]
    pub(crate) fn run(&self, network: &Network, take: impl FnMut(usize, u64)) {
        if self.count <= 64 {
            self.run_blocks::<1>(network, take)
        } else {
            self.run_blocks::<WIDE>(network, take)
        }
    }

    #[inline]
    fn run_blocks<const WORDS: usize>(&self, network: &Network, mut take: impl FnMut(usize, u64)) {
        for first in (0..self.columns[0].len()).step_by(WORDS) {
            let (mut block, mut any) =
                (Block::<WORDS> { columns: &self.columns, first }, [0; WORDS]);
            for gene in 0..network.layout.genes {
                any.iter_mut()
                    .zip(network.express(gene, &mut block))
                    .for_each(|(any, word)| *any |= word);
            }
            (first..).zip(any).for_each(|(position, word)| take(position, word));
        }
    }
}

/// Some words of the rows.
struct Block<'a, const WORDS: usize> {
    columns: &'a [Vec<u64>],
    first: usize,
}

impl<const WORDS: usize> Semantics for Block<'_, WORDS> {
    type Value = [u64; WORDS];

    #[inline(always)]
    fn input(&mut self, input: u8) -> Self::Value {
        *self.columns[usize::from(input)][self.first..].first_chunk().expect("blocks are whole")
    }

    /// Works out the answer to each combination of inputs, and lets the rows' bits choose.
    #[inline(always)]
    fn neuron<const ARITY: usize>(
        &mut self,
        sources: [Self::Value; ARITY],
        weights: [i16; ARITY],
        threshold: i16,
    ) -> Self::Value {
        let mut shortfalls = [i64::from(threshold) - 1; 1 << MAX_ARITY];
        for (input, weight) in weights.into_iter().enumerate() {
            for case in 0..1 << input {
                shortfalls[case + (1 << input)] = shortfalls[case] - i64::from(weight);
            }
        }
        let fires = shortfalls.map(|shortfall| (shortfall >> 63) as u64);
        std::array::from_fn(|word| {
            let mut answers = fires;
            for input in (0..ARITY).rev() {
                for case in 0..1 << input {
                    answers[case] ^=
                        (answers[case] ^ answers[case + (1 << input)]) & sources[input][word];
                }
            }
            answers[0]
        })
    }
}
