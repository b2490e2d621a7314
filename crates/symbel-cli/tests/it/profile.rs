//! These ask which functions turn up below which, and never for how long.

use crate::support::{ENGINES, Project, repository};

/// The self and total percentages of the first function whose name starts with `name`.
fn shares(table: &str, name: &str) -> [f64; 2] {
    let mut rows = table.lines().map(|row| row.split_whitespace().collect::<Vec<_>>());
    let row = rows.find(|row| row.get(3).is_some_and(|it| it.starts_with(name)));
    let row = row.unwrap_or_else(|| panic!("no {name} in {table}"));
    [row[0], row[1]].map(|share| share.trim_end_matches('%').parse().unwrap())
}

#[test]
fn time_in_the_library_counts_towards_the_functions_that_were_inlined() {
    let script = r#"
        int size<T>(string s, T unused) { return s.upper().len; }
        int outer(string s) { return size(s, 1); }
        task main() {
            var big = "é".repeat(100000);
            while (clock() < 0.4) { big = big.slice(2, outer(big)) + "é"; yield; }
            fail("enough");
        }"#;
    for engine in ENGINES {
        let project = Project::script(script);
        let run = project.run(&format!("run --engine {engine} --profile main.sy"));
        assert!(run.status == 1 && run.err.contains("enough"), "{run}");
        let [main, outer, size, upper] =
            ["main", "outer", "size", "string.upper"].map(|name| shares(&run.err, name));
        assert!(main[1] >= outer[1] && outer[1] >= size[1] && size[1] >= upper[0], "{run}");
        assert!(upper[0] > size[0] + outer[0], "{run}");
        assert!(project.read("profile.svg").contains("<title>size&lt;int&gt; main.sy: "));
    }
}

#[test]
fn a_profiled_program_does_what_it_did() {
    let project = Project::new(&[]);
    for folder in ["jobs", "asm"] {
        let cases = std::fs::read_dir(repository().join("tests/conformance").join(folder)).unwrap();
        let mut cases: Vec<_> = cases.map(|case| case.unwrap().path()).collect();
        cases.retain(|case| case.extension().is_some_and(|it| it == "sy" || it == "dasm"));
        cases.sort();
        for (case, engine) in cases.iter().step_by(4).zip(ENGINES.iter().cycle()) {
            let [plain, profiled] = ["", "--profile=other.svg"].map(|option| {
                let mut command =
                    project.command(&format!("run --fuel 1000000 --engine {engine} {option}"));
                let output = command.arg(case).output().unwrap();
                (output.status, output.stdout)
            });
            assert_eq!(plain, profiled, "{}", case.display());
        }
    }
    assert!(project.read("other.svg").starts_with("<svg"));
}
