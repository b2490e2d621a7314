//! Link-time symbol sets for Rust and C.
