//! The tasks that are scored in the core.

pub mod ant;
pub mod examples;
pub mod truth_table;
