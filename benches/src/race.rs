//! Timing: the sides take turns, and the best time of each counts.

use std::{hint::black_box, time::Instant};

use crate::{Options, sums::Sums};

/// Shorter work is repeated until it takes this long.
const LEAST_SECONDS: f64 = 0.01;
/// A race that has taken this long ends after its second round.
const PATIENCE_SECONDS: f64 = 4.0;

/// The best time of one side, and what it computed.
#[derive(Clone, Copy)]
pub struct Timing {
    pub seconds: f64,
    pub sums: Sums,
}

pub type Side<'a> = &'a dyn Fn() -> Sums;

/// Times sides that do different jobs.
pub fn time<const N: usize>(options: &Options, sides: [Side<'_>; N]) -> [Timing; N] {
    let mut best = [Timing { seconds: f64::INFINITY, sums: Sums::default() }; N];
    let begun = Instant::now();
    for round in 0..options.runs {
        if round >= 2 && begun.elapsed().as_secs_f64() > PATIENCE_SECONDS {
            break;
        }
        for (side, best) in sides.iter().zip(&mut best) {
            let repeats = (LEAST_SECONDS / best.seconds).max(1.0) as u32;
            let start = Instant::now();
            for _ in 0..repeats {
                best.sums = black_box(black_box(side)());
            }
            best.seconds = best.seconds.min(start.elapsed().as_secs_f64() / f64::from(repeats));
        }
    }
    best
}

/// Times sides that do the same job, and gives their seconds.
pub fn race<const N: usize>(options: &Options, sides: [Side<'_>; N]) -> [f64; N] {
    let timings = time(options, sides);
    agree(&timings);
    timings.map(|timing| timing.seconds)
}

/// Stops the benchmark unless all computed the same, and more than nothing.
#[track_caller]
pub fn agree(timings: &[Timing]) {
    assert!(timings[0].sums.count > 0, "nothing was read: {:?}", timings[0].sums);
    for (side, timing) in timings.iter().enumerate() {
        assert_eq!(timings[0].sums, timing.sums, "side {side} computed other sums than the first");
    }
}
