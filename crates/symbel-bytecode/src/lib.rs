//! The instruction set, module format and verifier of Symbel.
