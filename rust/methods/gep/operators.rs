//! The transpositions and recombinations of Ferreira (2004).

use std::ops::Range;

use crate::network::{Network, arity};
use crate::random::{Draw, Rng};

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

#[cfg(test)]
mod tests {
    use crate::network::{Layout, Network};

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
