use csv_series::Spec;
use csv_series_integrations::mail::attachments;

use crate::outline;

const MESSAGE: &str = "\
Subject: Readings
Content-Type: multipart/mixed; boundary=outer

--outer
Content-Type: text/plain

The files are attached.
--outer
Content-Type: text/csv; charset=windows-1252; name=stated.csv
Content-Transfer-Encoding: quoted-printable

time,=B0C
2025-01-01T00:00Z,1.=
5
--outer
Content-Type: text/csv
Content-Disposition: attachment; filename=unstated.csv
Content-Transfer-Encoding: base64

dGltZSywQwoyMDI1LTAxLTAxVDAwOjAwWiwyLjUK
--outer
Content-Type: message/rfc822

Subject: Forwarded
Content-Type: multipart/mixed; boundary=inner

--inner
Content-Type: application/octet-stream; name=forwarded.csv

time,flow
2025-01-01T00:00Z,3.5
--inner--
--outer--
";

fn read(message: &str, spec: &str) -> Vec<String> {
    let (files, spec) = (attachments(message.as_bytes()).unwrap(), Spec::from_json(spec).unwrap());
    files.iter().map(|file| format!("{}: {}", file.name, outline(file.read(&spec).unwrap()).join(" "))).collect()
}

#[test]
fn attachments_are_read_from_their_own_bytes() {
    for message in [MESSAGE.to_owned(), MESSAGE.replace('\n', "\r\n")] {
        assert_eq!(read(&message, "{}"), ["stated.csv: °C=1.5", "unstated.csv: Encoding", "forwarded.csv: flow=3.5"]);
        assert_eq!(read(&message, r#"{"encoding": "latin1"}"#)[1], "unstated.csv: °C=2.5");
    }
}

#[test]
fn a_message_that_is_cut_short_is_an_error() {
    for rest in ["LjUK", "=\n5", ".5\n--inner"] {
        let error = attachments(&MESSAGE.as_bytes()[..MESSAGE.find(rest).unwrap()]).unwrap_err();
        assert!(error.to_string().contains("cut short"), "{error}");
    }
}
