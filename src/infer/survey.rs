//! Runs the layout over the head, to see the very cells that a read will take for times, flags and values.

use std::collections::BTreeMap;

use super::{format, head::Head, marks::MarkEvidence};
use crate::{
    Error, ErrorKind, Result,
    block::{Block, CellKind},
    layout::{FilePlan, Output, Pipeline, SectionPlan, SectionSpec, Surveyed},
    spec::{self, Layout, QualityScheme, Spec, ValueType, is_unset},
    table::Step,
    timestamp::{Look, Notation},
    token::Separator,
    value::Content,
};

pub(super) struct Survey {
    plan: FilePlan,
    sections: Vec<Surveyed>,
    marks: MarkEvidence,
    /// By record type, then by the key under `by_name` or `by_tag`: what the values show.
    types: BTreeMap<Option<usize>, BTreeMap<String, Option<ValueType>>>,
    rows: u64,
    faults: usize,
    /// What ended the survey. The read will meet it again, in its place.
    pub failure: Option<Error>,
}

/// The type of a tag that shows values of both these types.
fn joined(a: Option<ValueType>, b: Option<ValueType>) -> Option<ValueType> {
    [ValueType::AutoNumber, ValueType::AutoText, ValueType::AutoBool]
        .into_iter()
        .map(Some)
        .find(|shown| [a, b].contains(shown))
        .flatten()
}

impl Survey {
    pub fn new(spec: &Spec, plan: FilePlan, head: Head<'_>, name: Option<&std::sync::Arc<str>>) -> Self {
        let needs_marks = SectionSpec::all(spec).iter().any(|section| lacks_marks(section.values.1));
        let mut pipeline = Pipeline::new(&plan, head.inlet(), name.cloned(), head.backend);
        pipeline.converter = pipeline.converter.surveying();
        let mut out = Output::new(plan.layout.bounds, head.backend);
        let (mut marks, mut shown, mut faults) = (MarkEvidence::default(), Vec::new(), 0);
        let mut inspect = |out: &Output, block: Block<'_>| {
            faults += out.batch.errors.len();
            shown.resize(out.slots.slots.len(), None);
            for (position, row, cell) in out.picks(block) {
                let (slot, shown) = (&out.slots.slots[position as usize], &mut shown[position as usize]);
                let is_settled = *shown == Some(ValueType::AutoNumber) || slot.value_type != ValueType::Auto;
                let shows_marks = needs_marks
                    && !slot.rule.has_own_marks
                    && !matches!(slot.value_type, ValueType::Text | ValueType::Bool);
                if let Some(Content::Text(text, _)) =
                    (shows_marks || !is_settled).then(|| out.content(position, row, cell))
                {
                    let is_in_file = row.kind_of(cell) == CellKind::Text
                        && std::ptr::eq(text, crate::block::trim(row.text_of(cell)));
                    let is_number = shows_marks && is_in_file && marks.add(text);
                    if !is_settled {
                        *shown = joined(
                            *shown,
                            Some(if is_number { ValueType::AutoNumber } else { ValueType::shown_by(text) }),
                        );
                    }
                }
            }
        };
        let failure = loop {
            match pipeline.step(&mut out, Some(&mut inspect)) {
                Ok(Step::Rows) => {}
                end => break end.err(),
            }
        };

        let mut types = BTreeMap::<_, BTreeMap<_, _>>::new();
        for (position, slot) in out.slots.slots.iter().enumerate().filter(|(_, slot)| slot.revision.is_ok()) {
            let by_tag = plan
                .layout
                .sections
                .iter()
                .any(|section| section.record_type == slot.record_type && section.tags_vary_by_row());
            let key = match &slot.rule.name {
                _ if by_tag => out.registry.table.get(out.slots.tags[position]).to_string(),
                Some(key) => key.clone(),
                None => slot.name.to_string(),
            };
            if slot.value_type == ValueType::Auto {
                let known = types.entry(slot.record_type).or_default().entry(key).or_default();
                *known = joined(*known, shown.get(position).copied().flatten());
            }
        }
        let (rows, sections) = (pipeline.scanner.counts().rows, pipeline.converter.surveyed());
        sections.iter().flat_map(|section| &section.trace.numbers).for_each(|number| _ = marks.add(number));
        Self { plan, sections, marks, types, rows, faults, failure }
    }

    /// From 0 to 1: how many of the rows are whole and have a readable time.
    pub fn fitness(&self, spec: &Spec) -> f64 {
        const ENOUGH: usize = 32;
        let (mut tried, mut readable) = (0, 0);
        for (section, surveyed) in SectionSpec::all(spec).iter().zip(&self.sections) {
            let time = section.time.1;
            let notation = time.format.as_ref().and_then(|format| Notation::new("", format).ok());
            let is_readable = |text: &&String| match &notation {
                Some(notation) => notation.date(text).is_ok(),
                None => Look::of(text).is_some() || (time.epoch.is_some() && crate::value::is_number(text)),
            };
            let texts = surveyed.trace.times.iter().take(ENOUGH);
            (tried, readable) = (tried + texts.len(), readable + texts.filter(is_readable).count());
        }
        let whole =
            if self.rows == 0 { 1.0 } else { (self.rows as f64 - self.faults as f64).max(0.0) / self.rows as f64 };
        match tried {
            _ if self.failure.is_some() && readable == 0 => 0.0,
            0 => whole,
            _ => whole * readable as f64 / tried as f64,
        }
    }

    /// Fills in formats, marks, types and the quality scheme.
    pub fn complete(mut self, spec: &mut Spec) -> Result<()> {
        let is_semicolon_file = matches!(&self.plan.grammar.separator, Separator::Marks(marks) if marks.iter().any(|mark| mark.trim() == ";"));
        let mut completed = Vec::new();
        for ((section, plan), surveyed) in
            SectionSpec::all(spec).into_iter().zip(&self.plan.layout.sections).zip(&self.sections)
        {
            let (mut time, mut values, mut quality) =
                (section.time.1.clone(), section.values.1.clone(), section.quality.1.clone());
            if time.format.is_none() && time.epoch.is_none() {
                format::find(&section.time.0, &mut time, &surveyed.trace.times)?;
            }
            if lacks_marks(&values) {
                let marks = self.marks.decide(&section.values.0, is_semicolon_file)?;
                (values.decimal, values.thousands) = (Some(marks.decimal.into()), marks.thousands.map(char::from));
            }
            if values.value_type.is_none() {
                write_types(&mut values, plan, self.types.remove(&plan.record_type).unwrap_or_default());
            }
            if plan.has_flags() && is_unset(&quality) {
                if surveyed.has_binary_flags {
                    let message = format!(
                        "the quality flags are 0 and 1, and vendors differ on which is good; list them under `{}`, or set its `scheme`",
                        section.quality.0
                    );
                    return Err(Error::fatal(ErrorKind::Undecided, message));
                }
                quality.scheme = Some(QualityScheme::OpcDa);
            }
            completed.push((time, values, quality));
        }
        if let Some(Layout::Records(records)) = &mut spec.layout {
            for (own, (time, values, quality)) in
                records.types.values_mut().filter(|own| own.layout.is_some()).zip(completed)
            {
                (own.time, own.values, own.quality) = (Some(time), Some(values), Some(quality));
            }
        } else if let Some(only) = completed.pop() {
            (spec.time, spec.values, spec.quality) = only;
        }
        Ok(())
    }
}

pub(super) fn lacks_marks(values: &spec::Values) -> bool {
    values.decimal.is_none() && values.thousands.is_none()
}

fn write_types(values: &mut spec::Values, plan: &SectionPlan, types: BTreeMap<String, Option<ValueType>>) {
    let all_numbers = !types.is_empty() && types.values().all(|&shown| shown == Some(ValueType::AutoNumber));
    if all_numbers && plan.has_tag_per_column() && !plan.tags_vary_by_row() {
        values.value_type = Some(ValueType::AutoNumber);
        return;
    }
    values.value_type = Some(ValueType::Auto);
    for (key, shown) in types.into_iter().filter_map(|(key, shown)| Some((key, shown?))) {
        if plan.tags_vary_by_row() {
            values.by_tag.entry(key).or_insert(shown);
        } else {
            values.by_name.entry(key).or_default().value_type.get_or_insert(shown);
        }
    }
}
