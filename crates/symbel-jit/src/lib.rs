//! The native-code engine of Symbel.
