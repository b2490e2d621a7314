//! The tests of the language server. All of them speak the protocol to it.

mod cases;
mod corpus;
mod editor;
mod protocol;
mod text;
