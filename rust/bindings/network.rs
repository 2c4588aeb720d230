//! Networks.

use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::network::rows::Rows;
use crate::network::{Layout, Network, Neuron};

/// Inputs, head length, largest arity, genes, and whether there are thresholds.
type LayoutParts = (usize, usize, usize, usize, bool);

#[pyclass(frozen, name = "Network", module = "evomata._core")]
pub struct PyNetwork(pub Network);

#[pymethods]
impl PyNetwork {
    #[new]
    fn new(layout: LayoutParts, symbols: Vec<u8>, values: Vec<i16>) -> PyResult<Self> {
        let (inputs, head, arity, genes, thresholds) = layout;
        Ok(PyNetwork(
            (Layout { inputs, head, arity, genes, thresholds }, symbols, values).try_into()?,
        ))
    }

    #[getter]
    fn parts(&self) -> (LayoutParts, &[u8], Vec<i16>) {
        let Layout { inputs, head, arity, genes, thresholds } = self.0.layout();
        ((inputs, head, arity, genes, thresholds), self.0.symbols(), self.0.values().to_vec())
    }

    fn circuits(&self) -> Vec<(Vec<Neuron>, usize)> {
        self.0.circuits()
    }

    fn predict<'py>(
        &self,
        rows: PyReadonlyArray1<'py, u16>,
    ) -> PyResult<Bound<'py, PyArray1<bool>>> {
        let (py, rows) = (rows.py(), rows.as_slice()?);
        let outputs = py.detach(|| Rows::new(self.0.layout().inputs, rows)?.predict(&self.0))?;
        Ok(outputs.into_pyarray(py))
    }
}
