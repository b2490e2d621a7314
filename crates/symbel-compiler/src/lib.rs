//! The Symbel compiler: source text to bytecode.
