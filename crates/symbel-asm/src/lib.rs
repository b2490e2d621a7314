//! The assembler and disassembler for Symbel bytecode.
