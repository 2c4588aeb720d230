//! The module `evomata._core`. Its interface is documented in `_core.pyi`.
//!
//! Settings arrive as JSON, so that the core's own types describe them. Whatever may take long
//! runs detached from the interpreter.

mod ant;
mod dot;
mod examples;
mod machine;
mod methods;
mod network;
mod runner;
mod selection;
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
        dot::parse_dot,
        examples::{PyExamples, climb_examples},
        machine::{MachineEvaluator, PyMachine},
        methods::{climb_machines, climb_networks, freezing_ep, gep, modular_ep},
        network::{PyNetwork, PyTruthTable},
        runner::{PyEpisodes, Runner},
        selection::{contests, keep},
        trial::{PyTrial, advance},
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const MAX_MEAN_OPERATORS: f64 = crate::machine::variation::modular::MAX_MEAN_OPERATORS;

    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        // glibc keeps twice as much free memory as the largest block that it has seen freed. With
        // less, each generation may give its buffers back to the system and fault them in again.
        drop(std::hint::black_box(Vec::<u8>::with_capacity(8 << 20)));
        add_limits(module)
    }

    /// Python checks settings against the same limits, to name the setting in its message.
    fn add_limits(module: &Bound<PyModule>) -> PyResult<()> {
        use crate::machine::{self, variation};
        use crate::methods::{climb, ep, gep};
        use crate::tasks::ant::{self, exact};
        use crate::tasks::examples;
        use crate::{network, random, search};
        let limits = [
            ("MAX_CHAINS", climb::MAX_CHAINS),
            ("MAX_CHANGES", random::MAX_DISTINCT),
            ("MAX_CONTESTS", super::selection::MAX_CONTESTS),
            ("MAX_EXACT_STATES", exact::MAX_STATES),
            ("MAX_EXAMPLES_LENGTH", examples::MAX_LENGTH),
            ("MAX_FRAGMENT", gep::MAX_FRAGMENT),
            ("MAX_GENES", network::MAX_GENES),
            ("MAX_HEAD", network::MAX_HEAD),
            ("MAX_INPUTS", network::MAX_INPUTS),
            ("MAX_LEARNED_STATES", examples::MAX_STATES),
            ("MAX_LINKS", machine::MAX_LINKS),
            ("MAX_MODULES", machine::MAX_MODULES),
            ("MAX_PARENTS", ep::MAX_PARENTS),
            ("MAX_POPULATION", gep::MAX_POPULATION),
            ("MAX_SEARCHED_STATES", variation::MAX_SEARCHED_STATES),
            ("MAX_SIDE", ant::MAX_SIDE),
            ("MAX_STEPS", ant::MAX_STEPS as usize),
            ("MAX_SYMBOLS", machine::MAX_SYMBOLS),
            ("MAX_THREADS", search::MAX_THREADS),
            ("WINS_BITS", ep::tournament::WINS_BITS as usize),
        ];
        limits.into_iter().try_for_each(|(name, limit)| module.add(name, limit))
    }

    #[pyfunction]
    fn cores() -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }

    #[pyfunction]
    fn check_size(modules: usize, states: usize, inputs: usize) -> PyResult<()> {
        Ok(crate::machine::check_size(modules, states, inputs)?)
    }
}
