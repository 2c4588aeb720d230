//! The threads of one trial.

use rayon::prelude::*;

use crate::error::{Invalid, Result, ensure};

pub const MAX_THREADS: usize = 1_024;

/// Owns its pool, because Rayon's global one hangs in the child of a `fork`.
pub struct Workers(Option<rayon::ThreadPool>);

impl Workers {
    pub fn new(threads: usize) -> Result<Self> {
        ensure!((1..=MAX_THREADS).contains(&threads), "threads must be 1 to {MAX_THREADS}");
        let pool =
            (threads > 1).then(|| rayon::ThreadPoolBuilder::new().num_threads(threads).build());
        pool.transpose().map(Workers).map_err(|error| Invalid(format!("no threads: {error}")))
    }

    pub fn count(&self) -> usize {
        self.0.as_ref().map_or(1, rayon::ThreadPool::current_num_threads)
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
        let work = |(index, chunk): (usize, &mut [T])| work(index * size, chunk);
        match &self.0 {
            Some(pool) if items.len() > size => {
                pool.install(|| items.par_chunks_mut(size).enumerate().for_each(work));
            }
            _ => items.chunks_mut(size).enumerate().for_each(work),
        }
    }
}
