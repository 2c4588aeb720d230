//! Running machines step by step: one alone, or a population together.

use std::sync::{Mutex, PoisonError};

use numpy::ndarray::Array2;
use numpy::{IntoPyArray, PyArray2, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyTuple};

use super::error::InputError;
use super::machine::{PyMachine, borrow_all};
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

impl Runner {
    fn number_of(&self, symbol: &Bound<PyAny>) -> PyResult<usize> {
        let inputs = self.inputs.bind(symbol.py());
        let input = inputs.get_item(symbol).ok().flatten().and_then(|index| index.extract().ok());
        let Some(input) = input.filter(|&input| input < self.machine.get().0.inputs()) else {
            let known = inputs.keys();
            let more = if known.len() > 20 { " and more" } else { "" };
            let (symbol, known) = (symbol.repr()?, known.get_slice(0, 20));
            let message =
                format!("{symbol} is not an input of this machine, which reads {known}{more}");
            return Err(InputError::new_err(message));
        };
        Ok(input)
    }

    #[inline]
    fn answer<'py>(&mut self, py: Python<'py>, input: usize) -> PyResult<Bound<'py, PyAny>> {
        self.outputs.bind(py).get_item(self.machine.get().0.step(&mut self.cursor, input).into())
    }
}

#[pymethods]
impl Runner {
    #[new]
    fn new(machine: Py<PyMachine>, inputs: Py<PyDict>, outputs: Py<PyTuple>) -> Self {
        Runner { cursor: machine.get().0.start(), machine, inputs, outputs }
    }

    /// Reads one input symbol and returns the output symbol.
    fn step<'py>(&mut self, symbol: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        let input = self.number_of(symbol)?;
        self.answer(symbol.py(), input)
    }

    /// Reads the symbols in turn and returns the outputs.
    fn run<'py>(&mut self, symbols: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyList>> {
        // The same few objects come again and again, so they are remembered by their address.
        let mut seen: [Option<(Bound<PyAny>, usize)>; 128] = [const { None }; 128];
        let mut outputs = Vec::new();
        for symbol in symbols.try_iter()? {
            let symbol = symbol?;
            let slot = &mut seen[symbol.as_ptr().addr() / 16 % 128];
            let input = match slot {
                Some((known, input)) if known.is(&symbol) => *input,
                _ => {
                    let input = self.number_of(&symbol)?;
                    slot.insert((symbol, input)).1
                }
            };
            outputs.push(self.answer(symbols.py(), input)?);
        }
        PyList::new(symbols.py(), outputs)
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
    fn new(machines: Vec<Bound<PyMachine>>, episodes: usize) -> PyResult<Self> {
        Ok(PyEpisodes(Mutex::new(Episodes::new(&borrow_all(&machines), episodes)?)))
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
