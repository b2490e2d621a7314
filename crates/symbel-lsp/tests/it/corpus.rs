//! The features on every program of the conformance suite, whole and cut short.

use serde_json::{Value, json};
use symbel_syntax::{SOFT_KEYWORDS, Token, TokenKind, parse};

use crate::editor::Editor;
use crate::text::{edited, list, place};

/// Runs `test` on each script that compiles alone, which is open as `main.sy`.
fn for_each_script(mut test: impl FnMut(&mut Editor, &str, &str)) {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/conformance");
    let (mut editor, mut count) = (Editor::start(), 0);
    for entry in walkdir::WalkDir::new(folder).max_depth(2).sort_by_file_name() {
        let path = entry.unwrap().into_path();
        let text = std::fs::read_to_string(&path).unwrap_or_default();
        if path.extension().is_some_and(|it| it == "sy") && (1..20_000).contains(&text.len()) {
            editor.open("main.sy", &text);
            if list(&editor.await_diagnostics("main.sy")).is_empty() {
                test(&mut editor, path.file_name().unwrap().to_str().unwrap(), &text);
                count += 1;
            }
        }
    }
    assert!(count > 50, "only {count} scripts were found");
}

fn names(text: &str) -> Vec<Token> {
    let tokens = parse(text).tokens;
    let is_old_name =
        |at: usize| tokens[at.saturating_sub(3)..at].iter().any(|it| it.kind == TokenKind::At);
    let is_name = |at: &usize| {
        let spelling = &text[tokens[*at].span.range()];
        tokens[*at].kind == TokenKind::Name && spelling != "_" && !SOFT_KEYWORDS.contains(&spelling)
    };
    (0..tokens.len()).filter(is_name).filter(|&at| !is_old_name(at)).map(|at| tokens[at]).collect()
}

fn at(editor: &Editor, text: &str, offset: u32) -> Value {
    editor.at("main.sy", place(text, offset as usize))
}

#[test]
fn every_name_is_known() {
    let mut unknown = Vec::new();
    for_each_script(|editor, script, text| {
        let params = at(editor, text, 0);
        let tokens = editor.request("textDocument/semanticTokens/full", params).unwrap();
        let mut here = (0, 0);
        let starts: Vec<_> = (list(&tokens["data"]).chunks(5))
            .map(|token| {
                let [down, right] = [0, 1].map(|at| token[at].as_u64().unwrap() as usize);
                here = (here.0 + down, if down == 0 { here.1 + right } else { right });
                here
            })
            .collect();
        for name in names(text) {
            let start = place(text, name.span.start as usize);
            if starts.binary_search(&start).is_err() {
                unknown.push(format!("{script}:{}: {}", start.0 + 1, &text[name.span.range()]));
            }
        }
    });
    assert_eq!(unknown, [""; 0]);
}

#[test]
fn a_fresh_name_is_taken_and_the_program_still_compiles() {
    for_each_script(|editor, script, text| {
        let names = names(text);
        for name in names.iter().step_by(names.len() / 5 + 1) {
            let mut params = at(editor, text, name.span.start);
            params["newName"] = "größer".into();
            let context = format!("{script}: {params}");
            let answer = match editor.request("textDocument/rename", params) {
                Ok(answer) => answer,
                Err(error) => {
                    let excuses = ["built in", "the VM calls", "the host's", "cannot be changed"];
                    assert!(
                        excuses.iter().any(|it| error.to_string().contains(it)),
                        "{context}: {error}"
                    );
                    continue;
                }
            };
            editor.open("other.sy", &edited(text, &answer["changes"][editor.uri("main.sy")]));
            assert_eq!(editor.await_diagnostics("other.sy"), json!([]), "{context}");
        }
    });
}

#[test]
fn a_name_is_offered_where_it_is_used() {
    let mut missing = Vec::new();
    for_each_script(|editor, script, text| {
        let names = names(text);
        for name in names.iter().skip(1).step_by(names.len() / 8 + 1) {
            let params = at(editor, text, name.span.end);
            let definitions = editor.request("textDocument/definition", params.clone()).unwrap();
            if list(&definitions).iter().any(|it| it["range"]["end"] == params["position"]) {
                continue;
            }
            let answer = editor.request("textDocument/completion", params.clone()).unwrap();
            let spelling = &text[name.span.range()];
            if !list(&answer["items"]).iter().any(|item| item["label"] == spelling) {
                missing.push(format!("{script}: {spelling} at {}", params["position"]));
            }
        }
    });
    assert_eq!(missing, [""; 0]);
}

#[test]
fn a_script_that_is_cut_short_gets_answers() {
    for_each_script(|editor, script, text| {
        for end in [text.len() / 3, text.len() * 3 / 4].map(|end| text.floor_char_boundary(end)) {
            editor.open("main.sy", &text[..end]);
            editor.await_diagnostics("main.sy");
            for method in
                ["completion", "signatureHelp", "hover", "documentSymbol", "semanticTokens/full"]
            {
                let answer =
                    editor.request(&format!("textDocument/{method}"), at(editor, text, end as u32));
                assert!(answer.is_ok(), "{method} in {script} cut at {end}: {answer:?}");
            }
        }
    });
}
