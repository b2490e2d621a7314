//! Tests of the native engine, most of them against the interpreter.

mod opcodes;
mod policies;
mod random;
mod stack;
mod support;
