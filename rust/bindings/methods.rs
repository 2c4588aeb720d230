//! Starting a trial of each method, and the crossing for selection in NumPy.

use std::any::Any;

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;
use serde::Deserialize;

use super::machine::MachineJudge;
use super::network::TruthTable;
use super::parse;
use super::trial::PyTrial;
use crate::error::{Invalid, Result, ensure};
use crate::network::genetics::Genetics;
use crate::network::gep::Gep;
use crate::search::Trial;
use crate::search::climb::Climb;
use crate::search::population::Population;
use crate::variation::freezing::Freezing;
use crate::variation::modular::Modular;
use crate::variation::nudge::Machines;
use crate::variation::{Space, Variation};

/// The most 32-bit random numbers in one trial's selection.
pub const MAX_DRAWS: usize = 1 << 26;

fn start_population(
    variation: impl Variation + 'static,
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
    let engine = Population::new(space, Box::new(variation), parents, starts_full, best_possible)?;
    PyTrial::start(engine, judge.map(|judge| judge.0.clone()), setup)
}

#[pyfunction]
pub fn modular_ep(settings: &str, judge: Option<&MachineJudge>, setup: &str) -> PyResult<PyTrial> {
    start_population(Modular::new(parse(settings)?)?, false, settings, judge, setup)
}

#[pyfunction]
pub fn freezing_ep(settings: &str, judge: Option<&MachineJudge>, setup: &str) -> PyResult<PyTrial> {
    start_population(parse::<Freezing>(settings)?.checked()?, true, settings, judge, setup)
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

fn with_population<T>(
    trial: &Py<PyTrial>,
    work: impl FnOnce(&mut Trial<Population>) -> Result<T>,
) -> Result<T> {
    let mut trial = trial.get().lock();
    let trial: &mut dyn Any = &mut **trial;
    work(trial.downcast_mut().ok_or_else(|| Invalid("this trial selects for itself".into()))?)
}

type Contests<'py> = (Vec<Py<PyTrial>>, Bound<'py, PyArray2<f64>>, Bound<'py, PyArray2<u64>>);

#[pyfunction]
pub fn contests(py: Python, trials: Vec<Py<PyTrial>>, rounds: usize) -> PyResult<Contests> {
    let (waiting, slots, scores, draws) = py.detach(|| gather(&trials, rounds))?;
    let waiting: Vec<_> = waiting.into_iter().map(|index| trials[index].clone_ref(py)).collect();
    let count = waiting.len();
    let scores = Array2::from_shape_vec((count, slots), scores).expect("a row for each trial");
    let draws = Array2::from_shape_vec((count, slots / 2 * rounds), draws).expect("likewise");
    Ok((waiting, scores.into_pyarray(py), draws.into_pyarray(py)))
}

#[pyfunction]
pub fn keep(trials: Vec<Py<PyTrial>>, survives: PyReadonlyArray2<bool>) -> PyResult<()> {
    let survives = survives.as_array();
    ensure!(survives.nrows() == trials.len(), "each trial needs its row");
    for (trial, row) in trials.iter().zip(survives.rows()) {
        with_population(trial, |trial| trial.engine.keep(&row.to_vec()))?;
    }
    Ok(())
}

/// The positions of the trials that await selection, their pools' size, their scores and draws.
type Gathered = (Vec<usize>, usize, Vec<f64>, Vec<u64>);

fn gather(trials: &[Py<PyTrial>], rounds: usize) -> Result<Gathered> {
    let (mut waiting, mut slots, mut scores, mut draws) = Gathered::default();
    for (index, trial) in trials.iter().enumerate() {
        with_population(trial, |trial| {
            if !trial.engine.awaits_selection() {
                return Ok(());
            }
            let own = trial.engine.scores();
            ensure!(waiting.is_empty() || own.len() == slots, "the pools differ in size");
            slots = own.len();
            ensure!(slots.saturating_mul(rounds) <= MAX_DRAWS, "too many draws for selection");
            scores.reserve((trials.len() - index) * slots);
            scores.extend(own);
            let mut rng = Population::selection_rng(trial.key.child(trial.progress.generations));
            draws.reserve((trials.len() - index) * slots / 2 * rounds);
            draws.extend((0..slots / 2 * rounds).map(|_| rng.bits()));
            waiting.push(index);
            Ok(())
        })?;
    }
    Ok((waiting, slots, scores, draws))
}
