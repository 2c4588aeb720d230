//! The module `evomata._core`. Its interface is documented in `_core.pyi`.
//!
//! Settings arrive as JSON, so that the core's own types describe them. Whatever may take long
//! runs detached from the interpreter.

mod ant;
mod examples;
mod machine;
mod methods;
mod network;
mod runner;
mod trial;

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use serde::de::DeserializeOwned;

use crate::error::{Invalid, Result};

pyo3::create_exception!(
    evomata,
    InputError,
    PyValueError,
    "A setting, file or value that Evomata cannot use. The message says why."
);

impl From<Invalid> for PyErr {
    fn from(Invalid(message): Invalid) -> PyErr {
        InputError::new_err(message)
    }
}

fn parse<T: DeserializeOwned>(json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| Invalid(format!("bad settings: {error}")))
}

#[pymodule]
mod _core {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        InputError,
        ant::PyAnt,
        examples::{PyExamples, climb_examples},
        machine::{MachineJudge, PyMachine},
        methods::{climb_machines, climb_networks, contests, freezing_ep, gep, keep, modular_ep},
        network::{PyNetwork, TruthTable},
        runner::{PyEpisodes, Runner},
        trial::{PyTrial, advance},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MAX_STATES: usize = crate::machine::MAX_STATES;
    #[pymodule_export]
    const MAX_SYMBOLS: usize = crate::machine::MAX_SYMBOLS;
    #[pymodule_export]
    const MAX_MODULES: usize = crate::machine::MAX_MODULES;
    #[pymodule_export]
    const MAX_SEARCHED_STATES: usize = crate::variation::MAX_SEARCHED_STATES;
    #[pymodule_export]
    const MAX_MEAN_OPERATORS: f64 = crate::variation::modular::MAX_MEAN_OPERATORS;
    #[pymodule_export]
    const MAX_CHANGES: usize = crate::random::MAX_DISTINCT;
    #[pymodule_export]
    const MAX_PARENTS: usize = crate::search::population::MAX_PARENTS;
    #[pymodule_export]
    const MAX_DRAWS: usize = super::methods::MAX_DRAWS;
    #[pymodule_export]
    const MAX_THREADS: usize = crate::search::MAX_THREADS;
    #[pymodule_export]
    const MAX_SIDE: usize = crate::ant::MAX_SIDE;
    #[pymodule_export]
    const MAX_STEPS: u32 = crate::ant::MAX_STEPS;
    #[pymodule_export]
    const MAX_EXACT_STATES: usize = crate::exact::MAX_STATES;
    #[pymodule_export]
    const MAX_EXAMPLES_LENGTH: usize = crate::examples::MAX_LENGTH;
    #[pymodule_export]
    const MAX_LEARNED_STATES: usize = crate::examples::learner::MAX_STATES;
    #[pymodule_export]
    const MAX_CELLS: usize = crate::examples::learner::MAX_CELLS;
    #[pymodule_export]
    const MAX_CHAINS: usize = crate::search::climb::MAX_CHAINS;
    #[pymodule_export]
    const MAX_INPUTS: usize = crate::network::MAX_INPUTS;
    #[pymodule_export]
    const MAX_HEAD: usize = crate::network::MAX_HEAD;
    #[pymodule_export]
    const MAX_GENES: usize = crate::network::MAX_GENES;
    #[pymodule_export]
    const MAX_FRAGMENT: usize = crate::network::genetics::MAX_FRAGMENT;
    #[pymodule_export]
    const MAX_POPULATION: usize = crate::network::gep::MAX_POPULATION;

    #[pyfunction]
    fn cores() -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }

    #[pyfunction]
    fn check_size(modules: usize, states: usize, inputs: usize) -> PyResult<()> {
        Ok(crate::machine::check_size(modules, states, inputs)?)
    }
}
