//! Running networks on many rows at once, a row to a bit, and the truth-table task.

use super::{Circuit, MAX_ARITY, MAX_INPUTS, Network, Neuron};
use crate::error::{Result, ensure};
use crate::search::{Judge, Member};

/// The words of a wide block. They go through a neuron together, in vector registers.
const WIDE: usize = 8;

/// Rows of inputs, packed.
pub struct Rows {
    inputs: usize,
    count: usize,
    /// By input, and padded to whole blocks.
    columns: Vec<Vec<u64>>,
}

fn pack(bits: impl Iterator<Item = bool>, count: usize) -> Vec<u64> {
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
        let mut scratch = Scratch::default();
        let words = self.run(network, &mut scratch);
        Ok((0..self.count).map(|row| words[row / 64] >> (row % 64) & 1 == 1).collect())
    }

    fn admit(&self, network: &Network) -> Result<()> {
        let inputs = network.layout.inputs;
        ensure!(inputs == self.inputs, "the network has {inputs} inputs, the rows {}", self.inputs);
        Ok(())
    }

    fn run<'s>(&self, network: &Network, scratch: &'s mut Scratch) -> &'s [u64] {
        scratch.output.clear();
        scratch.output.resize(self.columns[0].len(), 0);
        for gene in 0..network.layout.genes {
            network.express(gene, &mut scratch.circuit);
            match (scratch.output.len(), network.layout.arity) {
                (1, ..MAX_ARITY) => self.add_gene::<1, 8>(scratch),
                (1, _) => self.add_gene::<1, 16>(scratch),
                (_, ..MAX_ARITY) => self.add_gene::<WIDE, 8>(scratch),
                _ => self.add_gene::<WIDE, 16>(scratch),
            }
        }
        &scratch.output
    }

    /// ORs the expressed gene into the output. A neuron has `CASES` combinations of inputs.
    #[inline(always)]
    fn add_gene<const WORDS: usize, const CASES: usize>(&self, scratch: &mut Scratch) {
        let Scratch { circuit, signals, output } = scratch;
        signals.resize(signals.len().max((MAX_INPUTS + circuit.neurons.len()) * WORDS), 0);
        let signals = signals.as_chunks_mut::<WORDS>().0;
        for (block, output) in output.as_chunks_mut::<WORDS>().0.iter_mut().enumerate() {
            for (signal, column) in signals.iter_mut().zip(&self.columns) {
                *signal = column.as_chunks::<WORDS>().0[block];
            }
            for (number, neuron) in circuit.neurons.iter().enumerate() {
                signals[MAX_INPUTS + number] = fire::<WORDS, CASES>(neuron, signals);
            }
            for (output, word) in output.iter_mut().zip(signals[usize::from(circuit.output)]) {
                *output |= word;
            }
        }
    }
}

/// Works out the neuron's answer in each case, and lets the inputs' bits choose among them.
#[inline(always)]
fn fire<const WORDS: usize, const CASES: usize>(
    neuron: &Neuron,
    signals: &[[u64; WORDS]],
) -> [u64; WORDS] {
    let arity = CASES.ilog2() as usize;
    let mut margins = [i64::from(neuron.threshold) - 1; CASES];
    for input in 0..arity {
        for case in 0..1 << input {
            margins[case + (1 << input)] = margins[case] - i64::from(neuron.weights[input]);
        }
    }
    let fires = margins.map(|margin| (margin >> 63) as u64);
    let sources = neuron.sources.map(|source| &signals[usize::from(source)]);
    std::array::from_fn(|word| {
        let mut answers = fires;
        for input in (0..arity).rev() {
            for case in 0..1 << input {
                answers[case] ^=
                    (answers[case] ^ answers[case + (1 << input)]) & sources[input][word];
            }
        }
        answers[0]
    })
}

#[derive(Default)]
struct Scratch {
    circuit: Circuit,
    signals: Vec<u64>,
    output: Vec<u64>,
}

/// The task: get as many rows right as possible.
pub struct Table {
    rows: Rows,
    wanted: Vec<u64>,
    /// Which bits are rows, and not padding.
    real: Vec<u64>,
}

impl Table {
    pub fn new(rows: Rows, wanted: &[bool]) -> Result<Self> {
        ensure!(wanted.len() == rows.count, "each row needs its output");
        let real = pack(std::iter::repeat_n(true, rows.count), rows.count);
        Ok(Table { wanted: pack(wanted.iter().copied(), rows.count), real, rows })
    }
}

impl Judge<Network> for Table {
    fn admit(&self, network: &Network) -> Result<()> {
        self.rows.admit(network)
    }

    fn cost(&self) -> u64 {
        500 + 100 * self.wanted.len() as u64
    }

    fn judge(&self, batch: &mut [&mut Member<Network>]) {
        thread_local!(static SCRATCH: std::cell::RefCell<Scratch> = Default::default());
        SCRATCH.with_borrow_mut(|scratch| {
            for member in batch {
                let words = self
                    .rows
                    .run(&member.candidate, scratch)
                    .iter()
                    .zip(&self.wanted)
                    .zip(&self.real);
                let right: u32 =
                    words.map(|((got, wanted), real)| (!(got ^ wanted) & real).count_ones()).sum();
                member.set_score(right.into());
            }
        });
    }
}
