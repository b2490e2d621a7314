//! The project's own scripts.

use std::fs;
use std::path::{Path, PathBuf};

use symbel_syntax::{LineIndex, parse};

/// The conformance cases whose fault is in their syntax.
const REJECTED: [&str; 2] = ["reject_bare_expression.sy", "reject_dangling_else.sy"];

type Scripts = Vec<(PathBuf, String)>;

fn collect(folder: &Path, scripts: &mut Scripts) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            collect(&path, scripts);
        } else if path.extension().is_some_and(|extension| extension == "sy") {
            scripts.push((path.clone(), fs::read_to_string(path).unwrap()));
        }
    }
}

/// The scripts that should parse, and those that should not.
fn scripts() -> (Scripts, Scripts) {
    let mut scripts = Vec::new();
    for folder in ["../../tests/conformance", "../../bench/workloads", "tests/it/samples"] {
        collect(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), &mut scripts);
    }
    scripts.sort();
    scripts.into_iter().partition(|(path, _)| !REJECTED.iter().any(|name| path.ends_with(name)))
}

/// The text of every script that parses.
pub fn sources() -> Vec<String> {
    scripts().0.into_iter().map(|(_, text)| text).collect()
}

#[test]
fn every_script_parses() {
    let sources = sources();
    assert!(sources.len() > 100);
    for text in sources {
        crate::parse_cleanly(&text);
    }
}

#[test]
fn code_packed_on_one_line_parses() {
    crate::parse_cleanly(
        r#"g(word w){select(w){#a:out"a",end;#b:{out"b";}}else{int n=1;out n;}}h(){}"#,
    );
}

#[test]
fn syntax_rejections_name_their_line() {
    let (_, rejected) = scripts();
    assert_eq!(rejected.len(), REJECTED.len());
    for (_, text) in rejected {
        let errors = parse(&text).errors;
        assert_eq!(errors.len(), 1);
        let (line, _) = LineIndex::new(&text).line_column(errors[0].primary.span.start);
        assert!(text.starts_with(&format!("// exit: 2 line: {line}\n")));
    }
}
