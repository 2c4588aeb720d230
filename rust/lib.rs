//! Evomata's core: interpreters, simulators, variation operators and searches.
//!
//! Only `bindings` knows Python.

#[cfg(feature = "python")]
mod bindings;
pub mod error;
pub mod learn;
pub mod machine;
pub mod methods;
pub mod network;
mod processor;
pub mod random;
pub mod search;
pub mod tasks;
