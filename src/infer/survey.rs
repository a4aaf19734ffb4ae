//! Runs the layout over the head, to see the very cells that a read will take for times, flags and values.

use super::{format, head::Head, marks::MarkEvidence};
use crate::{
    Error, ErrorKind, Result,
    block::{Block, CellKind},
    kernel::Backend,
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
    out: Output,
    /// By slot, the type that its values show.
    shown: Vec<Option<ValueType>>,
    rows: u64,
    faults: usize,
    /// What ended the survey. The read will meet it again, in its place.
    pub failure: Option<Error>,
}

/// The type of a tag that shows values of both these types.
fn joined(a: ValueType, b: ValueType) -> ValueType {
    [ValueType::AutoNumber, ValueType::AutoText].into_iter().find(|shown| [a, b].contains(shown)).unwrap_or(a)
}

impl Survey {
    pub fn new(spec: &Spec, plan: FilePlan, mut head: Head<'_>, name: Option<&std::sync::Arc<str>>) -> Self {
        let needs_marks = SectionSpec::all(spec).iter().any(|section| lacks_marks(section.values.1));
        let mut pipeline = Pipeline::new(&plan, head.inlet(), name.cloned(), head.backend);
        pipeline.converter = pipeline.converter.surveying();
        let mut out = Output::new(plan.layout.bounds, head.backend);
        out.slots.names = Some(Default::default());
        let (mut marks, mut shown, mut faults) = (MarkEvidence::default(), Vec::new(), 0);
        let mut inspect = |out: &Output, block: Block<'_>| {
            faults += out.batch.errors.len();
            shown.resize(out.slots.slots.len(), None);
            for (position, cell) in out.picks() {
                let (slot, shown) = (&out.slots.slots[position as usize], &mut shown[position as usize]);
                let rule = &*out.slots.style(slot).rule;
                let is_settled = *shown == Some(ValueType::AutoNumber) || slot.value_type != ValueType::Auto;
                let shows_marks =
                    needs_marks && !rule.has_own_marks && !matches!(slot.value_type, ValueType::Text | ValueType::Bool);
                if !shows_marks && is_settled {
                    continue;
                }
                let plain = cell.bytes(block.text.as_bytes()).filter(|_| shows_marks && !rule.marks_numbers());
                if plain.is_some_and(|text| marks.add_plain(text)) {
                    *shown = Some(ValueType::AutoNumber);
                } else if let Content::Text(text, _) = out.content(position, block, cell) {
                    let is_in_file = block.kind_of(cell) == CellKind::Text
                        && std::ptr::eq(text, crate::block::trim(block.text_of(cell)));
                    let is_number = shows_marks && is_in_file && marks.add(text);
                    if !is_settled {
                        let own = if is_number { ValueType::AutoNumber } else { ValueType::shown_by(text) };
                        *shown = Some(shown.map_or(own, |earlier| joined(earlier, own)));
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
        if failure.is_some() && !head.backend.is_reference() {
            // The quick ways look at rows ahead, and those past the failure must show nothing.
            head.backend = Backend::Reference;
            return Self::new(spec, plan, head, name);
        }
        shown.resize(out.slots.slots.len(), None);
        let (rows, sections) = (pipeline.scanner.counts().rows, pipeline.converter.surveyed());
        sections.iter().flat_map(|section| &section.trace.numbers).for_each(|number| _ = marks.add(number));
        Self { plan, sections, marks, out, shown, rows, faults, failure }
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
    pub fn complete(self, spec: &mut Spec) -> Result<()> {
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
                self.write_types(&mut values, plan);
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

    fn write_types(&self, values: &mut spec::Values, plan: &SectionPlan) {
        let (slots, by_tag) = (&self.out.slots, plan.tags_vary_by_row());
        let untyped = slots.slots.iter().zip(&self.shown).enumerate().filter(|(_, (slot, _))| {
            slot.fault().is_none()
                && slot.value_type == ValueType::Auto
                && slots.style(slot).record_type == plan.record_type
        });
        let mut types = untyped.clone().map(|(_, (_, shown))| *shown).peekable();
        let all_numbers = types.peek().is_some() && types.all(|shown| shown == Some(ValueType::AutoNumber));
        if all_numbers && plan.has_tag_per_column() && !by_tag {
            values.value_type = Some(ValueType::AutoNumber);
            return;
        }
        values.value_type = Some(ValueType::Auto);
        let key = |position: usize| match (&slots.style(&slots.slots[position]).rule.name, &slots.names) {
            _ if by_tag => self.out.registry.tags[slots.tags[position].index()].to_string(),
            (Some(key), _) => key.clone(),
            (None, names) => names.as_ref().map_or("", |names| &names[position]).to_owned(),
        };
        let mut types: Vec<_> = untyped.filter_map(|(position, (_, shown))| Some((key(position), (*shown)?))).collect();
        types.sort_unstable_by(|left, right| left.0.cmp(&right.0));
        types.dedup_by(|later, first| {
            let is_same = later.0 == first.0;
            first.1 = if is_same { joined(first.1, later.1) } else { first.1 };
            is_same
        });
        if by_tag {
            values.by_tag = types.into_iter().chain(std::mem::take(&mut values.by_tag)).collect();
            return;
        }
        let mut stated = std::mem::take(&mut values.by_name);
        let typed = |(key, shown)| {
            let mut own: spec::Values = stated.remove(&key).unwrap_or_default();
            own.value_type.get_or_insert(shown);
            (key, own)
        };
        values.by_name = types.into_iter().map(typed).collect();
        values.by_name.extend(stated);
    }
}

pub(super) fn lacks_marks(values: &spec::Values) -> bool {
    values.decimal.is_none() && values.thousands.is_none()
}
