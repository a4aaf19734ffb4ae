//! The decimal and thousands marks of a locale, by its name.

use crate::{Error, Result};

/// The decimal mark and the thousands mark.
pub(super) type Marks = (char, Option<char>);

/// Languages, and the regions that differ from their language. A region on which systems disagree has no marks.
const LOCALES: [(Option<Marks>, &str); 7] = [
    (Some(('.', None)), "c posix"),
    (
        Some(('.', Some(','))),
        "en ja ko zh th he hi ms fil ga cy mt sw ta te ur es-mx es-us es-419 es-do es-gt es-hn es-ni es-pa es-pe es-pr es-sv",
    ),
    (Some((',', Some('.'))), "de es it nl pt da el id tr ro hr sl sr bs ca gl eu is mk vi fr-lu"),
    (Some((',', Some(' '))), "fr ru pl cs sk sv nb nn no fi hu uk bg be et lv lt kk sq af pt-pt pt-ao pt-mz es-cr"),
    (Some(('.', Some('\''))), "de-ch de-li it-ch"),
    (Some((',', None)), "de-at"),
    (
        None,
        "fr-ch en-za en-150 en-at en-be en-ch en-de en-dk en-fi en-nl en-se en-si en-id es-cu es-br es-bz ms-bn ms-id",
    ),
];

pub(super) fn host_marks() -> Result<Marks> {
    // `sys-locale` prefers the language of messages, which need not be that of numbers.
    let variables = ["LC_ALL", "LC_NUMERIC", "LANG"].into_iter().filter(|_| cfg!(unix));
    let name = variables.filter_map(|name| std::env::var(name).ok()).find(|name| !name.is_empty());
    let name = name.or_else(sys_locale::get_locale).unwrap_or_default();
    marks_of(&name).ok_or_else(|| {
        Error::spec(
            "CsvFileParsing.UseSystemCultureForValueParsing",
            format_args!(
                "the marks of the host's locale, {name:?}, are not known; set `LC_ALL`, or call `translate_with_marks`"
            ),
        )
    })
}

/// `name` is like `de-CH`, `sr-Latn-RS` or `de_DE.UTF-8@euro`.
fn marks_of(name: &str) -> Option<Marks> {
    let name = name.split(['.', '@']).next()?.to_lowercase();
    let mut parts = name.split(['-', '_']);
    let language = parts.next()?;
    let regional = parts.map(|region| format!("{language}-{region}"));
    let listed = |name: String| LOCALES.iter().find(|(_, names)| names.split(' ').any(|known| known == name));
    regional.chain([language.into()]).find_map(listed)?.0
}

#[cfg(test)]
mod tests {
    use super::marks_of;

    #[test]
    fn a_region_wins_over_its_language_and_the_unknown_is_not_guessed() {
        assert_eq!(marks_of("de_DE.UTF-8@euro"), Some((',', Some('.'))));
        assert_eq!(marks_of("de-CH"), Some(('.', Some('\''))));
        assert_eq!(marks_of("es_MX"), Some(('.', Some(','))));
        assert_eq!(marks_of("sr-Latn-RS"), Some((',', Some('.'))));
        assert_eq!(marks_of("C.UTF-8"), Some(('.', None)));
        assert_eq!([marks_of("en-ZA"), marks_of("tlh"), marks_of("")], [None; 3]);
    }
}
