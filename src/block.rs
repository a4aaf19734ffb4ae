//! A block of rows: what the tokenizer or a workbook makes, and what tables, layouts and schemas consume.

use std::ops::{Range, RangeInclusive};

use crate::{
    Error,
    kernel::{Cells, Span},
};

/// Set in the bounds of a cell whose text is in the arena.
const IN_ARENA: usize = 1 << 31;

pub(crate) const ANY_WIDTH: RangeInclusive<usize> = 0..=usize::MAX;

/// The cell that holds null. It is empty, as samples take it.
pub(crate) const NULL: Span = Span::new(u32::MAX as usize, u32::MAX as usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum RowKind {
    Data,
    /// A line with nothing on it. It has one empty cell.
    Blank,
    Comment,
    /// A row of data whose cells are all empty.
    Empty,
    /// The row of names, come again.
    Header,
    /// Counted in the summary, and of no further use.
    Passed(Tally),
    /// Its error is in the block's faults. It has the cells that were read before the fault.
    Fault,
}

/// The count of the summary that a row adds to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tally {
    Preamble,
    Header,
    Blank,
    Filtered,
}

/// What a workbook says of a cell. In delimited text every cell is text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(not(feature = "workbook"), allow(dead_code))]
pub(crate) enum CellKind {
    Text = 0,
    /// In its shortest form, with a decimal point.
    Number = 1,
    /// A date, a time of day or both, as ISO text.
    Date = 2,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Row {
    pub line: u64,
    /// The raw text, without its end.
    pub raw: Span,
    pub first_cell: u32,
    pub cell_count: u32,
    pub fault: u32,
    pub kind: RowKind,
}

/// Where the rows and cells of some text are.
#[derive(Clone, Debug, Default)]
pub(crate) struct Index {
    pub rows: Vec<Row>,
    pub cells: Cells,
    /// Cells that differ from their raw text, each behind a byte that gives its [`CellKind`].
    arena: String,
    faults: Vec<Error>,
}

impl Index {
    pub fn clear(&mut self) {
        self.rows.clear();
        self.cells.clear();
        self.arena.clear();
        self.faults.clear();
    }

    pub fn store(&mut self, kind: CellKind, text: &str) -> Span {
        self.store_as(kind, [text])
    }

    pub fn store_parts<'t>(&mut self, parts: impl IntoIterator<Item = &'t str>) -> Span {
        self.store_as(CellKind::Text, parts)
    }

    #[inline]
    fn store_as<'t>(&mut self, kind: CellKind, parts: impl IntoIterator<Item = &'t str>) -> Span {
        self.arena.push(char::from(kind as u8));
        let start = self.arena.len();
        self.arena.extend(parts);
        Span::new(start | IN_ARENA, self.arena.len() | IN_ARENA)
    }

    /// Ends a row whose cells are those from `first_cell` on.
    #[inline]
    pub fn push_row(&mut self, kind: RowKind, line: u64, raw: Span, first_cell: usize) {
        let (first_cell, cell_count) = (first_cell as u32, (self.cells.len() - first_cell) as u32);
        self.rows.push(Row { line, raw, first_cell, cell_count, fault: 0, kind });
    }

    pub fn fail_row(&mut self, position: usize, error: Error) {
        let row = &mut self.rows[position];
        (row.kind, row.fault) = (RowKind::Fault, self.faults.len() as u32);
        self.faults.push(error.at_line(row.line));
    }

    pub fn shift_lines(&mut self, positions: Range<usize>, lines: u64) {
        for row in &mut self.rows[positions] {
            row.line += lines;
            if row.kind == RowKind::Fault {
                self.faults[row.fault as usize].shift_line(lines);
            }
        }
    }

    pub fn arena_len(&self) -> usize {
        self.arena.len()
    }

    pub fn truncate_arena(&mut self, len: usize) {
        self.arena.truncate(len);
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Block<'b> {
    pub text: &'b str,
    index: &'b Index,
    rows: &'b [Row],
}

impl<'b> Block<'b> {
    #[inline]
    pub fn new(text: &'b str, index: &'b Index) -> Self {
        Self { text, index, rows: &index.rows }
    }

    #[inline]
    pub fn part(self, rows: Range<usize>) -> Self {
        Self { rows: &self.rows[rows], ..self }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline(always)]
    pub fn row(self, position: usize) -> RowRef<'b> {
        self.view(&self.rows[position])
    }

    #[inline(always)]
    pub fn rows(self) -> impl ExactSizeIterator<Item = RowRef<'b>> + DoubleEndedIterator + Clone {
        self.rows.iter().map(move |row| self.view(row))
    }

    /// The number of rows from the first on that are data of one of these widths, and whose first cells pass.
    #[inline(always)]
    pub fn count_data(&self, widths: RangeInclusive<usize>, passes: impl Fn(Option<&Span>) -> bool) -> usize {
        let (cells, least, spread) = (&self.index.cells[..], *widths.start(), widths.end() - widths.start());
        let is_other = |row: &Row| {
            row.kind != RowKind::Data
                || (row.cell_count as usize).wrapping_sub(least) > spread
                || !passes(cells.get(row.first_cell as usize))
        };
        self.rows.iter().position(is_other).unwrap_or(self.len())
    }

    /// Appends the text of all the rows' cells at once, and tells where they are then.
    pub fn copy_text(&self, kept: &mut String) -> Moved {
        let span =
            self.rows.first().zip(self.rows.last()).map_or(0..0, |(first, last)| first.raw.start()..last.raw.end());
        let mut moved = Moved(kept.len().wrapping_sub(span.start) as u32, 0);
        kept.push_str(&self.text[span.clone()]);
        // The arena of rows that are held may be far larger than this part of them.
        if self.index.arena.len() <= 2 * span.len() {
            moved.1 = kept.len().wrapping_sub(IN_ARENA) as u32;
            kept.push_str(&self.index.arena);
        }
        moved
    }

    /// The same rows but for those that are passed over. `kept` is only storage.
    pub fn without_passed<'k>(self, kept: &'k mut Vec<Row>) -> Block<'k>
    where
        'b: 'k,
    {
        kept.clear();
        kept.extend(self.rows.iter().filter(|row| !matches!(row.kind, RowKind::Passed(_))));
        Block { rows: kept, ..self }
    }

    /// Each row's number of cells, and the index's cells from its first on.
    #[inline(always)]
    pub fn onward_cells(self) -> impl ExactSizeIterator<Item = (usize, &'b [Span])> {
        let cells = &self.index.cells[..];
        self.rows.iter().map(move |row| (row.cell_count as usize, &cells[row.first_cell as usize..]))
    }

    /// For rows that all have this column.
    #[inline(always)]
    pub fn column(self, column: usize) -> impl ExactSizeIterator<Item = Span> {
        debug_assert!(self.rows().all(|row| column < row.len()));
        let cells = self.index.cells.get(column..).unwrap_or_default();
        self.rows.iter().map(move |row| cells[row.first_cell as usize])
    }

    /// Where the rows' cells are among those of the index.
    pub fn cell_range(&self) -> Range<usize> {
        let ends = self.rows.first().zip(self.rows.last());
        ends.map_or(0..0, |(first, last)| first.first_cell as usize..(last.first_cell + last.cell_count) as usize)
    }

    /// The `N` bytes of the text that start with a cell, if it is there and they are.
    #[inline(always)]
    pub fn window<const N: usize>(&self, cell: Span) -> Option<&'b [u8; N]> {
        cell.window(self.text.as_bytes())
    }

    /// A cell of fewer than eight bytes as a number that no other has, and that is never all ones.
    #[inline(always)]
    pub fn print_of(&self, cell: Span) -> Option<u64> {
        static KEPT: [u64; 8] =
            [0, 0xFF, 0xFFFF, 0xFF_FFFF, 0xFFFF_FFFF, 0xFF_FFFF_FFFF, 0xFFFF_FFFF_FFFF, u64::MAX >> 8];
        Some((u64::from_le_bytes(*self.window(cell)?) & KEPT.get(cell.len())?) << 8 | cell.len() as u64)
    }

    #[inline(always)]
    pub fn text_of(&self, cell: Span) -> &'b str {
        self.index.text_of(self.text, cell)
    }

    #[inline(always)]
    pub fn bytes_of(&self, cell: Span) -> &'b [u8] {
        self.index.bytes_of(self.text, cell)
    }

    #[inline]
    pub fn kind_of(&self, cell: Span) -> CellKind {
        self.index.kind_of(cell)
    }

    #[inline(always)]
    fn view(self, row: &'b Row) -> RowRef<'b> {
        let cells = &self.index.cells[row.first_cell as usize..][..row.cell_count as usize];
        RowRef { text: self.text, index: self.index, row, cells }
    }
}

/// How far the cells in a block's text have moved, and those in its arena.
#[derive(Clone, Copy, Default)]
pub(crate) struct Moved(u32, u32);

impl Moved {
    /// A cell that was not copied is past the end of any text.
    #[inline(always)]
    pub fn place(self, cell: Span) -> Range<usize> {
        let (start, end) = (cell.start() as u32, cell.end() as u32);
        let moved =
            start.wrapping_add(std::hint::select_unpredictable(cell.start() < IN_ARENA, self.0, self.1)) as usize;
        moved..moved.saturating_add(end.wrapping_sub(start) as usize)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct RowRef<'b> {
    text: &'b str,
    index: &'b Index,
    row: &'b Row,
    pub cells: &'b [Span],
}

impl<'b> RowRef<'b> {
    /// The block of only this row.
    #[inline(always)]
    pub fn alone(self) -> Block<'b> {
        Block { text: self.text, index: self.index, rows: std::slice::from_ref(self.row) }
    }

    #[inline(always)]
    pub fn kind(&self) -> RowKind {
        self.row.kind
    }

    #[inline(always)]
    pub fn line(&self) -> u64 {
        self.row.line
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub fn raw(&self) -> &'b str {
        &self.text[self.row.raw.start()..self.row.raw.end()]
    }

    /// The error of a row of kind `Fault`.
    pub fn fault(&self) -> Error {
        self.index.faults[self.row.fault as usize].clone()
    }

    /// A cell that the row lacks is empty.
    #[inline(always)]
    pub fn span(&self, column: usize) -> Span {
        self.cells.get(column).copied().unwrap_or(Span::EMPTY)
    }

    /// The text from this cell on, if the cell is in it.
    #[inline(always)]
    pub fn onward(&self, column: usize) -> Option<&'b [u8]> {
        self.text.as_bytes().get(self.span(column).start()..)
    }

    /// The text and all the cells of the index.
    pub fn surroundings(&self) -> (&'b str, &'b [Span]) {
        (self.text, &self.index.cells)
    }

    /// Where a cell that the row has is among those.
    #[inline(always)]
    pub fn cell_position(&self, column: usize) -> Option<usize> {
        (column < self.len()).then_some(self.row.first_cell as usize + column)
    }

    #[inline(always)]
    pub fn text_of(&self, cell: Span) -> &'b str {
        self.index.text_of(self.text, cell)
    }

    #[inline(always)]
    pub fn bytes_of(&self, cell: Span) -> &'b [u8] {
        self.index.bytes_of(self.text, cell)
    }

    #[inline]
    pub fn kind_of(&self, cell: Span) -> CellKind {
        self.index.kind_of(cell)
    }

    #[inline(always)]
    pub fn cell(&self, column: usize) -> &'b str {
        self.text_of(self.span(column))
    }

    #[inline(always)]
    pub fn bytes(&self, column: usize) -> &'b [u8] {
        self.bytes_of(self.span(column))
    }

    #[inline(always)]
    pub fn all_bytes(self) -> impl ExactSizeIterator<Item = &'b [u8]> + Clone {
        let (Self { text, index, .. }, first) = (self, self.row.first_cell as usize);
        index.cells.bytes(first..first + self.len(), text.as_bytes(), move |cell| index.bytes_of(text, cell))
    }

    /// The cells without the spaces around them.
    pub fn trimmed(self) -> impl ExactSizeIterator<Item = &'b str> + DoubleEndedIterator + Clone {
        self.cells.iter().map(move |&cell| trim(self.text_of(cell)))
    }

    /// The number of cells up to the last that has text.
    pub fn filled_len(&self) -> usize {
        self.trimmed().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// Whether the row is a blank line or has only empty cells.
    pub fn is_empty(&self) -> bool {
        !matches!(self.kind(), RowKind::Comment | RowKind::Fault) && self.trimmed().all(str::is_empty)
    }
}

impl Index {
    #[inline(always)]
    fn text_of<'b>(&'b self, text: &'b str, cell: Span) -> &'b str {
        text.get(cell.start()..cell.end()).unwrap_or_else(|| self.stored(cell))
    }

    #[inline]
    fn kind_of(&self, cell: Span) -> CellKind {
        match self.arena.as_bytes().get((cell.start() ^ IN_ARENA).wrapping_sub(1)) {
            Some(1) => CellKind::Number,
            Some(2) => CellKind::Date,
            _ => CellKind::Text,
        }
    }

    #[cold]
    fn stored(&self, cell: Span) -> &str {
        self.arena.get(cell.start() ^ IN_ARENA..cell.end() ^ IN_ARENA).unwrap_or("")
    }

    #[inline(always)]
    fn bytes_of<'b>(&'b self, text: &'b str, cell: Span) -> &'b [u8] {
        match text.as_bytes().get(..cell.end()) {
            Some(through_cell) => &through_cell[cell.start()..],
            None => self.stored(cell).as_bytes(),
        }
    }
}

/// `str::trim`, with a quick way out for the usual cell.
#[inline]
pub(crate) fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] => text,
        _ => text.trim(),
    }
}

/// Whether this can be the last byte of white space.
pub(crate) const fn may_end_space(byte: u8) -> bool {
    matches!(byte, 0..=b' ' | 0x80..=0x8A | 0x9F | 0xA0 | 0xA8 | 0xA9 | 0xAF)
}

/// Rows that own their text, for as long as something later decides about them.
#[derive(Clone, Debug, Default)]
pub(crate) struct HeldRows {
    pub text: String,
    pub index: Index,
}

impl HeldRows {
    /// Positions have 31 bits, whatever `limits.held_bytes` allows.
    const MOST_TEXT: usize = 3 << 29;

    #[inline]
    pub fn block(&self) -> Block<'_> {
        Block::new(&self.text, &self.index)
    }

    pub fn len(&self) -> usize {
        self.index.rows.len()
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.index.clear();
    }

    pub fn push(&mut self, row: RowRef<'_>) {
        let (start, first_cell) = (self.text.len(), self.index.cells.len());
        self.text.push_str(row.raw());
        let moved = |at: usize| at - row.row.raw.start() + start;
        self.index.cells.reserve(row.len());
        for &cell in row.cells {
            let copy = match cell {
                _ if cell.is_empty() => {
                    if cell == NULL {
                        NULL
                    } else {
                        Span::EMPTY
                    }
                }
                _ if cell.start() >= IN_ARENA => self.index.store(row.kind_of(cell), row.text_of(cell)),
                _ => Span::new(moved(cell.start()), moved(cell.end())),
            };
            self.index.cells.push(copy);
        }
        self.index.push_row(row.kind(), row.line(), Span::new(start, self.text.len()), first_cell);
        if row.kind() == RowKind::Fault {
            self.index.fail_row(self.len() - 1, row.fault());
        }
    }

    pub fn extend(&mut self, block: Block<'_>) {
        let (Some(first), Some(last)) = (block.rows.first(), block.rows.last()) else { return };
        if !block.index.arena.is_empty() || !block.index.faults.is_empty() {
            return block.rows().for_each(|row| self.push(row));
        }
        // Everything moves by the same distance, so it is copied in bulk.
        let text_shift = self.text.len().wrapping_sub(first.raw.start());
        let cell_shift = (self.index.cells.len() as u32).wrapping_sub(first.first_cell);
        let moved = |span: Span| Span::new(span.start().wrapping_add(text_shift), span.end().wrapping_add(text_shift));
        self.text.push_str(&block.text[first.raw.start()..last.raw.end()]);
        let cells = &block.index.cells[block.cell_range()];
        self.index
            .cells
            .extend(cells.iter().map(|&cell| if cell == NULL || cell == Span::EMPTY { cell } else { moved(cell) }));
        let rows = block.rows.iter();
        self.index.rows.extend(rows.map(|row| Row {
            raw: moved(row.raw),
            first_cell: row.first_cell.wrapping_add(cell_shift),
            ..*row
        }));
    }

    pub fn drop_front(&mut self, count: usize, spare: &mut Self) {
        spare.clear();
        spare.extend(self.block().part(count..self.len()));
        std::mem::swap(self, spare);
    }

    /// An error that speaks of `what` if the rows take more than `limit` bytes.
    pub fn check_size(&self, limit: usize, what: &str) -> Result<(), Error> {
        let Index { rows, cells, arena, faults } = &self.index;
        let text = self.text.len() + arena.len();
        let total = text + size_of_val(&rows[..]) + size_of_val(&cells[..]) + faults.len() * 256;
        if total > limit || text.max(cells.len()) > Self::MOST_TEXT { Err(Error::too_much_held(what)) } else { Ok(()) }
    }
}
