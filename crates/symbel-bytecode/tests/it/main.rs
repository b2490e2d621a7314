//! Tests of layouts, analyses and the verifier.

mod analysis;
mod layout;
mod verify;
