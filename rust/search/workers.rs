//! The threads of one trial.

use std::sync::{Mutex, PoisonError};

use crate::error::{Invalid, Result, ensure};

pub const MAX_THREADS: usize = 1_024;

/// The caller and its helpers. It owns their pool, as Rayon's global one hangs after a `fork`.
pub struct Workers(Option<rayon::ThreadPool>);

impl Workers {
    pub fn new(threads: usize) -> Result<Self> {
        ensure!((1..=MAX_THREADS).contains(&threads), "threads must be 1 to {MAX_THREADS}");
        let pool =
            (threads > 1).then(|| rayon::ThreadPoolBuilder::new().num_threads(threads - 1).build());
        pool.transpose().map(Workers).map_err(|error| Invalid(format!("no threads: {error}")))
    }

    pub fn count(&self) -> usize {
        1 + self.0.as_ref().map_or(0, rayon::ThreadPool::current_num_threads)
    }

    /// Calls `work` on consecutive chunks of `items`, with the position at which each begins.
    ///
    /// Chunks are equal shares for the threads, as far as `sizes` allows.
    pub fn share<T: Send>(
        &self,
        items: &mut [T],
        sizes: std::ops::RangeInclusive<usize>,
        work: impl Fn(usize, &mut [T]) + Sync,
    ) {
        let size = items.len().div_ceil(self.count()).clamp(*sizes.start(), *sizes.end());
        let helpers = (items.len().div_ceil(size)).min(self.count()).saturating_sub(1);
        let chunks = Mutex::new(items.chunks_mut(size).enumerate());
        let next = || chunks.lock().unwrap_or_else(PoisonError::into_inner).next();
        let take_part =
            || std::iter::from_fn(next).for_each(|(index, chunk)| work(index * size, chunk));
        match &self.0 {
            // The caller begins at once, as a helper may take long to wake.
            Some(pool) if helpers > 0 => pool.in_place_scope(|scope| {
                (0..helpers).for_each(|_| scope.spawn(|_| take_part()));
                take_part();
            }),
            _ => take_part(),
        }
    }
}
