//! What selection in Python takes from the pools of evolutionary programming, and gives back.

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray1, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;

use super::trial::PyTrial;
use crate::error::ensure;
use crate::methods::ep::EvolutionaryProgramming;
use crate::methods::ep::tournament::{draw_opponents, draw_tie_breakers, thresholds};
use crate::processor::dispatch_simd;
use crate::random::Key;
use crate::search::{Method, Trial};

/// The most contests in one pool's selection.
pub const MAX_CONTESTS: usize = 1 << 26;

type Pool = Trial<EvolutionaryProgramming>;
type Array<'py, T> = Bound<'py, PyArray1<T>>;
/// The trials that await selection, and their scores and keys.
type Waiting<'py> = (Vec<Bound<'py, PyTrial>>, Bound<'py, PyArray2<f64>>, Vec<u64>);
/// Thresholds, draws and tie-breakers.
type Contests<'py> = (Array<'py, u32>, Array<'py, u64>, Array<'py, u64>);

#[pyfunction]
pub fn pools<'py>(py: Python<'py>, trials: Vec<Bound<'py, PyTrial>>) -> PyResult<Waiting<'py>> {
    let (mut waiting, mut scores, mut keys, mut slots) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for trial in trials {
        let take = |pool: &mut Pool| {
            pool.method.awaits_caller().then(|| {
                scores.extend(pool.method.scores());
                slots = pool.method.scores().len();
                pool.selection_key().0
            })
        };
        if let Some(key) = trial.get().with(take)? {
            keys.push(key);
            waiting.push(trial);
            ensure!(scores.len() == keys.len() * slots, "the pools differ in size");
        }
    }
    let scores = Array2::from_shape_vec((keys.len(), slots), scores).expect("the count is right");
    Ok((waiting, scores.into_pyarray(py), keys))
}

#[pyfunction]
pub fn contests<'py>(
    scores: PyReadonlyArray2<'py, f64>,
    keys: Vec<u64>,
    rounds: usize,
    coin_ties: bool,
) -> PyResult<Contests<'py>> {
    let (py, (pools, slots)) = (scores.py(), scores.as_array().dim());
    ensure!(pools == keys.len() && slots > 0, "each pool needs its scores and its key");
    let fits = rounds > 0 && slots.saturating_mul(rounds) <= MAX_CONTESTS;
    ensure!(fits, "a selection has 1 to {MAX_CONTESTS} contests");
    let scores = scores.as_slice()?;
    let mut all_thresholds = Vec::with_capacity(scores.len());
    let mut opponents = Vec::with_capacity(pools * slots.div_ceil(2) * rounds);
    let mut tie_breakers = Vec::with_capacity(scores.len());
    py.detach(|| {
        for pool in scores.chunks(slots) {
            all_thresholds.extend(thresholds(pool.iter().copied(), coin_ties));
        }
        dispatch_simd!(_ => {
            for round in 0..rounds {
                for &key in &keys {
                    draw_opponents(Key(key), round, slots, &mut opponents);
                }
            }
            for &key in &keys {
                draw_tie_breakers(Key(key), slots, &mut tie_breakers);
            }
        });
    });
    Ok((all_thresholds.into_pyarray(py), opponents.into_pyarray(py), tie_breakers.into_pyarray(py)))
}

#[pyfunction]
pub fn keep(trials: Vec<Bound<PyTrial>>, survives: PyReadonlyArray2<bool>) -> PyResult<()> {
    let survives = survives.as_array();
    ensure!(survives.nrows() == trials.len(), "each trial needs its row");
    for (trial, row) in trials.iter().zip(survives.rows()) {
        trial.get().with(|pool: &mut Pool| pool.method.keep(&row.to_vec()))??;
    }
    Ok(())
}

#[pyfunction]
pub fn keep_each(trial: &PyTrial, slots: Vec<usize>) -> PyResult<()> {
    Ok(trial.with(|pool: &mut Pool| pool.method.keep_each(&slots))??)
}

#[pyfunction]
pub fn holds_parent<'py>(py: Python<'py>, trial: &PyTrial) -> PyResult<Array<'py, bool>> {
    Ok(trial.with(|pool: &mut Pool| pool.method.holds_parent().to_vec())?.into_pyarray(py))
}
