//! How machines are made at random and varied.

pub(crate) mod edit;
pub mod freezing;
pub mod modular;
mod schedule;

use std::ops::Range;

use serde::Deserialize;

use crate::error::{Result, ensure};
use crate::machine::link::BLOCK;
use crate::machine::{Link, MAIN, MAX_SYMBOLS, Machine, Module, check_size};
use crate::random::{Draw, Rng};

/// The most states, summed over the modules, of a machine in a search.
pub const MAX_SEARCHED_STATES: usize = 8_192;

/// A copy of a parent, to be varied.
pub struct Child<'a> {
    pub machine: &'a mut Machine,
    /// From 0 for a perfect parent to 1 for the worst.
    pub temperature: f64,
    pub rng: Rng,
}

/// A way to turn copies of parents into their offspring.
pub trait Variation: Send + Sync {
    /// Says for each child whether it needs a new score. It does not if every change missed the
    /// links marked as used, as it is then certain to score as its parent did.
    fn vary(&self, space: &Space, children: Vec<Child>) -> Vec<bool>;
}

/// Describes a [`Space`].
#[derive(Deserialize)]
pub struct Shape {
    pub inputs: usize,
    /// For each module, the outputs that it may give.
    pub outputs: Vec<Vec<u16>>,
    /// For each module, the most states that it may have.
    pub max_states: Vec<usize>,
    pub min_states: usize,
    /// Whether a sub-module may pass control only to main or to a later module.
    pub hierarchical: bool,
    /// Whether machines say something before their first input.
    pub initial_output: bool,
}

/// The machines among which a method searches.
pub struct Space {
    pub(crate) inputs: usize,
    pub(crate) min_states: usize,
    pub(crate) initial_output: bool,
    pub(crate) modules: Vec<ModuleSpace>,
}

pub(crate) struct ModuleSpace {
    pub max_states: usize,
    /// Its part of the table, with the spare rows.
    links: Range<usize>,
    pub outputs: Vec<u16>,
    controls: Vec<u8>,
}

impl Space {
    pub fn new(shape: Shape) -> Result<Self> {
        let Shape { inputs, outputs, max_states, min_states, hierarchical, initial_output } = shape;
        let count = max_states.len();
        let states = max_states.iter().fold(0, |sum, &most| most.saturating_add(sum));
        ensure!(
            states <= MAX_SEARCHED_STATES,
            "a search takes machines of at most {MAX_SEARCHED_STATES} states in all, not {states}"
        );
        check_size(count, states, inputs)?;
        ensure!(
            min_states > 0 && max_states.iter().all(|&most| most >= min_states),
            "each module's most states must be at least the fewest, and that at least 1"
        );
        ensure!(
            outputs.len() == count
                && outputs.iter().all(|own| (1..=MAX_SYMBOLS).contains(&own.len()))
                && outputs.iter().flatten().all(|&output| usize::from(output) < MAX_SYMBOLS),
            "each module needs 1 to {MAX_SYMBOLS} outputs"
        );
        let mut links = 0;
        let modules = (0..).zip(max_states).zip(outputs).map(|((own, max_states), outputs)| {
            let allowed = |&to: &u8| !hierarchical || to == MAIN || to >= own;
            links += max_states * inputs;
            ModuleSpace {
                max_states,
                links: links - max_states * inputs..links,
                outputs,
                controls: (0..count as u8).filter(allowed).collect(),
            }
        });
        Ok(Space { inputs, min_states, initial_output, modules: modules.collect() })
    }

    /// The size of each machine's table.
    pub fn links(&self) -> usize {
        self.modules.iter().map(|module| module.links.len()).sum()
    }

    /// A valid machine with room for the largest modules, and for a block to begin at any link.
    pub fn blank(&self) -> Machine {
        let first_row = |module: &ModuleSpace| (module.links.start / self.inputs) as u16;
        let modules = self.modules.iter().map(|module| Module {
            first_row: first_row(module),
            size: 1,
            start: 0,
        });
        Machine {
            inputs: self.inputs,
            modules: modules.collect(),
            links: vec![Link::default(); self.links() + BLOCK - 1],
            initial_output: None,
        }
    }

    /// Redraws everything, uniformly, in a machine that came from [`Space::blank`].
    pub fn randomize(&self, machine: &mut Machine, rng: &mut Rng) {
        for (number, module) in self.modules.iter().enumerate() {
            let size = rng.between(self.min_states, module.max_states);
            machine.modules[number].size = size as u16;
            machine.modules[number].start = rng.below(size) as u16;
            machine.links_of_mut(number).fill_with(|| module.random_link(size, rng));
        }
        machine.initial_output = self.initial_output.then(|| rng.pick(&self.modules[0].outputs));
    }
}

impl ModuleSpace {
    #[inline(always)]
    pub fn random_link(&self, size: usize, rng: &mut Rng) -> Link {
        let mut fraction = rng.fraction();
        Link::new(
            fraction.pick(&self.outputs),
            fraction.below(size) as u16,
            fraction.pick(&self.controls),
        )
    }
}
