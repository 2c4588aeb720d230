//! Starting a trial of each method.

use pyo3::prelude::*;
use serde::Deserialize;

use super::machine::MachineEvaluator;
use super::network::PyTruthTable;
use super::parse;
use super::trial::PyTrial;
use crate::error::Result;
use crate::machine::variation::freezing::Freezing;
use crate::machine::variation::modular::Modular;
use crate::machine::variation::{Space, Variation};
use crate::methods::climb::Climb;
use crate::methods::climb::machines::Machines;
use crate::methods::ep::EvolutionaryProgramming;
use crate::methods::gep::Gep;
use crate::network::space::NetworkSpace;

fn start_population<V: Variation + 'static>(
    variation: impl FnOnce(&Space) -> Result<V>,
    starts_full: bool,
    settings: &str,
    evaluator: Option<&MachineEvaluator>,
    setup: &str,
) -> PyResult<PyTrial> {
    #[derive(Deserialize)]
    struct Pool {
        parents: usize,
        best_possible: Option<f64>,
    }
    let (space, Pool { parents, best_possible }) =
        (Space::new(parse(settings)?)?, parse(settings)?);
    let variation = Box::new(variation(&space)?);
    let method =
        EvolutionaryProgramming::new(space, variation, parents, starts_full, best_possible)?;
    PyTrial::start(method, evaluator.map(|evaluator| evaluator.0.clone()), setup)
}

#[pyfunction]
pub fn modular_ep(
    settings: &str,
    evaluator: Option<&MachineEvaluator>,
    setup: &str,
) -> PyResult<PyTrial> {
    start_population(
        |space| Modular::new(parse(settings)?, space),
        false,
        settings,
        evaluator,
        setup,
    )
}

#[pyfunction]
pub fn freezing_ep(
    settings: &str,
    evaluator: Option<&MachineEvaluator>,
    setup: &str,
) -> PyResult<PyTrial> {
    start_population(|_| parse::<Freezing>(settings)?.checked(), true, settings, evaluator, setup)
}

#[pyfunction]
pub fn gep(settings: &str, evaluator: Option<&PyTruthTable>, setup: &str) -> PyResult<PyTrial> {
    let method = Gep::new(NetworkSpace::new(parse(settings)?)?, parse(settings)?)?;
    PyTrial::start(method, evaluator.map(|evaluator| evaluator.0.clone()), setup)
}

#[pyfunction]
pub fn climb_networks(
    settings: &str,
    evaluator: Option<&PyTruthTable>,
    setup: &str,
) -> PyResult<PyTrial> {
    let method = Climb::new(NetworkSpace::new(parse(settings)?)?, parse(settings)?)?;
    PyTrial::start(method, evaluator.map(|evaluator| evaluator.0.clone()), setup)
}

#[pyfunction]
pub fn climb_machines(
    settings: &str,
    evaluator: Option<&MachineEvaluator>,
    setup: &str,
) -> PyResult<PyTrial> {
    let neighbourhood =
        Machines::new(Space::new(parse(settings)?)?, parse(settings)?, evaluator.is_some())?;
    let method = Climb::new(neighbourhood, parse(settings)?)?;
    PyTrial::start(method, evaluator.map(|evaluator| evaluator.0.clone()), setup)
}
