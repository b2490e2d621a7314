//! Loading, the options, exports and references.

use symbel_bytecode::{Provider, Type};
use symbel_compiler::{MemorySources, Options, Referent, analyse, check};

use crate::compile_text;

const HOST: &str = "
    extern int roll(int sides);
    extern int unused();
    extern struct Entity { int index; }
    extern class Sprite { void move(vec2 by); }
    extern set Key { string label; void press(); }
    extern symbol Key Up;
    extern symbol Key Down { label = \"down\"; }
";

fn with_host() -> Options {
    Options { declarations: Some(HOST.to_owned()), ..Options::default() }
}

fn error_of(text: &str, options: &Options) -> String {
    compile_text(text, options).expect_err("it should be refused").to_string()
}

#[test]
fn every_file_sees_the_host() {
    let text = "
        import other;
        symbol Key Fire { label = \"f\"; void press() { out Entity{index: roll(6)}; } }
        main() { for (var key in Key) key.press(); }
        // file: other.sy
        nudge(Sprite sprite) { sprite.move(vec2(roll(2), 0)); }";
    let module = compile_text(text, &with_host()).unwrap().module;
    let mut names: Vec<_> = (module.imports.iter())
        .filter_map(|import| match &import.provider {
            Provider::Host(name) => Some(name.as_str()),
            Provider::Library(_) => None,
        })
        .collect();
    names.sort_unstable();
    assert_eq!(names, ["Key.label", "Key.press", "Sprite.move", "roll"]);
    let symbols = module.types.iter().find_map(|ty| match ty {
        Type::Set(set) if set.name.text == "Key" => Some(&set.symbols),
        _ => None,
    });
    let names: Vec<_> = symbols
        .unwrap()
        .iter()
        .map(|symbol| symbol.name.origin.clone() + &symbol.name.text)
        .collect();
    assert_eq!(names, ["$hostDown", "$hostUp", "Fire"]);
}

#[test]
fn a_script_may_repeat_the_host() {
    let text = format!(
        "import api;\nimport other;\nmain() {{ use(Entity{{}}); }}\n// file: api.sy\n{HOST}// file: other.sy\nuse(Entity e) {{ }}"
    );
    compile_text(&text, &with_host()).unwrap();
    compile_text(&text.replace("use(Entity e)", "import api; use(Entity e)"), &Options::default())
        .unwrap();
    let error = error_of("extern struct Entity { float index; }", &with_host());
    assert!(error.contains("the host declares `Entity` differently"), "{error}");
}

#[test]
fn a_file_stands_in_for_the_host() {
    let text = format!("main() {{ out roll(6), Key.Up; }}\n// file: host.extern.sy\n{HOST}");
    compile_text(&text, &Options::default()).unwrap();
}

#[test]
fn a_library_stands_in_for_a_missing_file() {
    let libraries =
        &[("story.sy", "import story.*; play() { look(); }"), ("story/verbs.sy", "look() { }")];
    let options = Options { libraries, ..Options::default() };
    compile_text("import story; main() { play(); look(); story.look(); }", &options).unwrap();
    let error = error_of("import story; main() { play(); }\n// file: story.sy\n", &options);
    assert!(error.contains("unknown name `play`"), "{error}");
}

#[test]
fn imports_start_from_the_folder_of_the_entry() {
    let sources = MemorySources::new()
        .with("game/main.sy", "import npc.*; int turns;")
        .with("game/npc/cat.sy", "import main; import npc.*; purr() { turns++; bark(); }")
        .with("game/npc/dog.sy", "bark() { }")
        .with("game/npc/._cat.sy", [0, 5, 22, 7, 255])
        .with("game/npc/notes.txt", "not code");
    let program = check(&sources, "game/main.sy", &Options::default()).unwrap().program;
    let scripts = program.files.iter().filter(|file| !file.built_in);
    let paths: Vec<_> = scripts.map(|file| &file.path).collect();
    assert_eq!(paths, ["game/main.sy", "game/npc/cat.sy", "game/npc/dog.sy"]);
}

#[test]
fn files_that_cannot_be_used() {
    let options = Options { require_main: true, ..Options::default() };
    let sources = MemorySources::new()
        .with("latin.sy", b"main() {\n    out \"caf\xe9\";\n}".as_slice())
        .with("empty.sy", "")
        .with("capital.sy", "Main() { }");
    let errors = ["latin.sy", "empty.sy", "capital.sy", "absent.sy"]
        .map(|entry| check(&sources, entry, &options).unwrap_err().to_string());
    insta::assert_snapshot!(errors.join("\n\n"));
}

#[test]
fn tests_are_compiled_only_on_request() {
    let text = "test \"one\" { } test \"two\" { }";
    let count = |tests| {
        compile_text(text, &Options { tests, ..Options::default() }).unwrap().module.tests.len()
    };
    assert_eq!([count(false), count(true)], [0, 2]);
}

#[test]
fn public_functions_are_exported() {
    let text = "
        import a; import b;
        main() { } own() { } private hidden() { } generic<T>(T x) { }
        // file: a.sy
        own() { } shared() { } single() { }
        // file: b.sy
        shared() { }";
    let module = compile_text(text, &Options::default()).unwrap().module;
    let mut names: Vec<_> = module.exports.iter().map(|export| &export.name).collect();
    names.sort();
    assert_eq!(names, ["a.own", "a.shared", "b.shared", "main", "own", "single"]);
}

#[test]
fn references_are_found_in_broken_code() {
    let text = "struct Point { int x; }\nint get(Point p) { out ; return p.x + get(p) }";
    let analysis =
        analyse(&MemorySources::new().with("main.sy", text), "main.sy", &Options::default());
    assert!(analysis.diagnostics.has_errors());
    let definition = |used: &str| {
        let at = text.rfind(used).unwrap() as u32;
        let reference = analysis.references.iter().find(|reference| reference.span.start == at);
        let Referent::Declared(_, name) = reference.unwrap().referent else { panic!("built in") };
        &text[name.start as usize..]
    };
    assert!(definition("Point p").starts_with("Point {"));
    assert!(definition("p.x").starts_with("p) { out"));
    assert!(definition("x +").starts_with("x; }"));
    assert!(definition("get(p)").starts_with("get(Point"));
}
