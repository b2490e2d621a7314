//! Tests of layouts, arithmetic, analyses and the verifier.

mod analysis;
mod file;
mod layout;
mod scalar;
mod verify;
