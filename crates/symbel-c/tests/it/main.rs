//! The header, and hosts in C and C++ that are built with the system's compilers.

#[cfg(unix)]
mod debugger;
mod header;
#[cfg(unix)]
mod hosts;
