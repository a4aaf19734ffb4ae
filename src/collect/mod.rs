//! A drop folder that never loses a file.
