//! Runs the `symbel` command as a user does.

mod build;
mod check;
mod doc;
mod fmt;
mod manual;
mod new;
mod profile;
mod run;
mod support;
mod test;
