//! Starting a trial of each method.

use pyo3::prelude::*;
use serde::Deserialize;

use super::machine::MachineJudge;
use super::network::TruthTable;
use super::parse;
use super::trial::PyTrial;
use crate::error::Result;
use crate::machine::variation::freezing::Freezing;
use crate::machine::variation::modular::Modular;
use crate::machine::variation::{Space, Variation};
use crate::methods::climb::Climb;
use crate::methods::climb::machines::Machines;
use crate::methods::ep::Population;
use crate::methods::gep::Gep;
use crate::network::genetics::Genetics;

fn start_population<V: Variation + 'static>(
    variation: impl FnOnce(&Space) -> Result<V>,
    starts_full: bool,
    settings: &str,
    judge: Option<&MachineJudge>,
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
    let engine = Population::new(space, variation, parents, starts_full, best_possible)?;
    PyTrial::start(engine, judge.map(|judge| judge.0.clone()), setup)
}

#[pyfunction]
pub fn modular_ep(settings: &str, judge: Option<&MachineJudge>, setup: &str) -> PyResult<PyTrial> {
    start_population(|space| Modular::new(parse(settings)?, space), false, settings, judge, setup)
}

#[pyfunction]
pub fn freezing_ep(settings: &str, judge: Option<&MachineJudge>, setup: &str) -> PyResult<PyTrial> {
    start_population(|_| parse::<Freezing>(settings)?.checked(), true, settings, judge, setup)
}

#[pyfunction]
pub fn gep(settings: &str, judge: Option<&TruthTable>, setup: &str) -> PyResult<PyTrial> {
    let engine = Gep::new(Genetics::new(parse(settings)?)?, parse(settings)?)?;
    PyTrial::start(engine, judge.map(|judge| judge.0.clone()), setup)
}

#[pyfunction]
pub fn climb_networks(
    settings: &str,
    judge: Option<&TruthTable>,
    setup: &str,
) -> PyResult<PyTrial> {
    let engine = Climb::new(Genetics::new(parse(settings)?)?, parse(settings)?)?;
    PyTrial::start(engine, judge.map(|judge| judge.0.clone()), setup)
}

#[pyfunction]
pub fn climb_machines(
    settings: &str,
    judge: Option<&MachineJudge>,
    setup: &str,
) -> PyResult<PyTrial> {
    let terrain = Machines::new(Space::new(parse(settings)?)?, parse(settings)?, judge.is_some())?;
    let engine = Climb::new(terrain, parse(settings)?)?;
    PyTrial::start(engine, judge.map(|judge| judge.0.clone()), setup)
}
