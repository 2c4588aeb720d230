//! The core's refusals, as Python sees them.

use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::error::Invalid;

pyo3::create_exception!(
    evomata,
    InputError,
    PyValueError,
    "A setting, file or value that Evomata cannot use. The message says why."
);

impl From<Invalid> for PyErr {
    fn from(Invalid(message): Invalid) -> PyErr {
        InputError::new_err(message)
    }
}
