//! Running machines step by step: one alone, or a population together.

use std::sync::{Mutex, PoisonError};

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyTuple};

use super::InputError;
use super::machine::PyMachine;
use crate::machine::Cursor;
use crate::machine::jumps::Episodes;

/// Runs a machine one symbol at a time.
#[pyclass(module = "evomata._core")]
pub struct Runner {
    machine: Py<PyMachine>,
    inputs: Py<PyDict>,
    outputs: Py<PyTuple>,
    cursor: Cursor,
}

#[pymethods]
impl Runner {
    #[new]
    fn new(machine: Py<PyMachine>, inputs: Py<PyDict>, outputs: Py<PyTuple>) -> Self {
        Runner { cursor: machine.get().0.start(), machine, inputs, outputs }
    }

    /// Reads one input symbol and returns the output symbol.
    fn step<'py>(&mut self, symbol: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let (py, machine) = (symbol.py(), &self.machine.get().0);
        let inputs = self.inputs.bind(py);
        let input = inputs.get_item(symbol).ok().flatten().and_then(|index| index.extract().ok());
        let Some(input) = input.filter(|&input| input < machine.inputs()) else {
            let known = inputs.keys();
            let more = if known.len() > 20 { " and more" } else { "" };
            let (symbol, known) = (symbol.repr()?, known.get_slice(0, 20));
            let message =
                format!("{symbol} is not an input of this machine, which reads {known}{more}");
            return Err(InputError::new_err(message));
        };
        self.outputs.bind(py).get_item(machine.step(&mut self.cursor, input).into())
    }

    /// Reads the symbols in turn and returns the outputs.
    fn run<'py>(&mut self, symbols: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        let outputs = PyList::empty(symbols.py());
        for symbol in symbols.try_iter()? {
            outputs.append(self.step(&symbol?)?)?;
        }
        Ok(outputs)
    }

    /// Goes back to the start state.
    fn reset(&mut self) {
        self.cursor = self.machine.get().0.start();
    }

    /// The module that reads the next input.
    #[getter]
    fn module(&self) -> u8 {
        self.cursor.module
    }

    /// The state, within its module, that reads the next input.
    #[getter]
    fn state(&self) -> u16 {
        self.cursor.state
    }
}

#[pyclass(frozen, name = "Episodes", module = "evomata._core")]
pub struct PyEpisodes(Mutex<Episodes>);

#[pymethods]
impl PyEpisodes {
    #[new]
    fn new(machines: Vec<Py<PyMachine>>, episodes: usize) -> PyResult<Self> {
        let machines: Vec<_> = machines.iter().map(|machine| &machine.get().0).collect();
        Ok(PyEpisodes(Mutex::new(Episodes::new(&machines, episodes)?)))
    }

    fn step<'py>(&self, inputs: PyReadonlyArray2<'py, i64>) -> PyResult<Bound<'py, PyArray2<i64>>> {
        let given = inputs.as_array();
        let mut symbols = Array2::zeros(given.dim());
        symbols.assign(&given);
        let in_order = symbols.as_slice_mut().expect("the layout is standard");
        self.0.lock().unwrap_or_else(PoisonError::into_inner).step(in_order)?;
        Ok(symbols.into_pyarray(inputs.py()))
    }

    fn reset(&self, chosen: PyReadonlyArray2<bool>) {
        self.0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .reset(chosen.as_array().iter().copied());
    }
}
