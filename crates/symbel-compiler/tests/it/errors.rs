//! The wording of errors. Each file in `tests/errors` holds small programs with a blank line between
//! them. In each, the lines that end in `// !` are exactly those that have an error.

use std::collections::BTreeSet;

use symbel_compiler::Options;
use symbel_syntax::LineIndex;

use crate::compile_text;

fn report(cases: &str) -> String {
    let (mut report, mut wrong) = (String::new(), String::new());
    for case in cases.split("\n\n") {
        let options = Options { tests: true, ..Options::default() };
        let errors = compile_text(case, &options).err().unwrap_or_default();
        let (mut found, mut marked) = (BTreeSet::new(), BTreeSet::new());
        for (id, file) in (0..).zip(&errors.files) {
            let lines = LineIndex::new(&file.text);
            let here = errors.items.iter().filter(|error| error.primary.file.0 == id);
            found.extend(here.map(|error| (id, lines.line_column(error.primary.span.start).0)));
            let marks = (1..).zip(file.text.lines()).filter(|(_, line)| line.ends_with("// !"));
            marked.extend(marks.map(|(line, _)| (id, line)));
        }
        if found != marked || found.is_empty() {
            wrong += &format!("{case}\nhas errors at {found:?}, not at {marked:?}\n{errors}\n\n");
        }
        report += &format!("{errors}\n\n");
    }
    assert!(wrong.is_empty(), "{wrong}");
    report.replace(" // !", "")
}

macro_rules! topics {
    ($($topic:ident)*) => {$(
        #[test]
        fn $topic() {
            let cases = include_str!(concat!("../errors/", stringify!($topic), ".sy"));
            insta::assert_snapshot!(stringify!($topic), report(cases), "");
        }
    )*};
}

topics!(calls declarations generics imports jobs names operators optionals places sets statements types);
