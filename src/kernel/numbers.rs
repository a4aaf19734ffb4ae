//! Reads the numbers of many cells, with the cheapest kernel that suits them.
//! A result is either correctly rounded or [`REJECTED`], which leaves the cell to the general reader.

use super::{Backend, Span, digits};

/// The payload of a cell that the kernel did not read: a NaN.
pub(crate) const REJECTED: u64 = u64::MAX;

#[derive(Default)]
pub(crate) struct NumberScratch {
    bare: Vec<[Span; 4]>,
    exponents: Vec<[u64; 4]>,
    /// What the latest cells were like. It changes no result, only the speed.
    look: Option<Look>,
    calls: u32,
    /// The positions of the cells that the last call rejected, rising.
    pub rejected: Vec<u32>,
}

impl NumberScratch {
    /// Writes the bits of each cell's `f64` to `out`, which is as long as `cells`.
    /// An integer that `f64` cannot hold exactly is rejected.
    pub fn read(&mut self, backend: Backend, text: &[u8], cells: &[Span], decimal: u8, out: &mut [u64]) {
        let Self { bare, exponents, rejected, .. } = self;
        let (groups, rest) = cells.as_chunks::<4>();
        let (whole, rest_out) = out.as_chunks_mut::<4>();
        let look @ Look { words, dressed } =
            self.look.filter(|_| !self.calls.is_multiple_of(32)).unwrap_or_else(|| Look::of(text, cells));
        if dressed {
            bare.resize(groups.len(), [Span::EMPTY; 4]);
            exponents.resize(groups.len(), [0; 4]);
            for ((bare, exponent), &cell) in
                bare.as_flattened_mut().iter_mut().zip(exponents.as_flattened_mut()).zip(cells)
            {
                (*bare, *exponent) = undress(text, cell);
            }
        }
        rejected.clear();
        macro_rules! run {
            ($words:literal, $dressed:literal, $cells:expr) => {
                dispatch!(backend, simd => digits::read::<_, $words, $dressed>(simd, text, ($cells, exponents), decimal, whole, rejected), {
                    whole.fill([REJECTED; 4]);
                    rejected.extend(0..4 * groups.len() as u32);
                })
            };
        }
        match (words, dressed) {
            (1, false) => run!(1, false, groups),
            (2, false) => run!(2, false, groups),
            (_, false) => run!(3, false, groups),
            (1 | 2, true) => run!(2, true, bare),
            (_, true) => run!(3, true, bare),
        }
        // A kernel stays for a while, as long as it reads nearly everything.
        (self.look, self.calls) = ((rejected.len() <= cells.len() / 32).then_some(look), self.calls.wrapping_add(1));
        rest_out.fill(REJECTED);
        rejected.extend((cells.len() - rest.len()) as u32..cells.len() as u32);
    }
}

#[derive(Clone, Copy)]
struct Look {
    /// How many words of eight bytes the numbers need.
    words: usize,
    /// Whether many have padding, a plus sign or an exponent.
    dressed: bool,
}

impl Look {
    fn of(text: &[u8], cells: &[Span]) -> Self {
        const PROBES: usize = 24;
        let (mut long, mut dressed) = (0, 0);
        // The golden ratio scatters the probes over the columns, whatever their number.
        let probes = (0..PROBES.min(cells.len() / 4) as u32).map(|probe| u64::from(probe.wrapping_mul(0x9E37_79B9)));
        for cell in probes.map(|fraction| cells[((fraction * cells.len() as u64) >> 32) as usize]) {
            let (bare, _) = undress(text, cell);
            if text.get(bare.end().wrapping_sub(1)).is_some_and(u8::is_ascii_digit) {
                long += usize::from((digits::longest(2) + 1..=digits::longest(3)).contains(&bare.len()));
                dressed += usize::from(bare != cell);
            }
        }
        let over_a_word = || cells.iter().map(|cell| u32::from(cell.len() as u32 > 8)).sum::<u32>() as usize;
        Self {
            words: if long >= 2 { 3 } else { 1 + usize::from(over_a_word() > cells.len() / 64) },
            dressed: dressed >= 3,
        }
    }
}

/// Takes spaces, a plus sign and a short exponent off a cell.
#[inline(always)]
fn undress(text: &[u8], cell: Span) -> (Span, u64) {
    const SPACES: u128 = u128::from_le_bytes([b' '; 16]);
    let (mut start, mut end) = (cell.start(), cell.end());
    let word = |at: usize| text.get(at..)?.first_chunk().copied().map(u128::from_le_bytes);
    let (Some(first), Some(last)) = (word(start), word(end.wrapping_sub(16))) else { return (cell, 0) };
    start = end.min(start + (first ^ SPACES).trailing_zeros() as usize / 8);
    end = start.max(end - (last ^ SPACES).leading_zeros() as usize / 8);
    let digits = &text[start..end];
    start += usize::from(matches!(digits, [b'+', b'0'..=b'9', ..]));
    let signed = |sign: u8, size: u8| if sign == b'-' { -(size as i8) } else { size as i8 };
    let (cut, exponent) = match *digits {
        [.., _, b'e' | b'E', sign @ (b'+' | b'-'), tens @ b'0'..=b'9', ones @ b'0'..=b'9'] => {
            (4, signed(sign, (tens - b'0') * 10 + (ones - b'0')))
        }
        [.., _, b'e' | b'E', sign @ (b'+' | b'-'), ones @ b'0'..=b'9'] => (3, signed(sign, ones - b'0')),
        [.., _, b'e' | b'E', ones @ b'0'..=b'9'] => (2, signed(b'+', ones - b'0')),
        _ => (0, 0),
    };
    (Span::new(start, end - cut), exponent as u64)
}
