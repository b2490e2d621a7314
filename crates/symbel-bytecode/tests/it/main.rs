//! Tests of layouts, analyses and the verifier.

mod analysis;
mod file;
mod layout;
mod verify;
