//! Reading a gene as a tree of neurons.
//!
//! The tree is laid out breadth first. Its neurons take their digits in depth-first post-order,
//! from the end of each domain.

use super::{CHOICES, MAX_HEAD, Network, ONE, arity};

/// Gives meaning to a tree: a value for each input, and for each neuron from its sources' values.
pub trait Semantics {
    type Value: Copy;

    fn input(&mut self, input: u8) -> Self::Value;

    fn neuron<const ARITY: usize>(
        &mut self,
        sources: [Self::Value; ARITY],
        weights: [i16; ARITY],
        threshold: i16,
    ) -> Self::Value;
}

struct Reader<'a, M> {
    semantics: &'a mut M,
    tree: &'a [u8],
    /// By position in the head.
    first_children: &'a [u16],
    /// The digits that are left.
    weight_digits: &'a [u8],
    threshold_digits: &'a [u8],
    values: &'a [i16],
}

impl Network {
    /// For each gene: its neurons, each after its sources, and the value that is its output.
    pub fn circuits(&self) -> Vec<(Vec<Neuron>, usize)> {
        let circuit = |gene| {
            let mut neurons = Vec::new();
            let output = self.express(gene, &mut neurons);
            (neurons, output)
        };
        (0..self.layout.genes).map(circuit).collect()
    }

    /// The value of a gene's root.
    #[inline]
    pub fn express<M: Semantics>(&self, gene: usize, semantics: &mut M) -> M::Value {
        let (layout, (symbols, values)) = (&self.layout, self.gene(gene));
        let mut first_children = arrayvec::ArrayVec::<u16, MAX_HEAD>::new();
        let mut end = 1;
        while first_children.len() < end.min(layout.head) {
            let symbol = symbols[first_children.len()];
            first_children.push(end as u16);
            end += arity(symbol);
        }
        let mut reader = Reader {
            semantics,
            tree: symbols,
            first_children: &first_children,
            weight_digits: &symbols[layout.weight_domain()],
            threshold_digits: &symbols[layout.threshold_domain()],
            values,
        };
        reader.node(0)
    }
}

impl<M: Semantics> Reader<'_, M> {
    #[inline(always)]
    fn node(&mut self, position: usize) -> M::Value {
        match arity(self.tree[position]) {
            0 => self.semantics.input(self.tree[position]),
            1 => self.neuron::<1>(position),
            2 => self.neuron::<2>(position),
            3 => self.neuron::<3>(position),
            _ => self.neuron::<4>(position),
        }
    }

    fn neuron<const ARITY: usize>(&mut self, position: usize) -> M::Value {
        let first = usize::from(self.first_children[position]);
        let sources = std::array::from_fn(|child| self.node(first + child));
        let (rest, digits) = self
            .weight_digits
            .split_last_chunk::<ARITY>()
            .expect("the domain serves the largest tree");
        self.weight_digits = rest;
        let weights =
            std::array::from_fn(|child| self.values[usize::from(digits[ARITY - 1 - child])]);
        let digit = self.threshold_digits.split_off_last();
        let threshold = digit.map_or(ONE, |&digit| self.values[CHOICES + usize::from(digit)]);
        self.semantics.neuron::<ARITY>(sources, weights, threshold)
    }
}

/// A neuron's sources, weights and threshold.
pub type Neuron = (Vec<usize>, Vec<i16>, i16);

/// Lists the neurons. A value below [`super::MAX_INPUTS`] is an input, and any other is the neuron
/// whose place in the list is that much lower.
impl Semantics for Vec<Neuron> {
    type Value = usize;

    fn input(&mut self, input: u8) -> usize {
        input.into()
    }

    fn neuron<const ARITY: usize>(
        &mut self,
        sources: [usize; ARITY],
        weights: [i16; ARITY],
        threshold: i16,
    ) -> usize {
        self.push((sources.into(), weights.into(), threshold));
        super::MAX_INPUTS + self.len() - 1
    }
}
