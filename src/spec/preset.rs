use super::Spec;

/// A ready spec for a well-known kind of file. A preset is plain data, which can be changed like any other spec.
///
/// ```
/// use csv_series::{Parser, spec::Preset};
///
/// let mut spec = Preset::CampbellToa5.spec();
/// spec.time.zone = Some("-05:00".into());
/// let parser = Parser::new(&spec)?;
/// # Ok::<(), csv_series::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Preset {
    /// Campbell Scientific's TOA5 tables. It needs a zone.
    CampbellToa5,
    /// HOBOware's CSV export, which states its offset.
    Hobo,
    /// The Australian NEM12 interval meter file, in market time.
    Nem12,
    /// USGS instantaneous values as tab-delimited RDB, which state their zone.
    UsgsRdb,
    /// A LabVIEW measurement file of one segment with one X column. It needs a zone.
    LabviewLvm,
    /// Windows Performance Monitor's CSV or TSV log. It needs a zone.
    Perfmon,
    /// A Siemens WinCC panel's data log. It needs a zone.
    Wincc,
}

impl Preset {
    /// The preset's spec.
    pub fn spec(self) -> Spec {
        let json = match self {
            Self::CampbellToa5 => include_str!("presets/campbell-toa5.json"),
            Self::Hobo => include_str!("presets/hobo.json"),
            Self::Nem12 => include_str!("presets/nem12.json"),
            Self::UsgsRdb => include_str!("presets/usgs-rdb.json"),
            Self::LabviewLvm => include_str!("presets/labview-lvm.json"),
            Self::Perfmon => include_str!("presets/perfmon.json"),
            Self::Wincc => include_str!("presets/wincc.json"),
        };
        Spec::from_json(json).expect("the tests load every preset")
    }
}
