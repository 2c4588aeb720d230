//! The examples task.

use std::sync::Arc;

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use super::machine::MachineEvaluator;
use super::parse;
use super::trial::PyTrial;
use crate::learn::learner::Learner;
use crate::methods::climb::Climb;
use crate::tasks::examples::{Examples, Sequences};

#[pyclass(frozen, extends = MachineEvaluator, name = "Examples", module = "evomata._core")]
pub struct PyExamples(Arc<Examples>);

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
        let (symbols, ends, labels) = (symbols.as_slice()?, ends.as_slice()?, labels.as_slice()?);
        let data = Sequences { inputs, outputs, symbols, ends, labels, classes };
        let examples = Arc::new(py.detach(|| Examples::new(data))?);
        Ok(PyClassInitializer::from(MachineEvaluator(examples.clone()))
            .add_subclass(PyExamples(examples)))
    }

    fn merge_states(&self, py: Python, max_states: usize, effort: f64) -> Option<(Vec<u16>, bool)> {
        py.detach(|| self.0.merge_states(max_states, effort))
            .map(|merged| (merged.next, merged.doubtful))
    }

    fn climbing_cost(&self, states: usize) -> u64 {
        self.0.climbing_cost(states)
    }

    #[getter]
    fn max_states(&self) -> usize {
        self.0.max_states()
    }
}

#[pyfunction]
pub fn climb_examples(settings: &str, evaluator: &PyExamples, setup: &str) -> PyResult<PyTrial> {
    let learner = Arc::new(Learner::new(evaluator.0.clone(), parse(settings)?)?);
    PyTrial::start(Climb::new(learner.clone(), parse(settings)?)?, Some(learner), setup)
}
