//! Runs the `symbel` command as a user does.

mod build;
mod check;
mod debug;
mod doc;
mod fmt;
mod lsp;
mod manual;
mod new;
mod profile;
mod repl;
mod run;
mod saving;
mod story;
mod support;
mod test;
