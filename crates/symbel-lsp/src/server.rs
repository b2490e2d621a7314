//! The conversation with one client: its life cycle, and which feature answers which method.
//!
//! Messages are handled in order on one thread. An edit only changes a text. Diagnostics wait until no
//! message does, so a burst of edits costs one check, and a completion does not queue behind one.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::Receiver;
use std::time::Duration;

use lsp_server::{ErrorCode, Message, Notification, Request};
use lsp_types::{
    DidChangeTextDocumentParams, DidChangeWatchedFilesParams, DidChangeWorkspaceFoldersParams,
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, LanguageKind,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, from_value, json};

use crate::Ending;
use crate::features::{
    Client, Context, completion, diagnostics, formatting, hover, navigation, rename, signature,
    symbols, tokens,
};
use crate::protocol::{self, Incoming, Malformed, Refusal, uri};
use crate::workspace::{Document, Workspace, is_library};

/// How long the client must be silent before files are checked. An editor sends a keystroke's edit and
/// its request for completions a moment apart.
const QUIET: Duration = Duration::from_millis(3);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Running,
    ShutDown,
}

pub struct Server<W> {
    output: W,
    phase: Phase,
    client: Client,
    workspace: Workspace,
    published: diagnostics::Published,
    /// Whether a file has changed since diagnostics were last published.
    is_stale: bool,
    queue: VecDeque<Incoming>,
}

impl<W: Write> Server<W> {
    pub fn new(output: W, libraries: &'static [(&'static str, &'static str)]) -> Server<W> {
        Server {
            output,
            phase: Phase::Starting,
            client: Client::default(),
            workspace: Workspace::new(libraries),
            published: diagnostics::Published::default(),
            is_stale: false,
            queue: VecDeque::new(),
        }
    }

    pub fn run(mut self, input: &Receiver<Incoming>) -> io::Result<Ending> {
        loop {
            self.queue.extend(input.try_iter());
            if self.queue.is_empty() && self.is_stale {
                match input.recv_timeout(QUIET) {
                    Ok(message) => self.queue.push_back(message),
                    Err(_) => self.publish()?,
                }
            }
            match self.queue.pop_front().or_else(|| input.recv().ok()) {
                None => break,
                Some(Ok(Message::Notification(it))) if it.method == "exit" => break,
                Some(Ok(Message::Notification(it))) => self.notice(it)?,
                Some(Ok(Message::Request(Request { id, method, params }))) => {
                    let answer = match self.is_cancelled(&json!(id)) {
                        true => Err(Refusal::new(ErrorCode::RequestCanceled, "cancelled")),
                        false => survive(|| self.answer(&method, params)).and_then(|it| it),
                    };
                    protocol::respond(&mut self.output, &id, answer)?;
                }
                Some(Ok(Message::Response(_))) => {}
                Some(Err(Malformed(id, refusal))) => {
                    protocol::respond(&mut self.output, &id, Err(refusal))?;
                }
            }
        }
        Ok(if self.phase == Phase::ShutDown { Ending::Orderly } else { Ending::Abrupt })
    }

    fn is_cancelled(&self, id: &Value) -> bool {
        self.queue.iter().any(|message| {
            matches!(message, Ok(Message::Notification(it))
                if it.method == "$/cancelRequest" && it.params["id"] == *id)
        })
    }

    fn answer(&mut self, method: &str, params: Value) -> Result<String, Refusal> {
        match (self.phase, method) {
            (Phase::Starting, "initialize") => return Ok(self.initialize(&params).to_string()),
            (Phase::Starting, _) => {
                return Err(Refusal::new(
                    ErrorCode::ServerNotInitialized,
                    "send `initialize` first",
                ));
            }
            (Phase::Running, "initialize") | (Phase::ShutDown, _) => {
                return Err(Refusal::new(ErrorCode::InvalidRequest, "it is too late for this"));
            }
            (Phase::Running, "shutdown") => {
                (self.phase, self.is_stale) = (Phase::ShutDown, false);
                return Ok(Value::Null.to_string());
            }
            (Phase::Running, _) => self.workspace.start_round(),
        }
        let call =
            Call { context: Context { workspace: &self.workspace, client: &self.client }, params };
        match method {
            "textDocument/completion" => call.with(completion::complete),
            "textDocument/hover" => call.with(hover::hover),
            "textDocument/signatureHelp" => call.with(signature::help),
            "textDocument/definition" => call.with(navigation::definition),
            "textDocument/implementation" => call.with(navigation::implementations),
            "textDocument/references" => call.with(navigation::references),
            "textDocument/documentHighlight" => call.with(navigation::highlights),
            "textDocument/prepareRename" => call.try_with(rename::prepare),
            "textDocument/rename" => call.try_with(rename::rename),
            "textDocument/documentSymbol" => call.with(symbols::outline),
            "workspace/symbol" => call.with(symbols::search),
            "textDocument/semanticTokens/full" => call.with(tokens::full),
            "textDocument/formatting" => call.with(formatting::format),
            _ => Err(Refusal::new(ErrorCode::MethodNotFound, format!("unknown method `{method}`"))),
        }
    }

    fn initialize(&mut self, params: &Value) -> Value {
        self.phase = Phase::Running;
        self.client = Client::new(params);
        let folders = params["workspaceFolders"].as_array().into_iter().flatten();
        let uris = folders.map(|folder| &folder["uri"]).chain([&params["rootUri"]]);
        self.workspace.folders = uris.filter_map(|it| uri::to_path(it.as_str()?)).collect();
        json!({
            "serverInfo": { "name": "symbel", "version": env!("CARGO_PKG_VERSION") },
            "capabilities": {
                "positionEncoding": "utf-16",
                "textDocumentSync": { "openClose": true, "change": 2, "save": true },
                "completionProvider": { "triggerCharacters": [".", "#"] },
                "hoverProvider": true,
                "signatureHelpProvider": { "triggerCharacters": ["(", ","] },
                "definitionProvider": true,
                "implementationProvider": true,
                "referencesProvider": true,
                "documentHighlightProvider": true,
                "renameProvider": match self.client.prepares_renames {
                    true => json!({ "prepareProvider": true }),
                    false => json!(true),
                },
                "documentSymbolProvider": true,
                "workspaceSymbolProvider": true,
                "semanticTokensProvider": {
                    "legend": { "tokenTypes": tokens::TYPES, "tokenModifiers": tokens::MODIFIERS },
                    "full": true,
                },
                "documentFormattingProvider": true,
                "workspace": {
                    "workspaceFolders": { "supported": true, "changeNotifications": true },
                },
            },
        })
    }

    fn notice(&mut self, Notification { method, params }: Notification) -> io::Result<()> {
        if self.phase != Phase::Running {
            return Ok(());
        } else if method == "initialized" && self.client.watches_files {
            let registration = json!({ "registrations": [{
                "id": "scripts",
                "method": "workspace/didChangeWatchedFiles",
                "registerOptions": { "watchers": [{ "globPattern": "**/*.sy" }] },
            }] });
            let request = Request::new(0.into(), "client/registerCapability".into(), registration);
            return Message::from(request).write(&mut self.output);
        }
        match self.follow_change(&method, params) {
            Ok(()) => Ok(()),
            Err(error) => self.log(&format!("ignored `{method}`: {error}")),
        }
    }

    fn follow_change(&mut self, method: &str, params: Value) -> serde_json::Result<()> {
        let files = &mut self.workspace.files;
        match method {
            "textDocument/didOpen" => {
                let it = from_value::<DidOpenTextDocumentParams>(params)?.text_document;
                let path = files.path_of(&it.uri);
                let is_assembly = path.ends_with(".dasm")
                    || it.language_id == LanguageKind::Custom("symbel-asm".into());
                if !is_library(&path) {
                    self.published.renew(&path);
                    files
                        .open
                        .insert(path, Document::new(it.uri, it.version, it.text, is_assembly));
                }
            }
            "textDocument/didChange" => {
                let it: DidChangeTextDocumentParams = from_value(params)?;
                let path = files.path_of(&it.text_document.text_document_identifier.uri);
                if let Some(document) = files.open.get_mut(&path) {
                    self.published.renew(&path);
                    document.version = it.text_document.version;
                    it.content_changes.into_iter().for_each(|change| document.apply(change));
                }
            }
            "textDocument/didClose" => {
                let it: DidCloseTextDocumentParams = from_value(params)?;
                let path = files.path_of(&it.text_document.uri);
                files.open.remove(&path);
                files.forget(&path);
            }
            "textDocument/didSave" => {}
            "workspace/didChangeWatchedFiles" => {
                for change in from_value::<DidChangeWatchedFilesParams>(params)?.changes {
                    files.forget(&files.path_of(&change.uri));
                }
            }
            "workspace/didChangeWorkspaceFolders" => {
                let event = from_value::<DidChangeWorkspaceFoldersParams>(params)?.event;
                let removed: Vec<_> =
                    event.removed.iter().map(|it| files.path_of(&it.uri)).collect();
                self.workspace.folders.retain(|folder| !removed.contains(folder));
                let added = event.added.iter().filter_map(|it| uri::to_path(&it.uri.0));
                self.workspace.folders.extend(added);
            }
            _ => return Ok(()),
        }
        self.is_stale = true;
        Ok(())
    }

    fn publish(&mut self) -> io::Result<()> {
        self.is_stale = false;
        self.workspace.start_round();
        match survive(|| self.published.update(&self.workspace)) {
            Ok(news) => news
                .into_iter()
                .try_for_each(|it| self.notify("textDocument/publishDiagnostics", it)),
            Err(_) => self.log("an internal error kept the files from being checked"),
        }
    }

    fn log(&mut self, message: &str) -> io::Result<()> {
        self.notify("window/logMessage", json!({ "type": 1, "message": message }))
    }

    fn notify(&mut self, method: &str, params: impl Serialize) -> io::Result<()> {
        Message::from(Notification::new(method.to_owned(), params)).write(&mut self.output)
    }
}

/// Runs `work`, so that a bug costs one answer and not the user's session.
fn survive<R>(work: impl FnOnce() -> R) -> Result<R, Refusal> {
    catch_unwind(AssertUnwindSafe(work))
        .map_err(|_| Refusal::new(ErrorCode::InternalError, "internal error: see the server's log"))
}

/// A request on its way to a feature.
struct Call<'a> {
    context: Context<'a>,
    params: Value,
}

impl<'a> Call<'a> {
    fn with<P: DeserializeOwned, R: Serialize>(
        self,
        feature: fn(Context<'a>, P) -> R,
    ) -> Result<String, Refusal> {
        self.try_with(|context, params| Ok(feature(context, params)))
    }

    fn try_with<P: DeserializeOwned, R: Serialize>(
        self,
        feature: impl FnOnce(Context<'a>, P) -> Result<R, Refusal>,
    ) -> Result<String, Refusal> {
        let params = from_value(self.params)
            .map_err(|error| Refusal::new(ErrorCode::InvalidParams, error))?;
        serde_json::to_string(&feature(self.context, params)?)
            .map_err(|error| Refusal::new(ErrorCode::InternalError, error))
    }
}
