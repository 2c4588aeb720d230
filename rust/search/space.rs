//! The contract of a space.

use crate::error::Result;

/// The chance of one more change in a small random mutation. It was chosen by climbs on the John
/// Muir and Santa Fe trails.
pub const ANOTHER_CHANGE: f64 = 0.3;

/// The candidates among which a method searches.
///
/// Each space makes and mutates its candidates in its own ways, and these rely on what `admit`
/// checks. So every candidate from outside, whether from a checkpoint, a start or the caller,
/// passes through `admit` first.
pub trait Space<C>: Send + Sync {
    /// Refuses a candidate that this space could not have made.
    fn admit(&self, candidate: &C) -> Result<()>;
}
