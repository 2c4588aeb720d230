//! Learning a machine from examples, by the minimum description length principle.
//!
//! [`merging`] finds an exact fit where the labels are clean. [`learner`] is the neighbourhood in
//! which a climb looks for one where they are not.

mod description_length;
mod estimator;
pub mod hypothesis;
pub mod learner;
pub mod merging;
pub mod training;
