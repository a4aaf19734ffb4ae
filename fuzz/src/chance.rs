//! Choices that follow from the input, so that a failing input fails again.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    io::{self, Read},
};

use fastrand::Rng;

#[derive(Clone)]
pub struct Chance(Rng);

impl Chance {
    pub fn new(input: &[u8]) -> Self {
        let mut hasher = DefaultHasher::new();
        input.hash(&mut hasher);
        Self(Rng::with_seed(hasher.finish()))
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.0.usize(..count) == 0
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.usize(..count)
    }

    /// The bytes in chunks: all tiny, all small or some large, and larger in a large file.
    pub fn trickle<'a>(&mut self, bytes: &'a [u8]) -> Trickle<'a> {
        let most = [1, 3, 17, 200][self.below(4)] * (1 + bytes.len() / 512);
        Trickle { bytes, most, rng: self.0.fork() }
    }

    /// The file with the lines from one of its first on repeated, until it is `length` long.
    pub fn lengthen(&mut self, file: &[u8], length: usize) -> Vec<u8> {
        let starts: Vec<_> = (1..file.len()).filter(|&at| file[at - 1] == b'\n').take(4).collect();
        let body = &file[starts.get(self.below(starts.len().max(1))).copied().unwrap_or(0)..];
        let mut long = file.to_vec();
        while long.len() < length && !body.is_empty() {
            long.extend_from_slice(body);
        }
        long
    }
}

/// Bytes that come in chunks of chance lengths, as an iterator or a stream.
pub struct Trickle<'a> {
    bytes: &'a [u8],
    most: usize,
    rng: Rng,
}

impl<'a> Trickle<'a> {
    fn take_at_most(&mut self, length: usize) -> &'a [u8] {
        let chunk;
        (chunk, self.bytes) = self.bytes.split_at(self.rng.usize(1..=self.most).min(length).min(self.bytes.len()));
        chunk
    }
}

impl<'a> Iterator for Trickle<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        Some(self.take_at_most(usize::MAX)).filter(|chunk| !chunk.is_empty())
    }
}

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.take_at_most(buffer.len()).read(buffer)
    }
}
