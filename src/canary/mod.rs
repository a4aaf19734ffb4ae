//! Translates the configurations of Canary's CSV Collector.
