//! Running a machine over symbols that lie in memory as records of a fixed width, as the
//! integers and strings of a NumPy array do.

use super::Machine;
use super::jumps::Jumps;
use crate::error::{Result, ensure};
use crate::random::Key;

/// Outputs are kept as numbers for this many steps, and then spelled out.
const BLOCK: usize = 2_048;

/// Records that lie one after the other.
#[derive(Clone, Copy)]
pub struct Records<'a> {
    pub bytes: &'a [u8],
    pub width: usize,
}

/// Calls `$work` with the width as a constant where it is a usual one, so that comparing and
/// copying a record become a few instructions.
macro_rules! with_width {
    ($width:expr, |$known:ident| $work:expr) => {
        with_width!($width, |$known| $work, 1, 2, 4, 8, 12, 16, 20, 24)
    };
    ($width:expr, |$known:ident| $work:expr, $($usual:literal),+) => {
        match $width {
            $($usual => { let $known = $usual; $work })+
            $known => $work,
        }
    };
}

/// Finds a record's input number by open addressing.
struct Lookup<'a> {
    keys: &'a [u8],
    multiplier: u64,
    /// The position of a key and its input number.
    slots: Vec<Option<(u32, u16)>>,
}

impl<'a> Lookup<'a> {
    const BITS: u32 = 14;

    /// Tries a few multipliers for one without collisions, which would cost mispredictions.
    fn new(keys: Records<'a>, numbers: &[u16]) -> Self {
        let mut lookup = Lookup { keys: keys.bytes, multiplier: 0, slots: Vec::new() };
        for attempt in 0..16 {
            lookup.multiplier = Key(0).child(attempt).0 | 1;
            lookup.slots = vec![None; 1 << Self::BITS];
            let mut collided = false;
            for (index, (key, &number)) in keys.bytes.chunks(keys.width).zip(numbers).enumerate() {
                let mut slot = lookup.home(key);
                while lookup.slots[slot].is_some() {
                    (slot, collided) = ((slot + 1) % (1 << Self::BITS), true);
                }
                lookup.slots[slot] = Some(((index * keys.width) as u32, number));
            }
            if !collided {
                break;
            }
        }
        lookup
    }

    #[inline(always)]
    fn home(&self, record: &[u8]) -> usize {
        let hash = record.chunks(8).fold(0_u64, |hash, chunk| {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            (hash.rotate_left(23) ^ u64::from_le_bytes(word)).wrapping_mul(self.multiplier)
        });
        (hash >> (64 - Self::BITS)) as usize
    }

    #[inline(always)]
    fn find(&self, record: &[u8]) -> Option<usize> {
        let mut slot = self.home(record);
        loop {
            let (key, number) = self.slots[slot]?;
            if &self.keys[key as usize..][..record.len()] == record {
                return Some(number.into());
            }
            slot = (slot + 1) % (1 << Self::BITS);
        }
    }
}

/// Writes the output for each symbol into `target`, as its record in `outputs`.
///
/// `keys` are the inputs as they would appear among the symbols, and `numbers` their numbers.
/// Returns the position of the first symbol that is no input, if there is one.
pub fn run(
    machine: &Machine,
    symbols: &[u8],
    keys: Records,
    numbers: &[u16],
    outputs: Records,
    target: &mut [u8],
) -> Result<Option<usize>> {
    let jumps = Jumps::new(machine);
    let fits = keys.width > 0
        && outputs.width > 0
        && keys.bytes.len() <= u32::MAX as usize
        && keys.bytes.len() == numbers.len().saturating_mul(keys.width)
        && numbers.len() <= machine.inputs
        && numbers.iter().all(|&number| usize::from(number) < machine.inputs)
        && machine
            .links
            .iter()
            .all(|link| usize::from(link.output) < outputs.bytes.len() / outputs.width)
        && (symbols.len() / keys.width).checked_mul(outputs.width) == Some(target.len());
    ensure!(fits, "the records do not fit the machine");
    let lookup = Lookup::new(keys, numbers);
    let (mut position, mut said) = (jumps.start, [0; BLOCK]);
    let blocks = symbols.chunks(BLOCK * keys.width).zip(target.chunks_mut(BLOCK * outputs.width));
    for (block, (symbols, target)) in blocks.enumerate() {
        macro_rules! read {
            ($modular:literal) => {
                with_width!(keys.width, |width| {
                    for (index, (symbol, said)) in
                        symbols.chunks_exact(width).zip(&mut said).enumerate()
                    {
                        let Some(input) = lookup.find(symbol) else {
                            return Ok(Some(block * BLOCK + index));
                        };
                        *said = jumps.step::<$modular>(&mut position, input);
                    }
                })
            };
        }
        if jumps.modular {
            read!(true)
        } else {
            read!(false)
        }
        with_width!(outputs.width, |width| {
            for (record, &output) in target.chunks_exact_mut(width).zip(&said) {
                record.copy_from_slice(&outputs.bytes[usize::from(output) * width..][..width]);
            }
        });
    }
    Ok(None)
}
