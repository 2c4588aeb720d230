//! The truth-table task.

use crate::error::{Result, ensure};
use crate::network::Network;
use crate::network::rows::{Rows, pack};
use crate::random::Key;
use crate::search::{Evaluator, Guarantees, Member};

/// The task: get as many rows right as possible.
pub struct TruthTable {
    rows: Rows,
    wanted: Vec<u64>,
    /// Which bits are rows, and not padding.
    real: Vec<u64>,
}

impl TruthTable {
    pub fn new(rows: Rows, wanted: &[bool]) -> Result<Self> {
        ensure!(wanted.len() == rows.count, "each row needs its output");
        let real = pack(std::iter::repeat_n(true, rows.count), rows.count);
        Ok(TruthTable { wanted: pack(wanted.iter().copied(), rows.count), real, rows })
    }
}

impl Evaluator<Network> for TruthTable {
    fn guarantees(&self) -> Guarantees {
        Guarantees::ALL
    }

    fn admit(&self, network: &Network) -> Result<()> {
        self.rows.admit(network)
    }

    fn cost(&self, network: &Network) -> u64 {
        (500 + (network.layout.genes * network.layout.head).max(100) * self.wanted.len()) as u64
    }

    fn evaluate(&self, batch: &mut [&mut Member<Network>], _key: Key) -> Result<()> {
        for member in batch {
            let mut right = 0;
            self.rows.run(&member.candidate, |at, word| {
                right += (!(word ^ self.wanted[at]) & self.real[at]).count_ones();
            });
            member.add_score(right.into());
        }
        Ok(())
    }
}
