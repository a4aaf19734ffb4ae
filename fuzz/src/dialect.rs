//! Dialects that bytes choose, so that every mutation of them is another dialect.

use csv_series::spec::{Base, Delimiter, Dialect, Escape, Quote, Terminator};

/// One byte for each choice. The digit `0` leaves the choice to the base.
pub type Choices = [u8; 8];

/// The choices that give the default dialect.
pub const PLAIN: Choices = *b"00000000";

/// What `byte` picks among the `options`, and nothing half of the time.
pub fn pick<T: Clone>(byte: u8, options: &[T]) -> Option<T> {
    options.get(usize::from(byte.wrapping_sub(b'1')) % (2 * options.len())).filter(|_| byte != b'0').cloned()
}

pub fn chosen([base, delimiter, quote, escape, terminator, comment, null, flags]: Choices) -> Dialect {
    use Base::{Excel, Mysql, PostgresCsv, PostgresText, Rfc4180, Tsv};
    let texts = [";", "\t", " ", "||", "~|~", "aab", "¦", ", "].map(Delimiter::from);
    let others = [Delimiter::Whitespace, Delimiter::AnyOf(vec![",".into(), ";".into(), ";;".into()])];
    let ends = ["\n", "\r\n", "<>", "|", "¶"].map(|text| Terminator::Text(text.into()));
    let flags = flags.wrapping_sub(b'0');
    let flag = |bit: u8| flags >> bit & 1 == 1;

    let mut dialect = Dialect::default();
    dialect.base = pick(base, &[Rfc4180, Excel, Tsv, Mysql, PostgresCsv, PostgresText]).or(Some(Base::Default));
    if delimiter == b'w' {
        dialect.widths = Some(vec![3, 1, 5]);
    } else {
        dialect.delimiter = pick(delimiter, &[&texts[..], &others].concat());
    }
    dialect.quote = pick(quote, &[Quote::Auto, Quote::Off, Quote::Mark('\''), Quote::Mark('"'), Quote::Mark('þ')]);
    dialect.escape = pick(escape, &[Escape::Mark('\\'), Escape::Off, Escape::Mark('"'), Escape::Mark('¬')]);
    dialect.terminator = pick(terminator, &[&ends[..], &[Terminator::Unicode]].concat());
    dialect.comment = pick(comment, &["#", "//", "§"]).map(String::from);
    dialect.null = pick(null, &["NULL", "", "\\N"]).map(String::from);
    dialect.trim = flag(0).then_some(flag(1));
    dialect.skip_empty_lines = flag(2).then_some(flag(3));
    dialect.strip_control = flag(4);
    dialect
}
