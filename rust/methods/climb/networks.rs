//! A climb's steps among networks.

use super::{ANOTHER_CHANGE, Attempt, Neighbourhood};
use crate::network::space::{NetworkSpace, draw_value};
use crate::network::{CHOICES, Network};
use crate::random::{Draw, Rng};

impl Neighbourhood for NetworkSpace {
    type Candidate = Network;

    fn blank(&self) -> Network {
        self.blank()
    }

    fn restart(&self, network: &mut Network, _attempt: Attempt, rng: &mut Rng) {
        self.randomize(network, rng);
    }

    /// Point changes, until one or a few have hit what is expressed. The rest is drift.
    fn mutate(&self, network: &mut Network, _attempt: Attempt, rng: &mut Rng) -> bool {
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
