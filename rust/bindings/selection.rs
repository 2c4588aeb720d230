//! The crossing for selection in NumPy.

use std::any::Any;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use super::trial::PyTrial;
use crate::error::{Invalid, Result, ensure};
use crate::methods::ep::EvolutionaryProgramming;
use crate::methods::ep::tournament::{draw_opponents, draw_tie_breakers, thresholds};
use crate::processor::dispatch_simd;
use crate::search::{Method, Trial};

/// The most contests in one trial's selection.
pub const MAX_CONTESTS: usize = 1 << 26;

/// The pools that await selection, one after the other.
#[derive(Default)]
struct Contests {
    /// Positions among the trials.
    waiting: Vec<usize>,
    thresholds: Vec<u32>,
    /// By round.
    opponents: Vec<u64>,
    tie_breakers: Vec<u64>,
}

type Array<'py, T> = Bound<'py, PyArray1<T>>;
type Crossing<'py> = (Vec<Py<PyTrial>>, Array<'py, u32>, Array<'py, u64>, Array<'py, u64>);

#[pyfunction]
pub fn contests(
    py: Python,
    trials: Vec<Py<PyTrial>>,
    rounds: usize,
    coin_ties: bool,
) -> PyResult<Crossing> {
    let Contests { waiting, thresholds, opponents, tie_breakers } =
        py.detach(|| gather(&trials, rounds, coin_ties))?;
    let waiting = waiting.into_iter().map(|index| trials[index].clone_ref(py)).collect();
    Ok((
        waiting,
        thresholds.into_pyarray(py),
        opponents.into_pyarray(py),
        tie_breakers.into_pyarray(py),
    ))
}

#[pyfunction]
pub fn keep(trials: Vec<Py<PyTrial>>, survives: PyReadonlyArray2<bool>) -> PyResult<()> {
    let survives = survives.as_array();
    ensure!(survives.nrows() == trials.len(), "each trial needs its row");
    for (trial, row) in trials.iter().zip(survives.rows()) {
        with_population(trial, |trial| trial.method.keep(&row.to_vec()))?;
    }
    Ok(())
}

fn with_population<T>(
    trial: &Py<PyTrial>,
    work: impl FnOnce(&mut Trial<EvolutionaryProgramming>) -> Result<T>,
) -> Result<T> {
    let mut trial = trial.get().lock();
    let trial: &mut dyn Any = &mut **trial;
    work(trial.downcast_mut().ok_or_else(|| Invalid("this trial selects for itself".into()))?)
}

fn gather(trials: &[Py<PyTrial>], rounds: usize, coin_ties: bool) -> Result<Contests> {
    let (mut contests, mut keys, mut slots) = (Contests::default(), Vec::new(), 0);
    for (index, trial) in trials.iter().enumerate() {
        with_population(trial, |trial| {
            if trial.method.awaits_selection() {
                let scores = trial.method.scores();
                ensure!(keys.is_empty() || scores.len() == slots, "the pools differ in size");
                slots = scores.len();
                ensure!(slots.saturating_mul(rounds) <= MAX_CONTESTS, "too many contests");
                contests.thresholds.extend(thresholds(scores, coin_ties));
                contests.waiting.push(index);
                keys.push(EvolutionaryProgramming::selection_key(
                    trial.key.child(trial.progress.generations),
                ));
            }
            Ok(())
        })?;
    }
    if !keys.is_empty() {
        contests.opponents.reserve(contests.thresholds.len() / 2 * rounds);
        contests.tie_breakers.reserve(contests.thresholds.len());
        dispatch_simd!(_ => {
            for round in 0..rounds {
                for &key in &keys {
                    draw_opponents(key, round, slots, &mut contests.opponents);
                }
            }
            for &key in &keys {
                draw_tie_breakers(key, slots, &mut contests.tie_breakers);
            }
        });
    }
    Ok(contests)
}
