//! Evomata's core: interpreters, simulators, variation operators and searches.
//!
//! Only `bindings` knows Python.

pub mod ant;
#[cfg(feature = "python")]
mod bindings;
pub mod dot;
pub mod error;
pub mod exact;
pub mod examples;
pub mod machine;
pub mod network;
mod processor;
pub mod random;
pub mod search;
pub mod variation;
