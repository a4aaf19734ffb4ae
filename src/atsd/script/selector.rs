//! Selectors: RFC 7111 fragments with steps.

/// A row or column number, or `*` for the last.
type Index = Option<u64>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Stride {
    first: Index,
    last: Index,
    step: u64,
}

impl Stride {
    const ALL: Self = Self { first: Some(1), last: None, step: 1 };

    #[inline]
    fn holds(self, index: u64, is_last: bool) -> bool {
        let fits_end = self.last.is_none_or(|last| index <= last);
        let fits_step = |first: u64| self.step == 1 || (index - first).is_multiple_of(self.step);
        fits_end && self.first.map_or(is_last, |first| index >= first && fits_step(first))
    }
}

/// Rectangles, each as its rows and its columns.
#[derive(Clone, Debug)]
pub(crate) struct Selector(Vec<[Stride; 2]>);

impl Selector {
    pub(super) fn parse(text: &str) -> Result<Self, &'static str> {
        let (unit, list) = text.trim().trim_start_matches('#').split_once('=').unwrap_or_default();
        let area = |item| match unit.trim() {
            "row" => strides(item).map(|[rows]| [rows, Stride::ALL]),
            "col" => strides(item).map(|[columns]| [Stride::ALL, columns]),
            "cell" => strides(item),
            _ => Err("a selector starts with `#row=`, `#col=` or `#cell=`"),
        };
        list.split(';').map(area).collect::<Result<_, _>>().map(Self)
    }

    #[inline]
    pub fn has_row(&self, row: u64, is_last: bool) -> bool {
        self.0.iter().any(|[rows, _]| rows.holds(row, is_last))
    }

    pub fn has_cell(&self, (row, is_last): (u64, bool), column: usize, width: usize) -> bool {
        self.0.iter().any(|[rows, columns]| rows.holds(row, is_last) && columns.holds(column as u64, column == width))
    }

    pub fn has_all_rows(&self) -> bool {
        self.0.iter().all(|[rows, _]| *rows == Stride::ALL)
    }

    /// Whether all the rows that it picks have the same columns.
    pub fn is_regular(&self) -> bool {
        (0..2).any(|axis| self.0.iter().all(|area| area[axis] == self.0[0][axis]))
    }

    pub fn names_last_row(&self) -> bool {
        self.0.iter().any(|[rows, _]| rows.first.is_none())
    }

    pub fn last_row(&self) -> u64 {
        self.0.iter().map(|[rows, _]| rows.last.unwrap_or(u64::MAX)).max().unwrap_or(0)
    }

    /// The first and last column that it can pick.
    pub fn column_bounds(&self) -> (u64, u64) {
        let columns = || self.0.iter().map(|[_, columns]| columns);
        let first = columns().map(|columns| columns.first.unwrap_or(1)).min();
        (first.unwrap_or(1), columns().map(|columns| columns.last.unwrap_or(u64::MAX)).max().unwrap_or(0))
    }
}

/// `3-9!2`, or with two axes `3,2-9,*!2,1`. A step after a lone position runs to the end.
fn strides<const AXES: usize>(text: &str) -> Result<[Stride; AXES], &'static str> {
    let (range, steps) = text.split_once('!').map_or((text, None), |(range, steps)| (range, Some(steps)));
    let (first, last) = match range.split_once('-') {
        Some((first, last)) => (indexes::<AXES>(first)?, indexes(last)?),
        None => (indexes(range)?, if steps.is_some() { [None; AXES] } else { indexes(range)? }),
    };
    let steps = steps.map_or(Ok([Some(1); AXES]), indexes)?;
    let mut strides = [Stride::ALL; AXES];
    for (axis, stride) in strides.iter_mut().enumerate() {
        *stride = Stride { first: first[axis], last: last[axis], step: steps[axis].ok_or("a step must be a number")? };
        if stride.last.is_some_and(|last| stride.first.is_none_or(|first| first > last)) {
            return Err("a range must not end before it starts");
        }
    }
    Ok(strides)
}

fn indexes<const AXES: usize>(text: &str) -> Result<[Index; AXES], &'static str> {
    let index = |text: &str| match text.trim() {
        "*" => Some(None),
        digits => digits.parse().ok().filter(|&number| number > 0).map(Some),
    };
    let indexes = text.split(',').map(index).collect::<Option<Vec<_>>>().and_then(|all| all.try_into().ok());
    indexes.ok_or("a selector is written like `#row=2-*`, `#col=3-9!2` or `#cell=2,3-*,*`, and counts from 1")
}
