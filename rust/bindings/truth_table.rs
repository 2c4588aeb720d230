//! The truth-table task.

use std::sync::Arc;

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use super::evaluator::{AnyEvaluator, PyEvaluator};
use crate::network::rows::Rows;
use crate::tasks::truth_table::TruthTable;

#[pyclass(frozen, extends = PyEvaluator, name = "TruthTable", module = "evomata._core")]
pub struct PyTruthTable;

#[pymethods]
impl PyTruthTable {
    #[new]
    fn new(
        inputs: usize,
        rows: PyReadonlyArray1<u16>,
        wanted: Vec<bool>,
    ) -> PyResult<PyClassInitializer<Self>> {
        let table = Arc::new(TruthTable::new(Rows::new(inputs, rows.as_slice()?)?, &wanted)?);
        Ok(PyClassInitializer::from(PyEvaluator(AnyEvaluator::Networks(table))).add_subclass(Self))
    }
}
