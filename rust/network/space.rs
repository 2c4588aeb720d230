//! Random networks.

use serde::Deserialize;

use super::{CHOICES, Layout, NEURON, Network, ONE};
use crate::error::{Result, ensure};
use crate::random::{Draw, Rng};

/// Describes [`NetworkSpace`].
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
pub struct NetworkSpace {
    pub layout: Layout,
    /// The neurons, followed by the inputs.
    pool: Vec<u8>,
}

impl NetworkSpace {
    pub fn new(Form { inputs, head, genes, thresholds, arities }: Form) -> Result<Self> {
        let arity = arities.iter().max().map_or(0, |&most| most.into());
        let layout = Layout { inputs, head, arity, genes, thresholds };
        layout.check()?;
        ensure!(!arities.contains(&0), "a neuron takes at least one input");
        let pool = arities.iter().map(|arity| NEURON + arity).chain(0..inputs as u8).collect();
        Ok(NetworkSpace { layout, pool })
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
