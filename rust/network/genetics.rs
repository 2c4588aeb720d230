//! Random networks, and the changes that gene expression programming makes to them.

use std::ops::Range;

use serde::Deserialize;

use super::{CHOICES, Layout, NEURON, Network, ONE, arity};
use crate::error::{Result, ensure};
use crate::random::{Draw, Rng};
use crate::search::climb::{ANOTHER_CHANGE, Attempt, Terrain};

/// Describes [`Genetics`].
#[derive(Deserialize)]
pub struct Form {
    pub inputs: usize,
    pub head: usize,
    pub genes: usize,
    pub thresholds: bool,
    /// The neurons in the pool of head symbols, by how many inputs each takes. Repeats count.
    pub arities: Vec<u8>,
}

/// The networks among which a method searches.
pub struct Genetics {
    pub layout: Layout,
    /// The neurons, followed by the inputs.
    pool: Vec<u8>,
}

impl Genetics {
    pub fn new(Form { inputs, head, genes, thresholds, arities }: Form) -> Result<Self> {
        let arity = arities.iter().max().map_or(0, |&most| most.into());
        let layout = Layout { inputs, head, arity, genes, thresholds };
        layout.check()?;
        ensure!(!arities.contains(&0), "a neuron takes at least one input");
        let pool = arities.iter().map(|arity| NEURON + arity).chain(0..inputs as u8).collect();
        Ok(Genetics { layout, pool })
    }

    pub fn blank(&self) -> Network {
        let layout = self.layout;
        let (symbols, values) = (layout.gene_length(), layout.gene_values());
        Network {
            layout,
            symbols: vec![0; symbols * layout.genes],
            values: vec![0; values * layout.genes],
        }
    }

    /// Redraws everything, with a neuron at each root.
    pub fn randomize(&self, network: &mut Network, rng: &mut Rng) {
        let neurons = &self.pool[..self.pool.len() - self.layout.inputs];
        for gene in network.symbols.chunks_mut(self.layout.gene_length()) {
            gene[0] = rng.pick(neurons);
            for (position, symbol) in gene.iter_mut().enumerate().skip(1) {
                *symbol = self.draw_symbol(position, rng);
            }
        }
        network.values.fill_with(|| draw_value(rng));
    }

    /// From the alphabet of this position in a gene.
    #[inline]
    pub fn draw_symbol(&self, position: usize, rng: &mut Rng) -> u8 {
        use std::hint::select_unpredictable as select;
        let in_head = position < self.layout.head;
        let others = select(position < self.layout.tree_length(), self.layout.inputs, CHOICES);
        let drawn = rng.below(select(in_head, self.pool.len(), others));
        select(in_head, self.pool[drawn.min(self.pool.len() - 1)], drawn as u8)
    }
}

/// Uniform in [-2, 2].
#[inline]
pub fn draw_value(rng: &mut Rng) -> i16 {
    rng.between(0, 4 * ONE as usize) as i16 - 2 * ONE
}

/// The longest fragment that a transposition copies.
pub const MAX_FRAGMENT: usize = 64;

impl Network {
    /// Copies `fragment` to the start of `target`, whose symbols move up and lose their last.
    fn insert_copy(&mut self, fragment: Range<usize>, target: Range<usize>) {
        let mut copy = [0; MAX_FRAGMENT];
        let length = fragment.len().min(target.len());
        copy[..length].copy_from_slice(&self.symbols[fragment][..length]);
        let target = &mut self.symbols[target];
        target.copy_within(..target.len() - length, length);
        target[..length].copy_from_slice(&copy[..length]);
    }

    /// Where a uniform gene begins.
    fn draw_gene(&self, rng: &mut Rng) -> usize {
        rng.below(self.layout.genes) * self.layout.gene_length()
    }

    pub(super) fn transpose_is(&mut self, lengths: &[usize], rng: &mut Rng) {
        let (head, tree) = (self.layout.head, self.layout.tree_length());
        if head > 1 {
            let (source, start, length) = (self.draw_gene(rng), rng.below(tree), rng.pick(lengths));
            let (gene, at) = (self.draw_gene(rng), rng.between(1, head - 1));
            self.insert_copy(
                source + start..source + tree.min(start + length),
                gene + at..gene + head,
            );
        }
    }

    pub(super) fn transpose_ris(&mut self, lengths: &[usize], rng: &mut Rng) {
        let (head, tree) = (self.layout.head, self.layout.tree_length());
        let (gene, from, length) = (self.draw_gene(rng), rng.below(head), rng.pick(lengths));
        if let Some(start) = (from..head).find(|&at| arity(self.symbols[gene + at]) > 0) {
            self.insert_copy(gene + start..gene + tree.min(start + length), gene..gene + head);
        }
    }

    pub(super) fn transpose_digits(&mut self, lengths: &[usize], rng: &mut Rng) {
        let gene = self.draw_gene(rng);
        for domain in [self.layout.weight_domain(), self.layout.threshold_domain()] {
            if !domain.is_empty() {
                let (first, end) = (gene + domain.start, gene + domain.end);
                let (start, length) = (rng.between(first, end - 1), rng.pick(lengths));
                self.insert_copy(start..end.min(start + length), rng.between(first, end - 1)..end);
            }
        }
    }

    pub(super) fn transpose_gene(&mut self, rng: &mut Rng) {
        let (length, values) = (self.layout.gene_length(), self.layout.gene_values());
        if self.layout.genes > 1 {
            let through = rng.between(1, self.layout.genes - 1) + 1;
            self.symbols[..through * length].rotate_right(length);
            self.values[..through * values].rotate_right(values);
        }
    }

    fn swap_symbols(&mut self, other: &mut Self, span: Range<usize>) {
        self.symbols[span.clone()].swap_with_slice(&mut other.symbols[span]);
    }

    pub(super) fn recombine_gene(&mut self, other: &mut Self, rng: &mut Rng) {
        let (length, values) = (self.layout.gene_length(), self.layout.gene_values());
        let gene = rng.below(self.layout.genes);
        self.swap_symbols(other, gene * length..(gene + 1) * length);
        let span = gene * values..(gene + 1) * values;
        self.values[span.clone()].swap_with_slice(&mut other.values[span]);
    }

    pub(super) fn recombine_within_gene(&mut self, other: &mut Self, rng: &mut Rng) {
        let (gene, cuts) = (self.draw_gene(rng), self.layout.gene_length() + 1);
        let first = rng.below(cuts);
        let second = rng.below_except(cuts, first);
        self.swap_symbols(other, gene + first.min(second)..gene + first.max(second));
    }

    pub(super) fn recombine_at_one_point(&mut self, other: &mut Self, rng: &mut Rng) {
        let length = self.symbols.len();
        self.swap_symbols(other, rng.between(1, length - 1)..length);
    }
}

impl Terrain for Genetics {
    type Candidate = Network;

    fn blank(&self) -> Network {
        self.blank()
    }

    fn restart(&self, network: &mut Network, _attempt: Attempt, rng: &mut Rng) {
        self.randomize(network, rng);
    }

    /// Point changes, until one or a few have hit what is expressed. The rest is drift.
    fn nudge(&self, network: &mut Network, _attempt: Attempt, rng: &mut Rng) -> bool {
        let layout = self.layout;
        let (length, count) = (layout.gene_length(), layout.gene_values());
        loop {
            let (gene, at) = (rng.below(layout.genes), rng.below(length + count));
            let symbols = &mut network.symbols[gene * length..][..length];
            let [tree, weights, thresholds] = layout.expressed(symbols);
            let expressed = if let Some(value) = at.checked_sub(length) {
                network.values[gene * count + value] = draw_value(rng);
                let digits = if value < CHOICES { weights } else { thresholds };
                symbols[digits].contains(&((value % CHOICES) as u8))
            } else {
                let symbol = self.draw_symbol(at, rng);
                std::mem::replace(&mut symbols[at], symbol) != symbol
                    && [tree, weights, thresholds].iter().any(|part| part.contains(&at))
            };
            if expressed && !rng.chance(ANOTHER_CHANGE) {
                return true;
            }
        }
    }

    fn least_patience(&self) -> u64 {
        (self.layout.genes * (self.layout.gene_length() + self.layout.gene_values()) * 2 * CHOICES)
            as u64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chromosome(text: &str) -> Network {
        let layout = Layout { inputs: 2, head: 4, arity: 4, genes: 1, thresholds: false };
        Network { layout, symbols: text.into(), values: Vec::new() }
    }

    #[test]
    fn a_copied_fragment_pushes_out_the_end_of_its_domain_as_in_the_paper() {
        let mut network = chromosome("DTQaababaabbaabba05717457362846682867");
        network.insert_copy(29..34, 21..37);
        assert_eq!(network, chromosome("DTQaababaabbaabba05714668274573628466"));
    }

    #[test]
    fn two_points_swap_the_span_between_them_as_in_the_paper() {
        let mut first = chromosome("TTababaab14393255QDbabbabb96369304");
        let mut second = chromosome("Qaabbbabb97872192QDbabbaaa81327963");
        first.swap_symbols(&mut second, 1..12);
        assert_eq!(first, chromosome("Taabbbabb97893255QDbabbabb96369304"));
        assert_eq!(second, chromosome("QTababaab14372192QDbabbaaa81327963"));
    }
}
