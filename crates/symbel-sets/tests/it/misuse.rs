//! Mistakes are compile errors, and each points at the user's own line.

use crate::toolchain::{Build, fixtures, stderr};

#[test]
fn every_marked_line_and_no_other_is_an_error() {
    let build = Build::new(&["--emit=metadata,link"]);
    for name in ["attributes", "types", "shadowing"] {
        let file = format!("misuse/{name}.rs");
        let mut rustc = build.rustc(&file, &["symbel_sets"]);
        let errors = stderr(rustc.args(["--crate-type=rlib", "--error-format=short"]));
        let source = std::fs::read_to_string(fixtures().join(&file)).unwrap();
        let source: Vec<&str> = source.lines().collect();

        let (mut report, mut lines) = (String::new(), Vec::new());
        for error in errors.lines().filter(|line| line.contains(": error")) {
            let [place, line, _column, message] = error.splitn(4, ':').collect::<Vec<_>>()[..]
            else {
                panic!("{error}");
            };
            assert_eq!(place, file, "{error}");
            let line = line.parse::<usize>().unwrap() - 1;
            report += &format!("{}\n   {message}\n", source[line].trim());
            lines.push(line);
        }
        lines.sort_unstable();
        lines.dedup();
        let marked: Vec<_> =
            (0..source.len()).filter(|&n| source[n].ends_with("// error")).collect();
        assert_eq!(lines, marked, "{errors}");
        insta::assert_snapshot!(name, report);
    }
}
