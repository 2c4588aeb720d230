//! All that changes in a step, packed in one word, so that a step is two additions to it.
//!
//! ```text
//! 63..62   61..40              39..32  31..19            18  17..5          4..0
//! heading  square, at the top  meals   sub-module's row  0   main's state   shift
//! ```
//!
//! The heading is on top, so that turning wraps by overflow. Main's state stays in its field while
//! a sub-module is in control, and the sub-module's row is 0 while main is. Shifting the lower half
//! by its own `shift` therefore leaves twice the row of whichever module is in control.

use crate::machine::link::Words;
use crate::machine::space::MAX_SEARCHED_STATES;

pub const HEADING_SHIFT: u32 = 62;
pub const MEALS_SHIFT: u32 = 32;
const SUB_SHIFT: u32 = 19;
const MAIN_SHIFT: u32 = 5;
const _: () = assert!(MAX_SEARCHED_STATES <= 1 << (u32::BITS - SUB_SHIFT));

pub const MEALS: u64 = 0xff << MEALS_SHIFT;
/// Main is in control. Its state is added to this.
pub const IN_MAIN: u32 = MAIN_SHIFT - 1;

#[inline(always)]
pub fn main_state<W: Words>(state: W) -> W {
    state << MAIN_SHIFT
}

/// A sub-module is in control, at this row of the machine's table.
#[inline(always)]
pub fn in_sub_module<W: Words>(row: W) -> W {
    row << SUB_SHIFT | (SUB_SHIFT - 1)
}

/// The position in the machine's table of the current state's first link.
#[inline(always)]
pub fn first_link(situation: u64) -> u32 {
    (situation as u32).wrapping_shr(situation as u32)
}

#[inline(always)]
pub fn meals(situation: u64) -> u32 {
    ((situation & MEALS) >> MEALS_SHIFT) as u32
}
