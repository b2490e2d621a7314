//! Drives the debugger through its protocol, on loopback sockets.

mod attaching;
mod breakpoints;
mod client;
mod connections;
mod corpus;
mod history;
mod stepping;
mod values;
