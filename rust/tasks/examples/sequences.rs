//! Examples as they arrive.

use std::ops::Range;

use crate::error::{Result, ensure};
use crate::machine::{MAX_SYMBOLS, check_sequences};

/// Summed over the sequences, with one more for each sequence.
pub const MAX_LENGTH: usize = 1 << 23;

/// Sequences that lie one after the other, and what is wanted for them.
pub struct Sequences {
    pub inputs: usize,
    pub outputs: usize,
    pub symbols: Vec<u16>,
    /// Where each sequence ends.
    pub ends: Vec<u32>,
    pub labels: Vec<u16>,
    /// Whether there is a label for each sequence, and not for each symbol.
    pub classes: bool,
}

impl Sequences {
    pub fn check(&self) -> Result<()> {
        let Sequences { inputs, outputs, ref symbols, ref ends, ref labels, classes } = *self;
        ensure!(
            symbols.len() + ends.len() <= MAX_LENGTH,
            "the examples pass the limit of {MAX_LENGTH} symbols"
        );
        let fits = [inputs, outputs].iter().all(|count| (1..=MAX_SYMBOLS).contains(count))
            && labels.len() == if classes { ends.len() } else { symbols.len() }
            && labels.iter().all(|&label| usize::from(label) < outputs);
        ensure!(fits, "the sequences, their labels and their alphabets do not fit together");
        check_sequences(symbols, ends, inputs)
    }

    pub fn spans(&self) -> impl Iterator<Item = Range<usize>> {
        self.ends
            .iter()
            .scan(0, |start, &end| Some(std::mem::replace(start, end as usize)..end as usize))
    }
}
