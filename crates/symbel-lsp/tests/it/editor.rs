//! A small editor: a project in a temporary folder, and a server at the other end of two pipes.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, PipeReader, PipeWriter, Read, Write, pipe};
use std::path::PathBuf;
use std::thread::JoinHandle;

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Value, json};
use symbel_lsp::Ending;
use tempfile::TempDir;

const LIBRARIES: &[(&str, &str)] = &[(
    "dice.sy",
    "/// Throws a die.\nint throw(int sides = 6) { return random_int(1, sides + 1); }\n",
)];

pub struct Editor {
    pub folder: TempDir,
    /// The last that were published, by file name.
    pub diagnostics: BTreeMap<String, Value>,
    pub input: PipeWriter,
    pub server: JoinHandle<Ending>,
    output: BufReader<PipeReader>,
    /// Counts requests and versions.
    serial: i64,
}

impl Editor {
    /// A server that is not initialised.
    pub fn connect() -> Editor {
        let ((requests, input), (output, answers)) = (pipe().unwrap(), pipe().unwrap());
        Editor {
            // Every URI has something to escape.
            folder: TempDir::with_prefix("my gäme #").unwrap(),
            diagnostics: BTreeMap::new(),
            input,
            server: std::thread::spawn(|| symbel_lsp::serve(requests, answers, LIBRARIES).unwrap()),
            output: BufReader::new(output),
            serial: 0,
        }
    }

    pub fn start() -> Editor {
        let mut editor = Editor::connect();
        let capabilities = json!({ "textDocument": {
            "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
            "signatureHelp": { "signatureInformation": {
                "parameterInformation": { "labelOffsetSupport": true },
            } },
        } });
        let params = json!({ "rootUri": editor.uri(""), "capabilities": capabilities });
        editor.request("initialize", params).unwrap();
        editor
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.path(name).to_str().unwrap().replace('\\', "/");
        let path = utf8_percent_encode(path.trim_start_matches('/'), NON_ALPHANUMERIC).to_string();
        format!("file:///{}", path.replace("%2F", "/"))
    }

    /// The name of a file in the project. For any other file, the last part of its URI.
    pub fn name(&self, uri: &Value) -> String {
        let path = percent_decode_str(uri.as_str().unwrap()).decode_utf8().unwrap();
        let folder = self.folder.path().file_name().unwrap().to_str().unwrap();
        let parts = path.split_once(&format!("{folder}/")).or(path.rsplit_once('/'));
        parts.map_or(&*path, |parts| parts.1).to_owned()
    }

    pub fn save(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn open(&mut self, name: &str, text: &str) {
        let document =
            json!({ "uri": self.uri(name), "languageId": "symbel", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    /// Replaces what lies between two places, each a line and a column.
    pub fn edit(&mut self, name: &str, [start, end]: [(usize, usize); 2], text: &str) {
        self.serial += 1;
        let range = json!({ "start": position(start), "end": position(end) });
        let params = json!({
            "textDocument": { "uri": self.uri(name), "version": self.serial },
            "contentChanges": [{ "range": range, "text": text }],
        });
        self.notify("textDocument/didChange", params);
    }

    /// The parameters of any request about a place.
    pub fn at(&self, name: &str, place: (usize, usize)) -> Value {
        json!({ "textDocument": { "uri": self.uri(name) }, "position": position(place) })
    }

    pub fn send(&mut self, body: impl AsRef<[u8]>) {
        let header = format!("Content-Length: {}\r\n\r\n", body.as_ref().len());
        self.input.write_all(&[header.as_bytes(), body.as_ref()].concat()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    /// The result, or the error.
    pub fn request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        self.serial += 1;
        let id = self.serial;
        self.send(
            json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string(),
        );
        let mut response = self.response();
        assert_eq!(response["id"], id);
        response.get_mut("result").map(Value::take).ok_or(response["error"].take())
    }

    pub fn response(&mut self) -> Value {
        std::iter::repeat_with(|| self.receive()).find(|it| it.get("method").is_none()).unwrap()
    }

    /// Waits for the next diagnostics of a file.
    pub fn await_diagnostics(&mut self, name: &str) -> Value {
        self.diagnostics.remove(name);
        while !self.diagnostics.contains_key(name) {
            self.receive();
        }
        self.diagnostics[name].clone()
    }

    fn receive(&mut self) -> Value {
        let mut header = String::new();
        while !header.ends_with("\r\n\r\n") {
            assert_ne!(self.output.read_line(&mut header).unwrap(), 0, "the server has stopped");
        }
        let mut body = vec![0; header["Content-Length:".len()..].trim().parse().unwrap()];
        self.output.read_exact(&mut body).unwrap();
        let message: Value = serde_json::from_slice(&body).unwrap();
        if message["method"] == "textDocument/publishDiagnostics" {
            let params = &message["params"];
            self.diagnostics.insert(self.name(&params["uri"]), params["diagnostics"].clone());
        }
        message
    }
}

fn position((line, character): (usize, usize)) -> Value {
    json!({ "line": line, "character": character })
}
