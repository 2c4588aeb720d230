//! The examples task, and learning from it.

use std::sync::{Arc, OnceLock};

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use super::climb::Neighbourhood;
use super::evaluator::{AnyEvaluator, PyEvaluator};
use super::machine::PyMachine;
use crate::error::Invalid;
use crate::learn::learner::{Learner, Objective, Settings};
use crate::learn::training::Training;
use crate::tasks::examples::{Examples, Sequences};

#[pyclass(frozen, extends = PyEvaluator, name = "Examples", module = "evomata._core")]
pub struct PyExamples {
    examples: Arc<Examples>,
    /// Made on first use, as scoring does not need it.
    training: OnceLock<Arc<Training>>,
}

type Grades<'py> = (Bound<'py, PyArray1<bool>>, Bound<'py, PyArray1<u32>>);

impl PyExamples {
    fn training(&self) -> &Arc<Training> {
        self.training.get_or_init(|| Arc::new(Training::new(self.examples.clone())))
    }
}

#[pymethods]
impl PyExamples {
    #[new]
    fn new(
        inputs: usize,
        outputs: usize,
        symbols: PyReadonlyArray1<u16>,
        ends: PyReadonlyArray1<u32>,
        labels: PyReadonlyArray1<u16>,
        classes: bool,
    ) -> PyResult<PyClassInitializer<Self>> {
        let py = symbols.py();
        let (symbols, ends, labels) =
            (symbols.as_array().to_vec(), ends.as_array().to_vec(), labels.as_array().to_vec());
        let sequences = Sequences { inputs, outputs, symbols, ends, labels, classes };
        let examples = Arc::new(py.detach(|| Examples::new(sequences))?);
        Ok(PyClassInitializer::from(PyEvaluator(AnyEvaluator::Machines(examples.clone())))
            .add_subclass(PyExamples { examples, training: OnceLock::new() }))
    }

    fn grade<'py>(
        &self,
        py: Python<'py>,
        machine: &PyMachine,
        inputs: Vec<u16>,
        labels: Vec<Option<u16>>,
    ) -> PyResult<Grades<'py>> {
        let (right, links) = py.detach(|| self.examples.grade(&machine.0, &inputs, &labels))?;
        Ok((right.into_pyarray(py), links.into_pyarray(py)))
    }

    fn neighbourhood(
        &self,
        states: usize,
        objective: &str,
        starts: Vec<Vec<u16>>,
    ) -> PyResult<Neighbourhood> {
        let objective = match objective {
            "labels" => Objective::Labels,
            "likelihood" => Objective::Likelihood,
            "compression" => Objective::Compression,
            _ => return Err(Invalid("no such objective".into()).into()),
        };
        let settings = Settings { states, objective, starts };
        Ok(Neighbourhood::self_scoring(Learner::new(self.training().clone(), settings)?))
    }

    fn merge_states(&self, py: Python, max_states: usize, effort: f64) -> Option<(Vec<u16>, bool)> {
        py.detach(|| self.training().merge_states(max_states, effort))
            .map(|merged| (merged.next, merged.doubtful))
    }

    fn climbing_cost(&self, states: usize) -> u64 {
        self.training().climbing_cost(states)
    }

    #[getter]
    fn max_states(&self) -> usize {
        self.training().max_states()
    }
}
