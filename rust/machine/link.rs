//! What a state does on one input, in one word, so that eight links fit a vector register.

use std::ops::{BitAnd, BitOr, Shl, Shr};

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure};

pub const NEXT: Field = Field { shift: 0, bits: 15 };
pub const CONTROL: Field = NEXT.then(4);
pub const OUTPUT: Field = CONTROL.then(10);
const FROZEN: Field = OUTPUT.then(1);
const STATE_FROZEN: Field = FROZEN.then(1);
pub const USED: Field = STATE_FROZEN.then(1);

/// Summed over a machine's modules.
pub const MAX_STATES: usize = 1 << NEXT.bits;
pub const MAX_MODULES: usize = 1 << CONTROL.bits;
/// In each alphabet.
pub const MAX_SYMBOLS: usize = 1 << OUTPUT.bits;

#[derive(Clone, Copy)]
pub struct Field {
    shift: u32,
    bits: u32,
}

impl Field {
    const fn then(self, bits: u32) -> Field {
        Field { shift: self.shift + self.bits, bits }
    }

    #[inline(always)]
    pub const fn mask(self) -> u32 {
        ((1 << self.bits) - 1) << self.shift
    }

    #[inline(always)]
    pub fn holding(self, value: u32) -> u32 {
        value << self.shift
    }

    /// The field's value in a link's word, or in each of a block's.
    #[inline(always)]
    pub fn of<W: Words>(self, words: W) -> W {
        (words & self.mask()) >> self.shift
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, Pod, Zeroable)]
#[repr(transparent)]
pub struct Link(u32);

impl Link {
    /// A link without marks. The values must be within the limits.
    #[inline(always)]
    pub fn new(output: u16, next: u16, control: u8) -> Link {
        Link::default().with_output(output).with_next(next).with_control(control)
    }

    pub fn checked(output: u16, next: u16, control: u16) -> Result<Link> {
        let fits = |value: u16, limit| usize::from(value) < limit;
        ensure!(
            fits(output, MAX_SYMBOLS) && fits(next, MAX_STATES) && fits(control, MAX_MODULES),
            "a link's output, next state or control is past the limit"
        );
        Ok(Link::new(output, next, control as u8))
    }

    #[inline(always)]
    pub fn output(self) -> u16 {
        OUTPUT.of(self.0) as u16
    }

    /// A state of the link's own module.
    #[inline(always)]
    pub fn next(self) -> u16 {
        NEXT.of(self.0) as u16
    }

    /// The module that reads the next input.
    #[inline(always)]
    pub fn control(self) -> u8 {
        CONTROL.of(self.0) as u8
    }

    #[inline(always)]
    pub fn frozen(self) -> bool {
        FROZEN.of(self.0) != 0
    }

    /// The mark of the state that the link leaves, kept on the state's first link.
    #[inline(always)]
    pub fn state_frozen(self) -> bool {
        STATE_FROZEN.of(self.0) != 0
    }

    /// Whether the task's last scoring went through this link.
    #[inline(always)]
    pub fn used(self) -> bool {
        USED.of(self.0) != 0
    }

    #[inline(always)]
    pub fn with_output(self, output: u16) -> Link {
        self.with(OUTPUT, output.into())
    }

    #[inline(always)]
    pub fn with_next(self, next: u16) -> Link {
        self.with(NEXT, next.into())
    }

    #[inline(always)]
    pub fn with_control(self, control: u8) -> Link {
        self.with(CONTROL, control.into())
    }

    #[inline(always)]
    pub fn with_frozen(self, frozen: bool) -> Link {
        self.with(FROZEN, frozen.into())
    }

    #[inline(always)]
    pub fn with_state_frozen(self, frozen: bool) -> Link {
        self.with(STATE_FROZEN, frozen.into())
    }

    #[inline(always)]
    pub fn with_used(self, used: bool) -> Link {
        self.with(USED, used.into())
    }

    #[inline(always)]
    pub fn unmarked(self) -> Link {
        Link::new(self.output(), self.next(), self.control())
    }

    #[inline(always)]
    fn with(self, field: Field, value: u32) -> Link {
        Link(self.0 & !field.mask() | field.holding(value))
    }
}

/// The links in a vector.
pub const BLOCK: usize = 8;

/// A `u32`, or a vector of them.
pub trait Words:
    BitAnd<u32, Output = Self>
    + BitOr<u32, Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
}

impl Words for u32 {}
impl<S: Simd> Words for u32x8<S> {}

/// The first block of these links.
#[inline(always)]
pub fn load<S: Simd>(simd: S, links: &[Link]) -> u32x8<S> {
    u32x8::from_slice(simd, cast_slice(&links[..BLOCK]))
}

#[inline(always)]
pub fn store<S: Simd>(block: u32x8<S>, links: &mut [Link]) {
    block.store_slice(cast_slice_mut(&mut links[..BLOCK]));
}
