//! An order of work that a processor can foresee.
//!
//! Which operator comes next is random, so varying one offspring after another mispredicts a
//! branch for nearly every operator. A schedule instead takes all offspring that wait for the same
//! kind of work together. Each offspring has its own stream, so the order changes no result.

const KINDS: usize = u64::BITS as usize;
const END: u32 = u32::MAX;

/// Does each item's pieces of work in turn.
///
/// `plan` chooses an item's next piece and gives its kind, if any is left; `work` then does it.
#[inline(always)]
pub fn work_through<T>(
    items: &mut [T],
    mut plan: impl FnMut(&mut T) -> Kind,
    mut work: impl FnMut(&mut T),
) {
    let mut schedule = Schedule { heads: [END; KINDS], behind: vec![END; items.len()], pending: 0 };
    for (number, item) in (0..).zip(&mut *items) {
        schedule.push(number, plan(item));
    }
    let mut kind = DONE.0;
    while let Some(next) = schedule.pending_after(kind) {
        kind = next;
        let mut number = schedule.take(kind);
        while number != END {
            let (item, behind) = (&mut items[number as usize], schedule.behind[number as usize]);
            work(item);
            schedule.push(number, plan(item));
            number = behind;
        }
    }
}

/// Pieces of one kind should take the same branches. Any grouping gives the same result.
#[derive(Clone, Copy)]
pub struct Kind(usize);

const DONE: Kind = Kind(KINDS - 1);

impl Kind {
    /// The kind of this number if there is more to do.
    #[inline(always)]
    pub fn when(more: bool, number: usize) -> Kind {
        std::hint::select_unpredictable(more, Kind(number % (KINDS / 2)), DONE)
    }
}

/// A linked list of items for each kind.
struct Schedule {
    heads: [u32; KINDS],
    behind: Vec<u32>,
    /// The kinds whose lists are not empty.
    pending: u64,
}

impl Schedule {
    #[inline(always)]
    fn push(&mut self, item: u32, Kind(kind): Kind) {
        self.behind[item as usize] = std::mem::replace(&mut self.heads[kind], item);
        self.pending |= 1 << kind;
    }

    /// Going round the kinds lets the other lists grow long before their turn.
    #[inline(always)]
    fn pending_after(&self, kind: usize) -> Option<usize> {
        let ahead = (self.pending & !(1 << DONE.0)).rotate_right(kind as u32 + 1);
        (ahead != 0).then(|| (kind + 1 + ahead.trailing_zeros() as usize) % KINDS)
    }

    #[inline(always)]
    fn take(&mut self, kind: usize) -> u32 {
        self.pending &= !(1 << kind);
        std::mem::replace(&mut self.heads[kind], END)
    }
}
