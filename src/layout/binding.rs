//! A layout tied to the columns of one file: where each value, flag and name is.

use std::{ops::Range, sync::Arc};

use foldhash::HashMap;

use super::{
    Output,
    clock::{Clock, TimeCells},
    context::{Cell, FileContext, RowContext, Rows},
    hierarchy::Position,
    keys::Keys,
    plan::{SectionPlan, ShapeKind, TimeSource},
    series::Slot,
};
use crate::{
    Error, ErrorKind, Result, TagId,
    block::trim,
    kernel::Backend,
    spec::{QualityColumn, ValueType},
    table::Columns,
    tag::{Named, TagTemplates, Units},
    template::Template,
    value::ValueRule,
};

/// In place of a first slot, for a name that `tags.map` drops.
pub(super) const UNMAPPED: u32 = u32::MAX;

/// The most neighbouring columns that are picked at once.
pub(super) const STRETCH: usize = 8;

/// A name in the file, as far as it can be taken without a row.
#[derive(Clone)]
struct Source {
    name: Arc<str>,
    named: Named,
    rule: Arc<ValueRule>,
    column: Option<usize>,
}

/// Where the flag and the time of one value are, if it has its own.
pub(super) struct Beside {
    pub quality: Option<usize>,
    /// The column, and its lane among the folds.
    pub time: Option<(usize, usize)>,
}

pub(super) struct Binding {
    pub columns: Arc<Columns>,
    /// The value columns, and for each what is beside it.
    pub values: Vec<u32>,
    pub beside: Vec<Beside>,
    /// The same columns as stretches of neighbours: the first of each, and how many it has.
    pub stretches: Vec<(u32, u32)>,
    /// From one value's slot to the next: 1 where each column has its tag, and else 0.
    pub slot_step: u32,
    pub unmapped: Vec<usize>,
    pub keeps_empty: bool,
    /// Whether all values of a row have the row's time, or steps from it, and the row's flag.
    pub is_uniform: bool,
    pub quality: Option<usize>,
    pub time: TimeCells,
    pub lane: usize,
    pub step: Option<Template<Cell>>,
    /// The child type that sets qualities, and its columns for the first value, the last and the flag.
    pub ranges: Option<(usize, [Position; 3])>,
    /// One for each slot of a row, unless `tag_column` names the row's one.
    sources: Vec<Source>,
    tag_column: Option<usize>,
    type_column: Option<usize>,
    templates: TagTemplates<Cell>,
    /// The cells that a row's slots depend on.
    key_cells: Vec<Cell>,
    /// Whether none of them is the row's own.
    keyed_by_parent: bool,
    keys: Keys,
    key: Vec<u8>,
    /// The latest parent's line, and the first slot of its rows.
    latest: Option<(u64, u32)>,
}

fn neighbour(key: &str, columns: &Columns, column: usize, distance: i32) -> Result<usize> {
    let missing =
        || Error::fatal(ErrorKind::Header, format!("`{key}`: the table has no column {distance} beside this one"));
    let found = column.checked_add_signed(distance as isize).filter(|&found| found < columns.len() && distance != 0);
    found.ok_or_else(|| columns.blame(missing(), column))
}

impl Binding {
    pub fn new(
        plan: &SectionPlan,
        file: &FileContext<'_>,
        columns: Arc<Columns>,
        clock: &mut Clock,
        out: &mut Output,
    ) -> Result<Self> {
        let shape = &plan.shape;
        let find = |field: &str, column| columns.find(&format!("{}.{field}", shape.key), column);
        let time = clock.bind(&plan.time, file, &columns)?;
        let tag_column = shape.tag.as_ref().map(|column| find("tag", column)).transpose()?;
        let type_column = shape.value_type.as_ref().map(|column| find("type", column)).transpose()?;
        let (mut values, mut unmapped) = (value_columns(plan, &columns)?, Vec::new());
        let mut sources = Vec::new();
        if tag_column.is_none() && !matches!(shape.kind, ShapeKind::Across { .. }) {
            let rules = rules_by_column(plan, &columns);
            for column in std::mem::take(&mut values) {
                let source = Source::new(plan, &columns.names[column], rules.get(&column).copied(), Some(column))?;
                if source.is_some() { &mut values } else { &mut unmapped }.push(column);
                sources.extend(source);
            }
        } else if tag_column.is_none() {
            sources.extend(Source::new(plan, &"".into(), None, None)?);
        }

        let mut lane = |column| out.folds.lane((plan.record_type, column));
        let mut beside = |&column: &usize| {
            let quality = match shape.quality {
                Some(QualityColumn::Beside(distance)) => {
                    Some(neighbour(&format!("{}.quality", shape.key), &columns, column, distance)?)
                }
                _ => None,
            };
            let time = if let TimeSource::Beside(distance) = time.source {
                Some(neighbour("time.column", &columns, column, distance)?)
            } else {
                None
            };
            Ok(Beside { quality, time: time.map(|column| (column, lane(Some(column)))) })
        };
        let beside = values.iter().map(&mut beside).collect::<Result<Vec<_>>>()?;
        let quality = if let Some(QualityColumn::Column(column)) = &shape.quality {
            Some(find("quality", column)?)
        } else {
            None
        };
        let (mut step, mut ranges, mut on_wall_clock) = (None, None, false);
        if let ShapeKind::Across { step: template, ranges: stated, clock, .. } = &shape.kind {
            (step, on_wall_clock) = (Some(file.bind(template, &columns)?), *clock == Some(crate::spec::Clock::Wall));
            if let Some((stated, hierarchy)) = stated.as_ref().zip(file.hierarchy) {
                let key = format!("{}.quality_ranges", shape.key);
                let locate = |which: usize| {
                    hierarchy.locate(&key, stated.record_type, &stated.columns[which], &file.heading.columns)
                };
                ranges = Some((stated.record_type, [locate(0)?, locate(1)?, locate(2)?]));
            }
        }

        let templates = plan.tags.templates.bind(|template| file.bind(template, &columns))?;
        let mut key_cells: Vec<_> = tag_column.into_iter().chain(type_column).map(Cell::Own).collect();
        for &cell in templates.all().flat_map(Template::holes) {
            if cell != Cell::Name && !key_cells.contains(&cell) {
                key_cells.push(cell);
            }
        }
        let has_own = |value: &Beside| value.quality.is_some() || value.time.is_some();
        Ok(Self {
            values: values.iter().map(|&column| column as u32).collect(),
            stretches: values
                .chunk_by(|left, right| left + 1 == *right)
                .flat_map(|neighbours| neighbours.chunks(STRETCH))
                .map(|stretch| (stretch[0] as u32, stretch.len() as u32))
                .collect(),
            slot_step: plan.has_tag_per_column().into(),
            keeps_empty: matches!(shape.kind, ShapeKind::Rows)
                || plan.values.all().any(|rule| rule.names_empty_cells()),
            is_uniform: !on_wall_clock
                && !beside.iter().any(has_own)
                && plan.values.all().all(|rule| rule.quality.is_none()),
            lane: lane(None),
            keyed_by_parent: key_cells.iter().all(|cell| matches!(cell, Cell::Parent(..))),
            keys: Keys::default(),
            key: Vec::new(),
            latest: None,
            columns,
            beside,
            unmapped,
            quality,
            time,
            step,
            ranges,
            sources,
            tag_column,
            type_column,
            templates,
            key_cells,
        })
    }

    pub fn forget_slots(&mut self) {
        (self.keys, self.latest) = (Keys::default(), None);
    }

    /// The slot of the row's first value, or [`UNMAPPED`]. An error ends the read.
    pub fn first_slot(&mut self, plan: &SectionPlan, row: &RowContext<'_>, out: &mut Output) -> Result<u32> {
        if let Some((_, first)) = self.latest.filter(|&(parent_line, _)| parent_line == row.parent_line()) {
            return Ok(first);
        }
        let first = match self.look_up(row) {
            (Some(first), _) => first,
            (None, len) => {
                let first = self.add_slots(plan, row, out)?;
                out.slots.held_bytes += self.keys.insert(&self.key, len, first);
                first
            }
        };
        self.latest = self.keyed_by_parent.then(|| (row.parent_line(), first));
        Ok(first)
    }

    /// Gives the first slot of each row of a run, or [`UNMAPPED`] where it is not known yet. Slots are made only for
    /// the first row, so that tags are numbered in the order of the rows.
    #[inline(never)]
    pub fn find_slots(
        &mut self,
        plan: &SectionPlan,
        rows: Rows<'_>,
        positions: Range<usize>,
        found: &mut Vec<u32>,
        out: &mut Output,
    ) -> Result<()> {
        found.clear();
        found.resize(positions.len(), self.first_slot(plan, &rows.at(positions.start), out)?);
        if !self.keyed_by_parent {
            self.look_up_all(rows, positions, found, out.backend);
        }
        Ok(())
    }

    /// Looks again for the rows from the first of `positions` on, as far as a slot that has just been made serves them.
    /// In a file sorted by tag, that is all the tag's other rows.
    pub fn find_slots_again(&mut self, rows: Rows<'_>, positions: Range<usize>, found: &mut [u32], backend: Backend) {
        let (mut done, mut stretch) = (0, 1);
        while found.get(done) == Some(&UNMAPPED) {
            let next = done..found.len().min(done + stretch);
            let part = positions.start + next.start..positions.start + next.end;
            self.look_up_all(rows, part, &mut found[next.clone()], backend);
            if found[next.end - 1] == UNMAPPED {
                break;
            }
            (done, stretch) = (next.end, 2 * stretch);
        }
    }

    fn look_up_all(&mut self, rows: Rows<'_>, positions: Range<usize>, found: &mut [u32], backend: Backend) {
        let mut are_all_found = false;
        if let [Cell::Own(column)] = self.key_cells[..] {
            let grid = rows.block.part(positions.clone());
            let (keys, found) = (&self.keys, &mut found[..]);
            are_all_found = backend.widen(
                #[inline(always)]
                move || {
                    keys.get_all(
                        grid.column(column).map(|cell| Some((grid.window(cell)?, cell.len()))),
                        UNMAPPED,
                        found,
                    );
                    !found.iter().fold(false, |any, &first| any | (first == UNMAPPED))
                },
            );
        } else {
            found.fill(UNMAPPED);
        }
        for (first, position) in
            found.iter_mut().zip(positions).take_while(|_| !are_all_found).filter(|(first, _)| **first == UNMAPPED)
        {
            *first = self.look_up(&rows.at(position)).0.unwrap_or(UNMAPPED);
        }
    }

    /// The row's first slot if it has one, and the length of its key, which is left in `self.key`.
    #[inline]
    fn look_up(&mut self, row: &RowContext<'_>) -> (Option<u32>, usize) {
        self.key.clear();
        for &cell in &self.key_cells {
            self.key.extend_from_slice(row.text(cell).as_bytes());
            // No text holds 0xFF.
            self.key.push(0xFF);
        }
        let len = self.key.len().saturating_sub(1);
        self.key.extend_from_slice(&[0; 32]);
        (self.keys.get(&self.key, len), len)
    }

    #[cold]
    fn add_slots(&self, plan: &SectionPlan, row: &RowContext<'_>, out: &mut Output) -> Result<u32> {
        let first = out.slots.slots.len();
        let (own, shared) = match self.tag_column {
            Some(column) => (Source::new(plan, &trim(row.row.cell(column)).into(), None, None)?, &[][..]),
            None => (None, &self.sources[..]),
        };
        out.slots.reserve(shared.len());
        for source in own.into_iter().chain(shared.iter().cloned()) {
            let (tag, slot) = self.slot(plan, source, row, out)?;
            out.slots.push(tag, slot);
        }
        // Tags that are all new have rising ids, and so differ.
        let may_repeat = !out.slots.tags[first..].is_sorted_by(|left, right| left < right);
        let mut reached = HashMap::default();
        let slots = out.slots.tags[first..].iter().zip(&out.slots.slots[first..]).zip(&self.values);
        for ((tag, _), &column) in slots.filter(|((_, slot), _)| may_repeat && slot.revision.is_ok()) {
            if let Some(earlier) = reached.insert(tag, column + 1) {
                let message = format!(
                    "this column and column {earlier} give the same tag; tell them apart with `table.names`, or leave one out"
                );
                return Err(self.columns.blame(
                    Error::fatal(ErrorKind::Tag, message).showing(out.registry.table.get(*tag).name()),
                    column as usize,
                ));
            }
        }
        Ok(if out.slots.slots.len() == first { UNMAPPED } else { first as u32 })
    }

    fn slot(
        &self,
        plan: &SectionPlan,
        source: Source,
        row: &RowContext<'_>,
        out: &mut Output,
    ) -> Result<(TagId, Slot)> {
        let Source { name, named, rule, column } = source;
        let units =
            Units { header: column.map_or("", |column| self.columns.unit(column)), stated: rule.unit.as_deref() };
        let render = |template: &Template<Cell>, name: &str| {
            let mut text = String::new();
            template.render(&mut text, |&cell| if cell == Cell::Name { name } else { row.text(cell) }).map(|()| text)
        };
        let blame = |column: Option<usize>| {
            move |error| if let Some(column) = column { self.columns.blame(error, column) } else { error }
        };
        let declared = self
            .type_column
            .map(|column| trim(row.row.cell(column)))
            .filter(|name| !name.is_empty())
            .map(ValueType::named)
            .transpose();
        let claim = plan.tags.finish(named, units, &self.templates, render).map_err(blame(self.tag_column));
        let (tag, revision, value_type) =
            match claim.and_then(|claim| Ok((claim, declared.map_err(blame(self.type_column))?))) {
                Ok((claim, declared)) => {
                    let (tag, revision) = out.registry.claim(&claim).map_err(blame(column.or(self.tag_column)))?;
                    let by_tag = || {
                        (!plan.values.by_tag.is_empty())
                            .then(|| plan.values.by_tag.get(&claim.tag.to_string()).copied())
                            .flatten()
                    };
                    (
                        tag,
                        Ok(revision),
                        declared.or(rule.value_type.filter(|&stated| stated != ValueType::Auto)).or_else(by_tag),
                    )
                }
                Err(error) if error.ends_read() => return Err(error),
                Err(error) => (TagId(0), Err(error), None),
            };
        let quality = rule.quality.as_ref().map(|column| self.columns.find("values.by_name", column)).transpose()?;
        let (columns, value_type) = (self.columns.clone(), value_type.unwrap_or(ValueType::Auto));
        Ok((
            tag,
            Slot {
                revision,
                rule,
                value_type,
                record_type: plan.record_type,
                name,
                quality,
                columns,
                empty_is_missing: matches!(plan.shape.kind, ShapeKind::Rows),
            },
        ))
    }
}

impl Source {
    /// Nothing for a name that `tags.map` drops.
    fn new(
        plan: &SectionPlan,
        name: &Arc<str>,
        rule: Option<&Arc<ValueRule>>,
        column: Option<usize>,
    ) -> Result<Option<Self>> {
        let rule = plan.values.by_name.get(&**name).or(rule).unwrap_or(&plan.values.general).clone();
        Ok(plan.tags.rename(name)?.map(|named| Self { name: name.clone(), named, rule, column }))
    }
}

/// The keys of `by_name` find their columns as other names do, whatever the letter case.
fn rules_by_column<'p>(plan: &'p SectionPlan, columns: &Columns) -> HashMap<usize, &'p Arc<ValueRule>> {
    let mut rules: Vec<_> = plan.values.by_name.iter().collect();
    rules.sort_by_key(|&(name, _)| name);
    rules.into_iter().filter_map(|(name, rule)| Some((columns.only(name)?, rule))).collect()
}

fn value_columns(plan: &SectionPlan, columns: &Columns) -> Result<Vec<usize>> {
    let shape = &plan.shape;
    let select = |field: &str, selection| columns.select(&format!("{}.{field}", shape.key), selection);
    let mut left_out = vec![false; columns.len()];
    for (key, column) in plan.used_columns() {
        left_out[columns.find(&key, column)?] = shape.select.is_none();
    }
    for column in shape.except.as_ref().map(|except| select("except", except)).transpose()?.into_iter().flatten() {
        left_out[column] = true;
    }
    let field = if matches!(shape.kind, ShapeKind::Rows) { "value" } else { "select" };
    let mut values =
        shape.select.as_ref().map_or_else(|| Ok((0..columns.len()).collect()), |selection| select(field, selection))?;
    values.retain(|&column| !left_out[column]);
    if plan.has_tag_per_column() {
        values.sort_unstable();
    }
    if values.is_empty() && plan.record_type.is_none() {
        return Err(Error::fatal(
            ErrorKind::Header,
            format!("no column is left for values; check `dialect.delimiter` and `{}.select`", shape.key),
        ));
    }
    Ok(values)
}
