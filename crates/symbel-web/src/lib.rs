//! The compiler and the interpreter behind an interface small enough to cross into JavaScript.
//!
//! A [`Runtime`] answers [`Request`]s, and speaks to its page through a [`Page`]. Built for
//! `wasm32-unknown-unknown` as a `cdylib`, the crate exports one runtime as two C functions;
//! `web/src/runtime` is their other side. All else is portable, and needs no clock, file or thread.

#[cfg(target_family = "wasm")]
mod abi;
#[cfg(feature = "compiler")]
mod compile;
mod page;
mod protocol;
mod session;
mod slots;

use std::collections::BTreeMap;
use std::sync::Arc;

pub use page::{Channel, Page};
pub use protocol::{Reply, Request};
use session::Session;

/// The content of each file, by its path.
type Files = Arc<BTreeMap<String, Vec<u8>>>;

/// Some files, and at most one running program.
pub struct Runtime {
    page: Page,
    files: Files,
    session: Option<Session>,
}

impl Runtime {
    /// A runtime with no files and no program.
    pub fn new(page: Page) -> Runtime {
        Runtime { page, files: Files::default(), session: None }
    }

    /// Carries out a request in JSON, which may come with `bytes`, and sends the page its reply.
    pub fn serve(&mut self, request: &[u8], bytes: &[u8]) {
        let reply = serde_json::from_slice(request)
            .map_err(|error| format!("malformed request: {error}"))
            .and_then(|request| self.answer(request, bytes));
        self.page
            .send_json(Channel::Reply, &reply.unwrap_or_else(|refused| Reply::Refused { refused }));
    }

    fn answer(&mut self, request: Request, bytes: &[u8]) -> Result<Reply, String> {
        match request {
            Request::File { path } => {
                Arc::make_mut(&mut self.files).insert(path, bytes.to_vec());
                Ok(Reply::Done {})
            }
            #[cfg(feature = "compiler")]
            Request::Compile(options) => Ok(compile::compile(self.page, &self.files, &options)),
            #[cfg(feature = "compiler")]
            Request::Format { text } => {
                Ok(Reply::Formatted { text: symbel_syntax::format(&text).ok() })
            }
            #[cfg(feature = "compiler")]
            Request::Vocabulary => Ok(compile::vocabulary()),
            Request::Load(options) => {
                // The old heap goes first, as the two might not fit together.
                self.session = None;
                self.session = Some(Session::new(self.page, &self.files, bytes, options)?);
                Ok(Reply::Done {})
            }
            Request::Start => Ok(self.session()?.start()),
            Request::Tick { most } => Ok(self.session()?.tick(most)),
            Request::Save => {
                let save = self.session()?.save().map_err(|error| error.to_string())?;
                (self.page.send)(Channel::Bytes, &save);
                Ok(Reply::Done {})
            }
            Request::Restore => self.session()?.restore(bytes).map_err(|error| error.to_string()),
            Request::Answer { ok } => Ok(self.session()?.answer(ok.then(|| bytes.to_vec()))),
            Request::Input { line } => {
                self.session()?.give(line);
                Ok(Reply::Done {})
            }
        }
    }

    fn session(&mut self) -> Result<&mut Session, String> {
        self.session.as_mut().ok_or_else(|| "no program is loaded".to_owned())
    }
}
