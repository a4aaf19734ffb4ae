use fastrand::Rng;
use time::{Duration, OffsetDateTime, UtcOffset};

use crate::support::parser;

/// A way to write a time, its format, and the nanoseconds that it keeps.
type Writing = (fn(OffsetDateTime) -> String, &'static str, i128);

const WRITINGS: [Writing; 5] = [
    (
        |at| format!("{}T{:02}:{:02}:{:02}.{:09}Z", at.date(), at.hour(), at.minute(), at.second(), at.nanosecond()),
        "null",
        1,
    ),
    (
        |at| {
            format!(
                "{} {}:{}:{}.{}",
                at.date(),
                at.hour(),
                at.minute(),
                at.second(),
                format!("{:03}0", at.millisecond()).trim_end_matches("00").to_owned() + "0"
            )
        },
        r#""%F %T%.f""#,
        1_000_000,
    ),
    (
        |at| {
            format!(
                "{}/{}/{} {}:{:02} {}",
                at.month() as u8,
                at.day(),
                at.year(),
                (at.hour() + 11) % 12 + 1,
                at.minute(),
                if at.hour() < 12 { "AM" } else { "PM" }
            )
        },
        r#"{"auto": "month-first"}"#,
        60_000_000_000,
    ),
    (
        |at| {
            format!(
                "{:02}{:02}{:02} {} {:.3} {}",
                at.hour(),
                at.minute(),
                at.second(),
                at.day(),
                at.month().to_string(),
                at.year()
            )
        },
        r#"{"dotnet": "HHmmss d MMM yyyy"}"#,
        1_000_000_000,
    ),
    (
        |at| {
            let at = at.to_offset(UtcOffset::from_hms(-3, -30, 0).unwrap());
            format!(
                "{:.3} {} {:02}:{:02}:{:02}:{}-03:30",
                at.weekday().to_string(),
                at.date(),
                at.hour(),
                at.minute(),
                at.second(),
                at.millisecond()
            )
        },
        r#""%a %F %T:%3L%z""#,
        1_000_000,
    ),
];

#[test]
fn a_time_is_read_right_whatever_came_before_it() {
    let mut random = Rng::with_seed(4);
    for (write, format, kept) in WRITINGS {
        let (mut at, mut text, mut expected) = (OffsetDateTime::UNIX_EPOCH, String::new(), Vec::new());
        for _ in 0..20_000 {
            let reach = 10_i64.pow(random.u32(..17));
            at += Duration::nanoseconds(random.i64(-reach..=reach));
            text += &format!("{};1\n", write(at));
            expected.push(at.unix_timestamp_nanos().div_euclid(kept) * kept);
        }
        let spec = format!(
            r#"{{"dialect": {{"delimiter": ";"}}, "table": {{"header": false}}, "time": {{"column": 1, "format": {format}, "zone": "UTC"}}}}"#
        );
        let read: Vec<_> = parser(&spec)
            .slice(text.as_bytes())
            .map(|sample| i128::from(sample.unwrap().time().unix_nanos()))
            .collect();
        assert!(
            read == expected,
            "{format}: {:?}",
            read.iter().zip(&expected).zip(text.lines()).find(|((read, expected), _)| read != expected)
        );
    }
}

#[test]
fn a_year_of_local_times_comes_back_in_either_order() {
    let start = OffsetDateTime::from_unix_timestamp(1_704_067_200).unwrap();
    let summer = start + Duration::hours(90 * 24 + 1)..start + Duration::hours(300 * 24 + 1);
    let mut instants: Vec<_> = (0..366 * 48).map(|step| start + Duration::minutes(30 * step)).collect();
    for _ in 0..2 {
        let local = |at: &OffsetDateTime| *at + Duration::hours(if summer.contains(at) { 2 } else { 1 });
        let text: String = instants
            .iter()
            .map(local)
            .map(|at| format!("{} {:02}:{:02},1\n", at.date(), at.hour(), at.minute()))
            .collect();
        let read: Vec<OffsetDateTime> = parser(r#"{"time": {"zone": "Europe/Berlin"}}"#)
            .slice(text.as_bytes())
            .map(|sample| sample.unwrap().time().into())
            .collect();
        assert!(read == instants);
        instants.reverse();
    }
}
