//! Writes records in a dialect, and samples in an output format.
