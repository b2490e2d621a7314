//! A program, and an editor's messages about it.
//!
//! The entry file is opened after the first message. The other files are on the disk, in a folder
//! of their own that every `file:` URI is made to start with.

#![no_main]

use std::path::Path;
use std::{fs, io};

use serde_json::{Value, json};
use symbel_fuzz::conversation::{self, Messages, Templates};
use symbel_fuzz::random::Random;
use symbel_fuzz::{project, seeds};

symbel_fuzz::target!(seeds, |it, random| TEMPLATES.mutate(it, random), run);

const TEMPLATES: Templates = Templates(include_str!("lsp.txt"));
const LIBRARIES: &[(&str, &str)] = &[("dice.sy", "/// Throws a die.\nint throw() { return 4; }")];

fn seeds(random: &mut Random) -> Vec<Vec<u8>> {
    let programs = seeds::SCRIPTS.iter().chain(&*seeds::ASSEMBLY);
    programs.filter_map(|program| TEMPLATES.seed(program, random)).collect()
}

fn run(input: &[u8], random: &mut Random) -> Option<()> {
    let ((program, messages), (_folder, root)) = (project::split(input)?, conversation::folder());
    let files = project::files(program);
    for (name, content) in &files[1..] {
        let path = Path::new(&root).join(name);
        _ = fs::create_dir_all(path.parent()?).and_then(|()| fs::write(&path, content));
    }
    let is_saved = !random.one_in(16);
    let uri_of = |path: &str| match project::confined(path) {
        name if name == "main.sy" && !is_saved => "untitled:main".to_owned(),
        name => format!("file://{root}{name}"),
    };
    let Messages { mut framed, raw } = Messages::read(messages, "file", &|_, text| {
        if text.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file:")) {
            *text = uri_of(&text[5..]);
        }
    });
    let (language, text) = match &files[0] {
        (name, text) if name == "main.sy" => ("symbel", String::from_utf8_lossy(text)),
        (_, text) => ("symbel-asm", String::from_utf8_lossy(text)),
    };
    let document =
        json!({ "uri": uri_of("main.sy"), "languageId": language, "version": 0, "text": text });
    let opening =
        json!({ "method": "textDocument/didOpen", "params": { "textDocument": document } });
    framed.insert(framed.len().min(1), opening);

    let bytes = framed.iter().flat_map(conversation::frame).chain(raw).collect::<Vec<_>>();
    let mut output = Vec::new();
    symbel_lsp::serve(io::Cursor::new(bytes), &mut output, LIBRARIES).unwrap();

    let mut answers =
        conversation::unframe(&output).into_iter().filter(|it| it["method"].is_null());
    let is_request = |it: &&Value| it["method"].is_string() && it["id"].is_i64();
    for request in framed.iter().take_while(|it| it["method"] != "exit").filter(is_request) {
        assert!(answers.any(|answer| answer["id"] == request["id"]), "no answer to {request}");
    }
    Some(())
}
