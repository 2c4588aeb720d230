//! Neighbourhoods, and climbs in them.

use std::sync::Arc;

use pyo3::prelude::*;

use super::evaluator::{AnyCandidate, Kind};
use super::machine::{PyMachine, borrow_all};
use super::spaces::{PyAlphabets, PyNetworkSpace};
use super::trial::{PyTrial, Setup};
use crate::error::Result;
use crate::methods::climb::machines::Machines;
use crate::methods::climb::{self, Climb, Settings};
use crate::random::Key;
use crate::search::{Evaluator, Scorer};

type Begin = dyn Fn(Settings, &Setup) -> Result<PyTrial> + Send + Sync;

/// A [`climb::Neighbourhood`] without its type parameter.
#[pyclass(frozen, module = "evomata._core")]
pub struct Neighbourhood(Box<Begin>);

impl Neighbourhood {
    /// One whose candidates any evaluator of their kind can score.
    pub fn new(neighbourhood: impl climb::Neighbourhood<Candidate: Kind>) -> Self {
        let neighbourhood = Arc::new(neighbourhood);
        Neighbourhood(Box::new(move |settings, setup| {
            setup.begin(Climb::new(neighbourhood.clone(), settings)?, setup.scorer()?)
        }))
    }

    /// One that has a kind of candidate to itself, and so does its own scoring.
    pub fn self_scoring<N>(neighbourhood: N) -> Self
    where
        N: climb::Neighbourhood<Candidate: Into<AnyCandidate>> + Evaluator<N::Candidate>,
    {
        let neighbourhood = Arc::new(neighbourhood);
        Neighbourhood(Box::new(move |settings, setup| {
            let scorer = Scorer::Core(neighbourhood.clone());
            setup.begin(Climb::new(neighbourhood.clone(), settings)?, scorer)
        }))
    }
}

#[pyfunction]
pub fn machine_neighbourhood(
    alphabets: &PyAlphabets,
    states: usize,
    starts: Vec<Bound<PyMachine>>,
    key: u64,
) -> PyResult<Neighbourhood> {
    Ok(Neighbourhood::new(Machines::new(alphabets.0, states, &borrow_all(&starts), Key(key), ())?))
}

#[pyfunction]
pub fn network_neighbourhood(space: &PyNetworkSpace) -> Neighbourhood {
    Neighbourhood::new(space.0.clone())
}

#[pyfunction(name = "climb")]
pub fn begin_climb(
    setup: &Setup,
    neighbourhood: &Neighbourhood,
    least_chains: usize,
    patience: Option<u64>,
) -> PyResult<PyTrial> {
    Ok(neighbourhood.0(Settings { least_chains, patience }, setup)?)
}
