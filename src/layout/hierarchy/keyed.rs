//! Finds the parents of rows by their keys, once all the rows are there.

use std::hash::{Hash, Hasher};

use super::{Hierarchy, NONE, Position, orphan};
use crate::{
    Error, ErrorKind, Result,
    block::{RowKind, RowRef, trim},
    lookup::Lookup,
    table::Columns,
};

/// Some cells of a row.
#[derive(Clone, Copy)]
struct Key<'k>(RowRef<'k>, &'k [Position]);

impl<'k> Key<'k> {
    fn cells(self) -> impl Iterator<Item = &'k str> {
        self.1.iter().map(move |column| trim(column.cell(self.0)))
    }

    fn is(self, other: Key<'_>) -> bool {
        self.cells().eq(other.cells())
    }
}

impl Hash for Key<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.cells().for_each(|cell| cell.hash(state));
    }
}

/// The rows of one type.
#[derive(Clone, Default)]
struct Keyed {
    columns: Vec<Position>,
    rows: Lookup,
}

impl Hierarchy {
    pub(super) fn link_by_keys(&mut self, table: &Columns) -> Result<()> {
        let plan = self.plan.clone();
        let mut by_type = vec![Vec::new(); plan.types.len()];
        for (position, _) in (0..).zip(&self.rows.index.rows).filter(|(_, row)| row.kind == RowKind::Data) {
            by_type[self.links[position as usize].record_type as usize].push((NONE, position));
        }
        let is_linked = |&own: &usize| !plan.types[own].keys.is_empty() || !plan.types[own].descendants.is_empty();
        let mut from_the_top: Vec<_> = (0..plan.types.len()).filter(is_linked).collect();
        from_the_top.sort_by_key(|&own| plan.ancestors(own).count());
        let mut done = vec![Keyed::default(); plan.types.len()];
        for record_type in from_the_top {
            let own = &plan.types[record_type];
            let path = format!("layout.records.types.{}.keys", own.key);
            let columns = own.keys.iter().map(|column| plan.locate(&path, record_type, column, table));
            let mut keyed = Keyed { columns: columns.collect::<Result<_>>()?, rows: Lookup::default() };
            let mut rows = std::mem::take(&mut by_type[record_type]);
            if let Some(parent) = own.parent {
                self.find_parents(&mut rows, &keyed.columns, parent, &done[parent]);
            }
            // Only siblings can have the same keys, so rows that nothing looks for need only a small table at a time.
            rows.sort_unstable();
            for siblings in rows.chunk_by(|left, right| left.0 == right.0) {
                if own.descendants.is_empty() {
                    keyed.rows.reset(siblings.len());
                }
                self.link(siblings, &mut keyed, &path);
            }
            done[record_type] = keyed;
        }
        Ok(())
    }

    /// Gives each of these positions its parent, and takes out those that have none.
    fn find_parents(&mut self, rows: &mut Vec<(u32, u32)>, columns: &[Position], parent_type: usize, parents: &Keyed) {
        rows.retain_mut(|(parent, position)| {
            let block = self.rows.block();
            let key = Key(block.row(*position as usize), &columns[..parents.columns.len()]);
            let found = parents.rows.find(key, |other| key.is(Key(block.row(other as usize), &parents.columns)));
            *parent = found.unwrap_or(NONE);
            if found.is_none() {
                let fault = orphan(&self.plan.types[parent_type], "with its keys").showing(key.0.raw());
                self.rows.index.fail_row(*position as usize, fault);
            }
            found.is_some()
        });
    }

    /// Links each position to its parent, unless an earlier row has its keys.
    fn link(&mut self, rows: &[(u32, u32)], Keyed { columns, rows: known }: &mut Keyed, path: &str) {
        for &(parent, position) in rows {
            let block = self.rows.block();
            let key_at = |position: u32| Key(block.row(position as usize), columns);
            let key = key_at(position);
            match known.find_or_add(key, |other| key.is(key_at(other)), position) {
                None => self.links[position as usize].parent = parent,
                Some(first) => {
                    let line = key_at(first).0.line();
                    let message = format!("line {line} has the same type and keys; check `{path}`");
                    let fault = Error::new(ErrorKind::Hierarchy, message).showing(key.0.raw());
                    self.rows.index.fail_row(position as usize, fault);
                }
            }
        }
    }
}
