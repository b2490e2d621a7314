//! The bytecode optimiser of Symbel.
