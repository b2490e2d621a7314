//! The C and C++ interface of Symbel: a static and a shared library for `include/symbel.h`.
//!
//! cbindgen writes that header from this crate, so the doc comments of its exports speak C. Rust
//! programs use the `symbel` crate instead.
//!
//! - Every export that can fail runs inside `error::report`, so no panic reaches C.
//! - Pointers arrive in types that say what the header promises of them (`Option<&T>`, `Text`, `Value`).
//!   Only C can make the last two from a raw address, which is what makes their methods safe.
//! - Callbacks are `C-unwind`, so a C++ exception that leaves one aborts the process.

// Nearly every module exports a symbol or follows a pointer from C.
#![allow(unsafe_code)]

mod error;
mod ffi;
mod host;
mod loader;
mod sources;
mod value;
mod vm;
