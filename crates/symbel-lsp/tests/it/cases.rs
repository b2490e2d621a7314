//! Runs the files in `tests/cases`. In them:
//!
//! - `=== title` starts a project, and `--- name` a file of it.
//! - `$0` to `$9` mark cursors. A file with a mark is open in the editor, and is not saved.
//! - `>>> request cursor arguments` asks, and the lines after it are the answer. For `complete`, the
//!   arguments are the only labels to show.
//!
//! Each project is run as written, and with CRLF and a byte-order mark. `SYMBEL_BLESS=1` writes the answers.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};

use crate::editor::Editor;
use crate::text::{bytes, edited, list, place, string};

#[test]
fn every_case_gets_its_answers() {
    let mut differences = String::new();
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap() {
        let path = entry.unwrap().path();
        let expected = fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
        let projects = || expected.split("=== ").skip(1);
        if std::env::var_os("SYMBEL_BLESS").is_some() {
            fs::write(&path, projects().map(|it| run(it, false)).collect::<String>()).unwrap();
            continue;
        }
        for (project, as_on_windows) in projects().flat_map(|it| [(it, false), (it, true)]) {
            let actual = run(project, as_on_windows);
            if actual.trim_end() != format!("=== {project}").trim_end() {
                differences +=
                    &format!("{}, CRLF {as_on_windows}, gives\n{actual}", path.display());
            }
        }
    }
    assert!(differences.is_empty(), "{differences}");
}

struct Project {
    editor: Editor,
    texts: BTreeMap<String, String>,
    /// The file and the offset of each mark.
    marks: BTreeMap<char, (String, usize)>,
}

/// The case, with the answers that it gets.
fn run(case: &str, as_on_windows: bool) -> String {
    let mut parts = case.split(">>> ");
    let files = parts.next().unwrap();
    let mut project = Project::new(files, as_on_windows);
    let mut transcript = format!("=== {files}");
    for request in parts.map(|part| part.lines().next().unwrap()) {
        transcript += &format!(">>> {request}\n");
        let words: Vec<_> = request.split(' ').collect();
        for line in project.ask(words[0], words[1].chars().next().unwrap(), &words[2..]) {
            transcript += &(line.replace('\r', "").trim_end().to_owned() + "\n");
        }
    }
    transcript + "\n"
}

impl Project {
    fn new(files: &str, as_on_windows: bool) -> Project {
        let (mut editor, mut texts, mut marks) =
            (Editor::start(), BTreeMap::new(), BTreeMap::new());
        let mut open = Vec::new();
        for (name, marked) in files.split("--- ").skip(1).filter_map(|it| it.split_once('\n')) {
            let mut text = marked.replace('\n', if as_on_windows { "\r\n" } else { "\n" });
            let mark = |text: &str| {
                text.as_bytes().windows(2).position(|it| it[0] == b'$' && it[1].is_ascii_digit())
            };
            if mark(&text).is_some() {
                open.push(name);
            } else {
                editor.save(name, format!("{}{text}", if as_on_windows { "\u{feff}" } else { "" }));
            }
            while let Some(at) = mark(&text) {
                marks.insert(text.drain(at..at + 2).next_back().unwrap(), (name.to_owned(), at));
            }
            texts.insert(name.to_owned(), text);
        }
        for name in open {
            editor.open(name, &texts[name]);
            editor.await_diagnostics(name);
        }
        Project { editor, texts, marks }
    }

    fn ask(&mut self, request: &str, mark: char, arguments: &[&str]) -> Vec<String> {
        let (name, offset) = self.marks[&mark].clone();
        let mut params = self.editor.at(&name, place(&self.texts[&name], offset));
        let method = match request {
            "complete" => "textDocument/completion".to_owned(),
            "diagnostics" => "textDocument/hover".to_owned(),
            "search" => "workspace/symbol".to_owned(),
            other => format!("textDocument/{other}"),
        };
        match request {
            "rename" => params["newName"] = arguments[0].into(),
            "search" => params = json!({ "query": arguments[0] }),
            "references" => {
                params["context"] = json!({ "includeDeclaration": arguments.is_empty() })
            }
            _ => {}
        }
        match self.editor.request(&method, params) {
            Ok(_) if request == "diagnostics" => self.diagnostics(),
            Ok(Value::Null) => vec!["(nothing)".to_owned()],
            Ok(answer) => self.show(request, &name, &answer, arguments),
            Err(error) => vec![format!("refused: {}", string(&error["message"]))],
        }
    }

    fn show(&self, request: &str, name: &str, answer: &Value, arguments: &[&str]) -> Vec<String> {
        let lines = |text: &str| text.lines().map(str::to_owned).collect();
        let all = list(answer).iter();
        match request {
            "hover" => lines(string(&answer["contents"]["value"])),
            "complete" => (list(&answer["items"]).iter())
                .filter(|it| arguments.is_empty() || arguments.contains(&string(&it["label"])))
                .map(|it| match (it["detail"].as_str(), it.get("textEdit")) {
                    (Some(detail), _) => format!("{}: {detail}", string(&it["label"])),
                    (_, Some(edit)) => {
                        format!("{} at {}", string(&it["label"]), self.quote(name, &edit["range"]))
                    }
                    _ => string(&it["label"]).to_owned(),
                })
                .collect(),
            "signatureHelp" => {
                let signature = &answer["signatures"][0];
                let mut label: Vec<_> = string(&signature["label"]).encode_utf16().collect();
                let active =
                    &signature["parameters"][answer["activeParameter"].as_u64().unwrap() as usize];
                for (end, mark) in list(&active["label"]).iter().zip(['«', '»']).rev() {
                    label.insert(end.as_u64().unwrap() as usize, mark as u16);
                }
                let doc = signature["documentation"].as_str().unwrap_or_default();
                lines(&format!("{}\n{doc}", String::from_utf16(&label).unwrap()))
            }
            "documentHighlight" => all.map(|it| self.quote(name, &it["range"])).collect(),
            "prepareRename" => vec![self.quote(name, answer)],
            "formatting" => lines(&edited(&self.texts[name], answer)),
            "rename" => {
                let mut changed = Vec::new();
                for (uri, edits) in answer["changes"].as_object().unwrap() {
                    let name = self.editor.name(&json!(uri));
                    let new = edited(&self.texts[&name], edits);
                    let pairs = self.texts[&name].lines().zip(new.lines()).zip(1..);
                    let differing = pairs.filter(|((old, new), _)| old != new);
                    changed.extend(
                        differing.map(|((_, new), line)| (name.clone(), line, new.to_owned())),
                    );
                }
                changed.sort();
                changed
                    .iter()
                    .map(|(name, line, new)| format!("{name}:{line}: {}", new.trim()))
                    .collect()
            }
            "documentSymbol" => all
                .flat_map(|it| {
                    [("", it)].into_iter().chain(list(&it["children"]).iter().map(|it| ("  ", it)))
                })
                .map(|(indent, it)| {
                    format!("{indent}{}: {}", string(&it["name"]), string(&it["detail"]))
                })
                .collect(),
            "search" => all.map(|it| self.locate(&it["location"])).collect(),
            "semanticTokens/full" => tokens(&self.texts[name], list(&answer["data"])),
            _ => all.map(|it| self.locate(it)).collect(),
        }
    }

    fn diagnostics(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for (name, all) in &self.editor.diagnostics {
            for it in list(all) {
                lines.push(self.quote(name, &it["range"]));
                lines.extend(string(&it["message"]).lines().map(|line| format!("  {line}")));
                let related = list(&it["relatedInformation"]).iter();
                lines.extend(related.map(|it| format!("  see {}", self.locate(&it["location"]))));
            }
        }
        lines
    }

    fn locate(&self, location: &Value) -> String {
        let name = self.editor.name(&location["uri"]);
        if self.texts.contains_key(&name) {
            return self.quote(&name, &location["range"]);
        }
        let path = string(&location["uri"]).trim_start_matches(if cfg!(windows) {
            "file:///"
        } else {
            "file://"
        });
        let text =
            fs::read_to_string(&*percent_encoding::percent_decode_str(path).decode_utf8().unwrap())
                .unwrap();
        format!("library {name}: {}", &text[bytes(&text, &location["range"])])
    }

    /// The first line of a range, with the range marked.
    fn quote(&self, name: &str, range: &Value) -> String {
        let text = &self.texts[name];
        let range = bytes(text, range);
        let marked =
            format!("{}«{}»{}", &text[..range.start], &text[range.clone()], &text[range.end..]);
        let line = place(text, range.start).0;
        format!("{name}:{}: {}", line + 1, marked.lines().nth(line).unwrap().trim())
    }
}

/// Each token as its text, the index of its type and its modifiers, with a line for each of the source.
fn tokens(text: &str, data: &[Value]) -> Vec<String> {
    let (mut lines, mut line, mut column) = (vec![String::new(); text.lines().count()], 0, 0);
    for token in data.chunks(5) {
        let [down, right, length, ty, modifiers] =
            std::array::from_fn(|at| token[at].as_u64().unwrap());
        (line, column) = (line + down, if down == 0 { column + right } else { right });
        let at = |character| json!({ "line": line, "character": character });
        let range = bytes(text, &json!({ "start": at(column), "end": at(column + length) }));
        lines[line as usize] += &format!("{}/{ty}/{modifiers} ", &text[range]);
    }
    lines
}
