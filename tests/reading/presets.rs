use csv_series::{Parser, spec::Preset};

use crate::support::{assert_mentions, show};

fn read(preset: Preset, text: impl AsRef<[u8]>) -> Vec<String> {
    let mut spec = preset.spec();
    spec.time.zone.get_or_insert("+01:00".into());
    Parser::new(&spec).unwrap().slice(text.as_ref()).map(show).collect()
}

#[test]
fn campbell_toa5() {
    let text = r#""TOA5","Ridge","CR300","812","CR300.Std.10","CPU:met.CR300","4410","Hourly"
"TIMESTAMP","RECORD","AirT"
"TS","RN","Deg C"
"","","Avg"
"2025-03-01 01:00:00.5",7,"NAN"
"#;
    assert_eq!(
        read(Preset::CampbellToa5, text)[1],
        r#"AirT{station="Ridge", table="Hourly"} 2025-03-01T00:00:00.5Z null no data unit=Deg C"#
    );
}

#[test]
fn hobo() {
    let text = r##""Plot Title: Weir"
"#","Date Time, GMT-05:00","Temp, °F (LGR S/N: 11, SEN S/N: 21, LBL: top)","Temp, °F (LGR S/N: 11, SEN S/N: 22)","Stopped (LGR S/N: 11)"
1,03/04/25 01:30:00 PM,41.5,40
2,03/04/25 01:45:00 PM,,,Logged
"##;
    assert_eq!(
        read(Preset::Hobo, text),
        [
            r#"Temp{label="top", logger="11", sensor="21"} 2025-03-04T18:30:00Z 41.5 unit=°F"#,
            r#"Temp{logger="11", sensor="22"} 2025-03-04T18:30:00Z 40.0 unit=°F"#,
            r#"Stopped{logger="11"} 2025-03-04T18:45:00Z "Logged""#,
        ]
    );
}

#[test]
fn nem12() {
    let day = |date: &str, flag: &str| format!("300,{date},{}{flag},,,20250305010000,\n", "1.5,".repeat(48));
    let text = format!(
        "100,NEM12,202503050100,A,B\n200,N1,E1,1,E1,N1,77,kWh,30,\n{}{}400,1,47,A,,\n400,48,48,S14,1,\n400,40,49,A,,\n900\n",
        day("20250301", "A"),
        day("20250302", "V")
    );
    let mut items = read(Preset::Nem12, text);
    assert_mentions(&items.remove(48), "line 7");
    assert_eq!((items.len(), items[0].as_str()), (96, "N1.E1 2025-02-28T14:30:00Z 1.5 unit=kWh"));
    assert_eq!(
        items[94..],
        ["N1.E1 2025-03-02T13:30:00Z 1.5 unit=kWh", "N1.E1 2025-03-02T14:00:00Z 1.5 uncertain unit=kWh"]
    );
}

#[test]
fn usgs_rdb() {
    let text = "# notes\nagency_cd\tsite_no\tdatetime\ttz_cd\t1_00060\t1_00060_cd\n5s\t15s\t20d\t6s\t14n\t10s\n\
        USGS\t0100\t2024-11-03 01:30\tMDT\t12.5\tP:e\nUSGS\t0100\t2024-11-03 01:30\tMST\tIce\tP\n";
    assert_eq!(
        read(Preset::UsgsRdb, text),
        ["0100.1_00060 2024-11-03T07:30:00Z 12.5 uncertain", "0100.1_00060 2024-11-03T08:30:00Z null no data"]
    );
}

#[test]
fn labview_lvm() {
    let text = b"LabVIEW Measurement\t\nDecimal_Separator\t,\nDate\t2025/03/01\nTime\t09:00:00\n***End_of_Header***\t\n\t\n\
        Date\t2025/03/01\t\nTime\t10:00:00,25\t\n***End_of_Header***\t\t\nX_Value\tT \xB0C\tComment\n0,000000\t20,125000\n0,500000\t21,000000\tlid\n";
    assert_eq!(
        read(Preset::LabviewLvm, text),
        ["T °C 2025-03-01T09:00:00.25Z 20.125", "T °C 2025-03-01T09:00:00.75Z 21.0"]
    );
}

#[test]
fn perfmon() {
    let text = "\"(PDH-CSV 4.0) (W. Europe Standard Time)(-60)\",\"\\\\HMI\\Memory\\Pages/sec\"\r\n\
        \"03/04/2025 10:00:00.125\",\" \"\r\n\"03/04/2025 10:00:01.125\",\"7.5\"\r\n";
    assert_eq!(read(Preset::Perfmon, text), [r"\\HMI\Memory\Pages/sec 2025-03-04T09:00:01.125Z 7.5"]);
}

#[test]
fn wincc() {
    let text = "\"VarName\";\"TimeString\";\"VarValue\";\"Validity\";\"Time_ms\"\r\n\"Level\";\"01.03.2025 12:00:01\";61,5;1;45717500011,5741\r\n\
        \"$RT_OFF$\";\"01.03.2025 12:00:02\";0;2;45717500023,1481\r\n\"Level\";\"01.03.2025 18:00:00\";0;0;45717750000\r\n\"$RT_COUNT$\";4;;;\r\n";
    assert_eq!(read(Preset::Wincc, text), ["Level 2025-03-01T11:00:01Z 61.5", "Level 2025-03-01T17:00:00Z 0.0 bad"]);
}
