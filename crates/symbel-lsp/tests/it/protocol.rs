//! The life cycle, bad messages, and keeping in step with the editor and the disk.

use std::io::Write;

use serde_json::{Value, json};
use symbel_lsp::Ending;

use crate::editor::Editor;
use crate::text::{list, string};

fn code(answer: Result<Value, Value>) -> i64 {
    answer.unwrap_err()["code"].as_i64().unwrap()
}

fn first_message(editor: &mut Editor, name: &str) -> String {
    string(&editor.await_diagnostics(name)[0]["message"]).to_owned()
}

#[test]
fn the_life_cycle_is_kept() {
    let mut editor = Editor::connect();
    assert_eq!(code(editor.request("shutdown", Value::Null)), -32002);
    editor.request("initialize", json!({ "capabilities": {} })).unwrap();
    assert_eq!(code(editor.request("initialize", json!({}))), -32600);
    assert_eq!(code(editor.request("$/unknown", json!({}))), -32601);
    assert_eq!(editor.request("shutdown", Value::Null), Ok(Value::Null));
    assert_eq!(code(editor.request("workspace/symbol", json!({ "query": "" }))), -32600);
    editor.notify("exit", Value::Null);
    assert_eq!(editor.server.join().unwrap(), Ending::Orderly);
}

#[test]
fn a_client_that_vanishes_ends_the_server() {
    let Editor { server, mut input, .. } = Editor::start();
    input.write_all(b"Content-Len").unwrap();
    drop(input);
    assert_eq!(server.join().unwrap(), Ending::Abrupt);
}

#[test]
fn malformed_messages_are_answered_and_survived() {
    let mut editor = Editor::start();
    let deep = "[".repeat(100_000);
    let bodies: [(&[u8], i64, Value); 7] = [
        (b"{ not json", -32700, Value::Null),
        (b"\"\xff\"", -32700, Value::Null),
        (deep.as_bytes(), -32700, Value::Null),
        (br#"["exit"]"#, -32600, Value::Null),
        (br#"{"id": "a", "method": 5}"#, -32600, json!("a")),
        (br#"{"id": {}, "method": "shutdown"}"#, -32600, Value::Null),
        (br#"{"id": 7, "method": "textDocument/hover", "params": 1}"#, -32602, json!(7)),
    ];
    for (body, code, id) in bodies {
        editor.send(body);
        let response = editor.response();
        assert_eq!((&response["error"]["code"], &response["id"]), (&json!(code), &id));
    }
    for header in ["Content-Length: many", "Content-Length: 99999999999999", "Hello: there"] {
        write!(editor.input, "{header}\r\n\r\n{{}}").unwrap();
        assert_eq!(editor.response()["error"]["code"], -32700);
    }
    editor.notify("textDocument/didOpen", json!({ "textDocument": 3 }));
    editor.edit("never opened.sy", [(0, 0), (0, 0)], "x");
    assert_eq!(
        editor.request("textDocument/hover", editor.at("absent.sy", (9, 9))),
        Ok(Value::Null)
    );
}

#[test]
fn edits_count_utf16_and_every_kind_of_line_end() {
    let mut editor = Editor::start();
    editor.open("main.sy", "\u{feff}main() { out \"😀\", a;\r\n out b;\r out c; }");
    let starts: Vec<_> = (list(&editor.await_diagnostics("main.sy")).iter())
        .map(|it| json!([it["range"]["start"]["line"], it["range"]["start"]["character"]]))
        .collect();
    assert_eq!(json!(starts), json!([[0, 20], [1, 5], [2, 5]]));
    editor.edit("main.sy", [(0, 20), (0, 21)], "1");
    editor.edit("main.sy", [(1, 5), (1, 999)], "2;");
    editor.edit("main.sy", [(2, 5), (99, 0)], "3; }");
    while !list(&editor.await_diagnostics("main.sy")).is_empty() {}
    let edits = editor.request("textDocument/formatting", editor.at("main.sy", (0, 0))).unwrap();
    assert!(string(&edits[0]["newText"]).contains("out \"😀\", 1;\r\n    out 2;\r\n    out 3;"));
}

#[test]
fn changes_on_disk_are_followed() {
    let mut editor = Editor::start();
    editor.open("main.sy", "import npc.*;\nmain() { growl(); }");
    assert!(first_message(&mut editor, "main.sy").starts_with("there is no folder"));

    let changed = json!({ "changes": [{ "uri": editor.uri("npc/wolf.sy"), "type": 2 }] });
    editor.save("npc/wolf.sy", b"growl() { out \"\xe9\"; }");
    editor.notify("workspace/didChangeWatchedFiles", changed);
    assert!(first_message(&mut editor, "npc/wolf.sy").starts_with("this file is not valid UTF-8"));

    // A request sees a change that nobody has reported.
    editor.save("npc/wolf.sy", "/// Grr.\ngrowl() {}");
    let hover = editor.request("textDocument/hover", editor.at("main.sy", (1, 10))).unwrap();
    assert_eq!(hover["contents"]["value"], "void growl()\n\nGrr.");
    editor.notify("textDocument/didSave", editor.at("main.sy", (0, 0)));
    assert_eq!(editor.await_diagnostics("npc/wolf.sy"), json!([]));
}

#[test]
fn closing_a_file_drops_its_edits_and_its_errors() {
    let mut editor = Editor::start();
    editor.save("main.sy", "main() {}");
    editor.open("main.sy", "main() { oops(); }");
    assert!(first_message(&mut editor, "main.sy").starts_with("unknown name `oops`"));
    editor.notify("textDocument/didClose", editor.at("main.sy", (0, 0)));
    assert_eq!(editor.await_diagnostics("main.sy"), json!([]));
}

#[test]
fn a_document_that_is_no_file_is_checked() {
    let mut editor = Editor::start();
    for (language, text) in
        [("symbel", "main() { oops(); }"), ("symbel-asm", "func _Main {\n oops\n}")]
    {
        let document =
            json!({ "uri": "untitled:1", "languageId": language, "version": 1, "text": text });
        editor.notify("textDocument/didOpen", json!({ "textDocument": document }));
        assert!(first_message(&mut editor, "untitled:1").contains("`oops`"));
    }
}

#[test]
fn a_document_that_is_no_file_can_import_only_libraries() {
    let mut editor = Editor::start();
    let document =
        json!({ "uri": "untitled:1", "languageId": "symbel", "version": 1, "text": "import " });
    editor.notify("textDocument/didOpen", json!({ "textDocument": document }));
    let at = json!({ "textDocument": document, "position": { "line": 0, "character": 7 } });
    let answer = editor.request("textDocument/completion", at).unwrap();
    let labels: Vec<_> = list(&answer["items"]).iter().map(|it| string(&it["label"])).collect();
    assert_eq!(labels, ["dice"]);
}

#[test]
fn a_file_of_the_library_can_be_opened_and_asked_about() {
    let mut editor = Editor::start();
    editor.open("main.sy", "import dice;\nmain() { out throw(); }");
    let found = editor.request("textDocument/definition", editor.at("main.sy", (1, 14))).unwrap();
    let (uri, start) = (&found[0]["uri"], &found[0]["range"]["start"]);
    let at = json!({ "textDocument": { "uri": uri }, "position": start });
    let hover = editor.request("textDocument/hover", at).unwrap();
    assert_eq!(hover["contents"]["value"], "int throw(int sides = 6)\n\nThrows a die.");
}
