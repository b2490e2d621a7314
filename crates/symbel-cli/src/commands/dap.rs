//! `symbel dap`: the debug adapter, on the standard streams.

use std::io;

use symbel::debug::Handshake;

use crate::debugging::{self, Keys};
use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Args {}

pub fn execute(Args {}: Args) -> Outcome {
    let handshake = Handshake::on_streams(io::stdin(), io::stdout());
    let handshake = handshake.map_err(|error| Failure::Usage(format!("the client: {error}")))?;
    handshake.into_iter().for_each(|handshake| debugging::adapt(handshake, Keys::Taken));
    Ok(())
}
