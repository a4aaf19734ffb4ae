//! What the generators write with: seeded names, readings and times.

use std::fmt::{Display, Write};

use fastrand::Rng;
use jiff::{Timestamp, tz::TimeZone};

/// 2025-03-01T00:00:00Z, a month before Europe's clocks change.
const START_MILLIS: i64 = 1_740_787_200_000;
pub const ISO: &str = "%Y-%m-%dT%H:%M:%S%.3fZ";

#[derive(Clone, Copy)]
pub enum Size {
    Bytes(usize),
    Rows(usize),
}

/// An instrument, with a range and a resolution of its own.
#[derive(Clone)]
pub struct Sensor {
    pub name: String,
    scale: f64,
    decimals: u32,
}

pub struct Pen {
    pub text: String,
    pub rng: Rng,
    pub zone: TimeZone,
    pub decimal_mark: char,
    /// What stands for the one reading in 200 that is missing.
    pub missing: &'static str,
    size: Size,
}

impl Pen {
    pub fn new(seed: u64, size: Size) -> Self {
        let rng = Rng::with_seed(seed);
        Self { text: String::new(), rng, zone: TimeZone::UTC, decimal_mark: '.', missing: "", size }
    }

    /// Calls `row` with rising numbers until the file has its size.
    pub fn rows(&mut self, mut row: impl FnMut(&mut Self, i64)) {
        for number in 0.. {
            match self.size {
                Size::Bytes(bytes) if self.text.len() >= bytes => break,
                Size::Rows(rows) if number >= rows => break,
                _ => row(self, number as i64),
            }
        }
    }

    pub fn put(&mut self, text: impl Display) -> &mut Self {
        write!(self.text, "{text}").expect("a string takes any text");
        self
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    pub fn sensors(&mut self, count: usize) -> Vec<Sensor> {
        let sensor = |number| {
            let quantity = self.pick(&["Temp", "Pressure", "Flow", "Level", "Torque", "kWh"]);
            let name = format!("Line{}.Cell{number}.{quantity}", self.rng.u8(..24));
            Sensor { name, scale: self.pick(&[1.0, 10.0, 100.0, 1e3, 2e4]), decimals: self.pick(&[1, 2, 2, 3, 4]) }
        };
        (0..count).map(sensor).collect()
    }

    /// Writes `first`, the names of new sensors each after `between`, and `end`.
    pub fn header(&mut self, first: &str, count: usize, between: &str, end: &str) -> Vec<Sensor> {
        let sensors = self.sensors(count);
        self.put(first);
        sensors.iter().for_each(|sensor| _ = self.put(between).put(&sensor.name));
        self.put(end);
        sensors
    }

    /// Writes the time so many milliseconds after the start.
    pub fn time(&mut self, pattern: &str, millis: i64) -> &mut Self {
        let instant = Timestamp::from_millisecond(START_MILLIS + millis).expect("the time is in range");
        self.put(self.zone.to_datetime(instant).strftime(pattern))
    }

    pub fn epoch_nanos(&mut self, nanos: i64) -> &mut Self {
        self.put(START_MILLIS * 1_000_000 + nanos)
    }

    /// Close to normally distributed, around 0 with a deviation of 1.
    pub fn noise(&mut self) -> f64 {
        (self.rng.f64() + self.rng.f64() + self.rng.f64() - 1.5) * 2.0
    }

    pub fn level(&mut self, sensor: &Sensor) -> f64 {
        sensor.scale * (1.0 + 0.6 * self.noise())
    }

    pub fn reading(&mut self, sensor: &Sensor) -> &mut Self {
        if self.rng.u8(..200) == 0 {
            return self.put(self.missing);
        }
        let (level, unit) = (self.level(sensor), 10_u64.pow(sensor.decimals));
        let (sign, steps) = (if level < 0.0 { "-" } else { "" }, (level.abs() * unit as f64) as u64);
        let (mark, width) = (self.decimal_mark, sensor.decimals as usize);
        self.put(format_args!("{sign}{}{mark}{:0width$}", steps / unit, steps % unit))
    }

    /// Writes a reading of each sensor, each after `between`, and `end`.
    pub fn readings(&mut self, sensors: &[Sensor], between: &str, end: &str) {
        for sensor in sensors {
            self.text.push_str(between);
            self.reading(sensor);
        }
        self.text.push_str(end);
    }

    /// A whole file of ISO times and `count` columns, whose cells `cell` writes from the column's position and sensor.
    pub fn table(&mut self, count: usize, mut cell: impl FnMut(&mut Self, usize, &Sensor)) {
        let sensors = self.header("time", count, ",", "\n");
        self.rows(|pen, row| {
            pen.time(ISO, 250 * row);
            for (position, sensor) in sensors.iter().enumerate() {
                cell(pen.put(','), position, sensor);
            }
            pen.put('\n');
        });
    }

    /// A whole file of ISO times and `count` columns of readings.
    pub fn plain_table(&mut self, count: usize) {
        self.table(count, |pen, _, sensor| _ = pen.reading(sensor));
    }

    /// A whole file with a reading per row, from the sensor that `choose` picks for the row's number.
    pub fn reading_per_row(&mut self, count: usize, mut choose: impl FnMut(&mut Rng, i64) -> (usize, i64)) {
        let sensors = self.sensors(count);
        self.put("tag,time,value,quality\n").rows(|pen, row| {
            let (chosen, millis) = choose(&mut pen.rng, row);
            let quality = match pen.rng.u8(..100) {
                0 => 0,
                1 | 2 => 64,
                _ => 192,
            };
            let sensor = &sensors[chosen];
            pen.put(&sensor.name).put(',').time(ISO, millis).put(',').reading(sensor).put(',').put(quality).put('\n');
        });
    }

    /// Report by exception: at each instant, a random few of `count` tags change.
    pub fn changes(&mut self, count: usize) {
        let mut millis = 0;
        self.reading_per_row(count, |rng, _| {
            if rng.u8(..10) == 0 {
                millis += rng.i64(100..1900);
            }
            (rng.usize(..count), millis)
        });
    }
}
