//! Beginning a trial of each method but the climb.

use pyo3::prelude::*;

use super::machine::{PyMachine, borrow_all};
use super::spaces::{PyAlphabets, PyNetworkSpace, PyVariation};
use super::trial::{PyTrial, Setup};
use crate::methods::ep::{self, EvolutionaryProgramming};
use crate::methods::external::External;
use crate::methods::gep::{self, Gep};
use crate::network::space::Inputs;
use crate::random::Key;

#[pyfunction(name = "ep")]
pub fn begin_ep(
    setup: &Setup,
    variation: &PyVariation,
    parents: usize,
    fills_pool: bool,
    best_possible: Option<f64>,
    starts: Vec<Bound<PyMachine>>,
    key: u64,
) -> PyResult<PyTrial> {
    let starts = variation.0.space().adopt_all(&borrow_all(&starts), Key(key))?;
    let settings = ep::Settings { parents, fills_pool, best_possible, starts };
    Ok(setup
        .begin(EvolutionaryProgramming::new(variation.0.clone(), settings)?, setup.scorer()?)?)
}

#[pyfunction(name = "gep")]
#[expect(clippy::too_many_arguments, reason = "Python passes each setting by its name")]
pub fn begin_gep(
    setup: &Setup,
    space: &PyNetworkSpace,
    population: usize,
    best_possible: f64,
    mutation: f64,
    weight_mutation: f64,
    is_transposition: f64,
    ris_transposition: f64,
    weight_transposition: f64,
    gene_transposition: f64,
    gene_recombination: f64,
    intragenic_recombination: f64,
    one_point_recombination: f64,
    is_lengths: Vec<usize>,
    ris_lengths: Vec<usize>,
    weight_lengths: Vec<usize>,
) -> PyResult<PyTrial> {
    let settings = gep::Settings {
        population,
        best_possible,
        mutation,
        weight_mutation,
        is_transposition,
        ris_transposition,
        weight_transposition,
        gene_transposition,
        gene_recombination,
        intragenic_recombination,
        one_point_recombination,
        is_lengths,
        ris_lengths,
        weight_lengths,
    };
    Ok(setup.begin(Gep::new(space.0.clone(), settings)?, setup.scorer()?)?)
}

#[pyfunction]
pub fn external_machines(setup: &Setup, alphabets: &PyAlphabets) -> PyResult<PyTrial> {
    Ok(setup.begin(External::new(alphabets.0), setup.scorer()?)?)
}

#[pyfunction]
pub fn external_networks(setup: &Setup, inputs: usize) -> PyResult<PyTrial> {
    Ok(setup.begin(External::new(Inputs(inputs)), setup.scorer()?)?)
}
