//! Markdown tables, printed as their rows are measured.

use crate::Options;

pub struct Table<'a> {
    options: &'a Options,
    group: &'a str,
    about: &'a str,
    columns: &'a [&'a str],
    is_open: bool,
}

impl<'a> Table<'a> {
    pub fn new(options: &'a Options, group: &'a str, about: &'a str, columns: &'a [&'a str]) -> Self {
        Self { options, group, about, columns, is_open: false }
    }

    pub fn wants(&self, row: &str) -> bool {
        self.options.wants(self.group, row)
    }

    pub fn row(&mut self, name: &str, cells: &[String]) {
        assert_eq!(cells.len(), self.columns.len());
        if !self.is_open {
            self.is_open = true;
            println!("\n## {}\n\n{}\n", self.group, self.about);
            self.line("", self.columns.iter().map(|&column| column.into()));
            self.line("---", self.columns.iter().map(|_| "---:".into()));
        }
        self.line(name, cells.iter().cloned());
    }

    /// A row of MB/s, ours first, and the ratio of ours to the fastest of the others, which it returns.
    pub fn versus(&mut self, name: &str, speeds: &[f64]) -> f64 {
        let lead = speeds[0] / speeds[1..].iter().copied().fold(0.0, f64::max);
        let cells: Vec<_> = speeds.iter().map(|&speed| whole(speed)).chain([ratio(lead)]).collect();
        self.row(name, &cells);
        lead
    }

    /// A last row with the mean of the ratios, where there are several.
    pub fn mean(&mut self, ratios: &[f64]) {
        if ratios.len() > 1 {
            let mut cells = vec![String::new(); self.columns.len() - 1];
            cells.push(ratio(ratios.iter().sum::<f64>() / ratios.len() as f64));
            self.row("mean", &cells);
        }
    }

    fn line(&self, name: &str, cells: impl Iterator<Item = String>) {
        let padded = |(cell, column): (String, &&str)| format!(" {cell:>0$} |", column.len().max(6));
        println!("| {name:<22} |{}", cells.zip(self.columns).map(padded).collect::<String>());
    }
}

/// A speed, or a dash where there is none.
pub fn whole(number: f64) -> String {
    if number.is_nan() { "-".into() } else { format!("{number:.0}") }
}

pub fn ratio(number: f64) -> String {
    format!("{number:.2}x")
}

pub fn milliseconds(seconds: f64) -> String {
    format!("{:.2}", seconds * 1e3)
}
