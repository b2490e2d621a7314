//! `symbel lsp`: serves one editor on the standard streams.

use std::io;

use symbel_lsp::Ending;

use crate::failure::{Failure, Outcome};

#[derive(clap::Args)]
pub struct Args {
    /// Changes nothing. Many editors pass it to every language server.
    #[arg(long)]
    stdio: bool,
}

pub fn execute(_: Args) -> Outcome {
    match symbel_lsp::serve(io::stdin(), io::stdout().lock(), symbel::LIBRARIES)? {
        Ending::Orderly => Ok(()),
        Ending::Abrupt => Err(Failure::Status(1)),
    }
}
