//! What headers and unit rows usually say.

use crate::table::loose;

/// The lower-case words of a name, parted also where a capital follows a small letter.
fn words(name: &str) -> Vec<String> {
    let mut parted = String::new();
    for letter in name.chars().take(100) {
        if letter.is_uppercase() && parted.ends_with(char::is_lowercase) {
            parted.push(' ');
        }
        parted.push(letter);
    }
    loose(&parted)
        .split(|letter: char| !letter.is_alphabetic())
        .filter(|word| !word.is_empty())
        .map(str::to_owned)
        .collect()
}

/// Those words, joined.
fn letters(name: &str) -> String {
    if !name.is_ascii() {
        return words(name).concat();
    }
    let mut letters = String::with_capacity(name.len().min(100));
    letters.extend(name.bytes().take(100).filter(u8::is_ascii_alphabetic).map(|letter| char::from(letter | 0x20)));
    letters
}

fn is_one_of(word: &str, known: &str) -> bool {
    known.contains(word) && known.split(' ').any(|known| known == word)
}

pub(super) fn speaks_of_time(name: &str) -> bool {
    const TIME: &str = "time date datetime timestamp timestamps stamp ts t utc epoch unix unixtime when day clock logged \
        localtime utctime timestring zeit datum uhrzeit zeitstempel zeitpunkt heure horodatage horodate fecha hora \
        ora giorno tijd tijdstip tid dato czas 时间 日期 時間 日時 время дата";
    let words = words(name);
    let is_time = |word: &String| is_one_of(word, TIME) && (word.len() > 1 || words.len() == 1);
    words.iter().any(is_time) && !words.iter().any(|word| word == "zone")
}

/// Whether a column of this name would hold the rest of a time: hours beside a date, or fractions beside a clock.
pub(super) fn is_finer_time(name: &str, has_clock: bool) -> bool {
    const CLOCK: &str = "time hour hours hr hh hhmm hourending zeit uhrzeit stunde heure hora ora uur tijd";
    const FRACTION: &str = "ms msec millis millisecond milliseconds millitm";
    is_one_of(&letters(name), if has_clock { FRACTION } else { CLOCK })
}

/// What a column is in a file with a reading per row.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Tag,
    Value,
    Quality,
    Type,
    Unit,
    Description,
}

impl Role {
    pub fn of(name: &str) -> Option<Self> {
        const NAMES: [(Role, &str); 6] = [
            (
                Role::Tag,
                "tag tagname tagid name point pointname pointid sensor sensorname sensorid variable variablename varname \
                signal signalname channel metric parameter item itemid series measurement messstelle",
            ),
            (Role::Value, "value val reading varvalue tagvalue wert messwert valeur valor valore waarde"),
            (Role::Quality, "quality qualitycode qualityflag status statuscode flag qualität qualité"),
            (Role::Type, "datatype valuetype type"),
            (Role::Unit, "unit units uom engunits einheit unité"),
            (Role::Description, "description desc comment"),
        ];
        let name = letters(name);
        NAMES.iter().find(|(_, names)| is_one_of(&name, names)).map(|&(role, _)| role)
    }
}

/// Whether a cell can hardly be anything but a unit.
pub(super) fn is_plainly_unit(cell: &str) -> bool {
    let enclosed = |open, close| cell.starts_with(open) && cell.ends_with(close);
    enclosed('[', ']') || enclosed('(', ')') || (cell.starts_with(['°', '%', '℃']) && cell.chars().count() <= 4)
}

pub(super) fn may_be_unit(cell: &str) -> bool {
    const UNITS: &str = "v mv kv a ma w kw mw wh kwh mwh va kva var kvar hz c f k degc degf deg pa hpa kpa mpa bar mbar psi \
        m mm cm km ft in l ml m3 m³ g kg t n nm s ms min h rpm ppm ppb lux db ohm ph ntu volts amps - utc";
    let is_known = |part: &str| is_one_of(part.trim_end_matches(['2', '²', '^']), UNITS);
    is_plainly_unit(cell) || (cell.len() <= 12 && loose(cell).split('/').all(is_known))
}
