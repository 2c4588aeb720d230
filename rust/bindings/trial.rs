//! One Python class for the trials of every method.

use std::any::Any;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use serde::Deserialize;

use super::machine::PyMachine;
use super::network::PyNetwork;
use super::parse;
use crate::error::{Invalid, Result};
use crate::learn::hypothesis::Hypothesis;
use crate::machine::Machine;
use crate::network::Network;
use crate::random::Key;
use crate::search::{Evaluator, Limits, Method, Progress, Stop, Trial, Workers};

#[derive(IntoPyObject)]
pub enum AnyCandidate {
    Machine(PyMachine),
    Network(PyNetwork),
}

impl From<Network> for AnyCandidate {
    fn from(network: Network) -> Self {
        AnyCandidate::Network(PyNetwork(network))
    }
}

impl From<Machine> for AnyCandidate {
    fn from(machine: Machine) -> Self {
        AnyCandidate::Machine(PyMachine(machine))
    }
}

impl From<Hypothesis> for AnyCandidate {
    fn from(hypothesis: Hypothesis) -> Self {
        Machine::from(hypothesis).into()
    }
}

/// [`Trial`] without its type parameter.
pub trait AnyTrial: Any + Send {
    fn advance(&mut self, slice: Duration) -> Result<()>;
    fn ask(&mut self) -> Result<Vec<AnyCandidate>>;
    fn tell(&mut self, scores: &[f64]) -> Result<()>;
    fn stop(&self) -> Option<Stop>;
    fn progress(&self) -> &Progress;
    fn best(&self) -> Option<(AnyCandidate, f64)>;
    fn snapshot(&mut self) -> Vec<u8>;
    fn restore(&mut self, snapshot: &[u8]) -> Result<()>;
}

impl<E: Method<Candidate: Into<AnyCandidate>>> AnyTrial for Trial<E> {
    fn advance(&mut self, slice: Duration) -> Result<()> {
        self.advance(slice)
    }

    fn ask(&mut self) -> Result<Vec<AnyCandidate>> {
        Ok(self.ask()?.into_iter().map(Into::into).collect())
    }

    fn tell(&mut self, scores: &[f64]) -> Result<()> {
        self.tell(scores)
    }

    fn stop(&self) -> Option<Stop> {
        self.stop()
    }

    fn progress(&self) -> &Progress {
        &self.progress
    }

    fn best(&self) -> Option<(AnyCandidate, f64)> {
        self.best.as_ref().map(|best| (best.candidate.clone().into(), best.score))
    }

    fn snapshot(&mut self) -> Vec<u8> {
        self.snapshot()
    }

    fn restore(&mut self, snapshot: &[u8]) -> Result<()> {
        self.restore(snapshot)
    }
}

#[derive(Deserialize)]
struct Setup {
    key: Key,
    #[serde(flatten)]
    limits: Limits,
    noisy: bool,
    threads: usize,
}

#[pyclass(frozen, name = "Trial", module = "evomata._core")]
pub struct PyTrial(Mutex<Box<dyn AnyTrial>>);

impl PyTrial {
    pub fn start<E: Method<Candidate: Into<AnyCandidate>>>(
        method: E,
        evaluator: Option<Arc<dyn Evaluator<E::Candidate>>>,
        setup: &str,
    ) -> PyResult<Self> {
        let Setup { key, limits, noisy, threads } = parse(setup)?;
        let trial = Trial::new(method, evaluator, key, limits, noisy, Workers::new(threads)?)?;
        Ok(PyTrial(Mutex::new(Box::new(trial))))
    }

    /// No holder of this lock calls Python, so waiting for it while attached cannot deadlock.
    pub fn lock(&self) -> MutexGuard<'_, Box<dyn AnyTrial>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[pymethods]
impl PyTrial {
    fn ask(&self, py: Python) -> PyResult<Vec<AnyCandidate>> {
        Ok(py.detach(|| self.lock().ask())?)
    }

    fn tell(&self, scores: PyReadonlyArray1<f64>) -> PyResult<()> {
        let scores = scores.as_array().to_vec();
        Ok(self.lock().tell(&scores)?)
    }

    #[getter]
    fn stop(&self) -> Option<&'static str> {
        self.lock().stop().map(|stop| match stop {
            Stop::Goal => "goal",
            Stop::Generations => "generations",
            Stop::Evaluations => "evaluations",
        })
    }

    #[getter]
    fn counts(&self) -> (u64, u64, u64) {
        let Progress { generations, evaluations, simulated, .. } = *self.lock().progress();
        (generations, evaluations, simulated)
    }

    #[getter]
    fn best(&self) -> Option<(AnyCandidate, f64)> {
        self.lock().best()
    }

    #[getter]
    fn history(&self) -> Vec<(u64, u64, f64, usize, usize)> {
        let trial = self.lock();
        let rows = trial.progress().history.iter();
        rows.map(|row| (row.generation, row.evaluations, row.score, row.size[0], row.size[1]))
            .collect()
    }

    fn snapshot(&self, py: Python) -> Vec<u8> {
        py.detach(|| self.lock().snapshot())
    }

    fn restore(&self, snapshot: &[u8]) -> PyResult<()> {
        Ok(self.lock().restore(snapshot)?)
    }
}

#[pyfunction]
pub fn advance(py: Python, trials: Vec<Py<PyTrial>>, seconds: f64) -> PyResult<()> {
    let slice = Duration::try_from_secs_f64(seconds).map_err(|error| Invalid(error.to_string()))?;
    Ok(py.detach(|| trials.iter().try_for_each(|trial| trial.get().lock().advance(slice)))?)
}
