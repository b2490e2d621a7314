//! `symbel debug`: a terminal client of the adapter, which runs on another thread.

use std::io;

use symbel::debug::{Handshake, json};

use crate::debugging::{self, Keys, Link, Terminal};
use crate::failure::Outcome;

#[derive(clap::Args)]
pub struct Args {
    /// Attach to the game that listens at this port or host:port.
    #[arg(long, value_name = "ADDRESS", conflicts_with_all = ["command", "seed"])]
    attach: Option<String>,
    /// The start of the random sequence.
    #[arg(long, value_name = "N", default_value_t = 0, allow_negative_numbers = true)]
    seed: i64,
    /// The program to launch, then what its `args()` gives.
    #[arg(value_names = ["FILE", "ARGS"], required_unless_present = "attach", trailing_var_arg = true, num_args = 1..)]
    command: Vec<String>,
}

pub fn execute(Args { attach, seed, command }: Args) -> Outcome {
    let ((requests, to_adapter), (from_adapter, replies)) = (io::pipe()?, io::pipe()?);
    std::thread::spawn(move || {
        let handshake = Handshake::on_streams(requests, replies).into_iter().flatten();
        handshake.for_each(|handshake| debugging::adapt(handshake, Keys::Shared));
    });
    let (opening, arguments) = match command.split_first() {
        Some((program, args)) => (
            "launch",
            json!({ "program": program, "args": args, "seed": seed, "stopOnEntry": true }),
        ),
        // A token on the command line would show in the list of processes.
        None => (
            "attach",
            json!({ "address": attach, "token": std::env::var("SYMBEL_DEBUG_TOKEN").ok() }),
        ),
    };
    Terminal::new(Link::new(from_adapter, to_adapter)).run(opening, arguments)
}
