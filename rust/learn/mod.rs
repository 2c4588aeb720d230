//! Learning a machine from examples.

pub mod guess;
pub mod guide;
pub mod learner;
mod likelihood;
pub mod merging;
