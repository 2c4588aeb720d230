//! Learning a machine from examples.

mod description_length;
pub mod estimator;
pub mod hypothesis;
pub mod learner;
pub mod merging;
