//! Threshold networks, encoded as the genes of Ferreira (2004).
//!
//! A gene is a head of neurons and inputs, a tail of inputs, a domain of digits that pick its
//! weights and, optionally, one that picks its thresholds. A network ORs its genes.

mod expression;
pub mod rows;
pub mod space;

use std::ops::Range;

use serde::{Deserialize, Serialize};

pub use self::expression::Neuron;
use crate::error::{Invalid, Result, ensure};

pub const MAX_INPUTS: usize = 16;
pub const MAX_ARITY: usize = 4;
pub const MAX_HEAD: usize = 500;
pub const MAX_GENES: usize = 64;

/// Weights and thresholds are whole thousandths, so sums are exact.
pub const ONE: i16 = 1_000;
/// How many weights a gene has to pick from, and how many thresholds.
pub const CHOICES: usize = 10;

/// In a head or tail, symbols up to this are inputs, and `NEURON + k` takes k inputs.
pub const NEURON: u8 = MAX_INPUTS as u8 - 1;

#[inline]
pub fn arity(symbol: u8) -> usize {
    symbol.saturating_sub(NEURON).into()
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    pub inputs: usize,
    pub head: usize,
    /// The most inputs that a neuron may take.
    pub arity: usize,
    pub genes: usize,
    pub thresholds: bool,
}

impl Layout {
    pub fn check(&self) -> Result<()> {
        ensure!((1..=MAX_INPUTS).contains(&self.inputs), "a network has 1 to {MAX_INPUTS} inputs");
        ensure!((1..=MAX_HEAD).contains(&self.head), "a head has 1 to {MAX_HEAD} symbols");
        ensure!((1..=MAX_ARITY).contains(&self.arity), "a neuron takes 1 to {MAX_ARITY} inputs");
        ensure!((1..=MAX_GENES).contains(&self.genes), "a network has 1 to {MAX_GENES} genes");
        Ok(())
    }

    /// The head and tail together.
    #[inline]
    pub fn tree_length(&self) -> usize {
        self.head * self.arity + 1
    }

    #[inline]
    pub fn weight_domain(&self) -> Range<usize> {
        self.tree_length()..self.tree_length() + self.head * self.arity
    }

    #[inline]
    pub fn threshold_domain(&self) -> Range<usize> {
        self.weight_domain().end..self.gene_length()
    }

    #[inline]
    pub fn gene_length(&self) -> usize {
        self.weight_domain().end + self.head * usize::from(self.thresholds)
    }

    /// The positions in a gene that are expressed: in the tree, and in each domain of digits.
    pub fn expressed(&self, gene: &[u8]) -> [Range<usize>; 3] {
        let (mut end, mut position, mut neurons) = (1, 0, 0);
        while position < end.min(self.head) {
            end += arity(gene[position]);
            neurons += usize::from(self.thresholds && arity(gene[position]) > 0);
            position += 1;
        }
        let last = |domain: Range<usize>, count| domain.end - count..domain.end;
        [0..end, last(self.weight_domain(), end - 1), last(self.threshold_domain(), neurons)]
    }

    /// A gene's weights, followed by its thresholds.
    #[inline]
    pub fn gene_values(&self) -> usize {
        CHOICES * (1 + usize::from(self.thresholds))
    }
}

/// Invariant: the lengths fit the layout, and each symbol is of its domain's alphabet.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "(Layout, Vec<u8>, Vec<i16>)")]
pub struct Network {
    pub(crate) layout: Layout,
    pub(crate) symbols: Vec<u8>,
    pub(crate) values: Vec<i16>,
}

impl TryFrom<(Layout, Vec<u8>, Vec<i16>)> for Network {
    type Error = Invalid;

    fn try_from((layout, symbols, values): (Layout, Vec<u8>, Vec<i16>)) -> Result<Self> {
        layout.check()?;
        let lengths = [layout.gene_length(), layout.gene_values()].map(|each| each * layout.genes);
        ensure!([symbols.len(), values.len()] == lengths, "the genes do not fit their layout");
        for (position, &symbol) in symbols.iter().enumerate() {
            let (gene, position) =
                (position / layout.gene_length(), position % layout.gene_length());
            let is_input = usize::from(symbol) < layout.inputs;
            let (fits, expected) = if position < layout.head {
                (is_input || (1..=layout.arity).contains(&arity(symbol)), "a neuron or an input")
            } else if position < layout.tree_length() {
                (is_input, "an input")
            } else {
                (usize::from(symbol) < CHOICES, "a digit")
            };
            ensure!(fits, "gene {gene}: the symbol at position {position} must be {expected}");
        }
        Ok(Network { layout, symbols, values })
    }
}

impl Clone for Network {
    fn clone(&self) -> Self {
        Network { layout: self.layout, symbols: self.symbols.clone(), values: self.values.clone() }
    }

    /// Unlike the derived one, this reuses the allocations.
    fn clone_from(&mut self, source: &Self) {
        self.layout = source.layout;
        self.symbols.clone_from(&source.symbols);
        self.values.clone_from(&source.values);
    }
}

impl Network {
    pub fn layout(&self) -> Layout {
        self.layout
    }

    pub fn symbols(&self) -> &[u8] {
        &self.symbols
    }

    pub fn values(&self) -> &[i16] {
        &self.values
    }

    #[inline]
    fn gene(&self, gene: usize) -> (&[u8], &[i16]) {
        let (length, values) = (self.layout.gene_length(), self.layout.gene_values());
        (&self.symbols[gene * length..][..length], &self.values[gene * values..][..values])
    }
}
