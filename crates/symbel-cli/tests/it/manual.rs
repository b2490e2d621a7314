//! The manual against the product.

use std::fs;

use crate::support::{ENGINES, Project, repository};

/// The language and the text of each fenced block, with the number of its first line.
fn fences(page: &str) -> Vec<(usize, &str, String)> {
    let (mut lines, mut fences) = ((1..).zip(page.lines()), Vec::new());
    while let Some((number, opening)) = lines.find(|line| line.1.starts_with("```")) {
        let body = lines.by_ref().take_while(|line| line.1 != "```");
        fences.push((number, &opening[3..], body.flat_map(|line| [line.1, "\n"]).collect()));
    }
    fences
}

/// A fragment is marked `symbel,ignore`.
#[test]
fn every_example_runs_and_prints_what_its_page_says() {
    let folders = [".", "docs"].map(|folder| fs::read_dir(repository().join(folder)).unwrap());
    let pages = folders.into_iter().flatten().map(|entry| entry.unwrap().path());
    let (mut examples, mut failures) = (0, String::new());
    for path in pages.filter(|path| path.extension().is_some_and(|it| it == "md")) {
        let page = fs::read_to_string(&path).unwrap();
        let fences = fences(&page);
        for (index, (line, _, script)) in fences.iter().enumerate().filter(|it| it.1.1 == "symbel")
        {
            let output =
                fences.get(index + 1).filter(|next| next.1 == "output").map(|next| &next.2);
            let project = Project::script(script);
            examples += 1;
            for engine in ENGINES {
                let run = project.run(&format!("run --engine {engine} main.sy"));
                if run.status != 0 || output.is_some_and(|it| it.trim_end() != run.out.trim_end()) {
                    failures += &format!("{}:{line} on {engine}:\n{run}\n", path.display());
                }
            }
        }
    }
    assert!(failures.is_empty(), "{failures}");
    assert!(examples >= 10);
}

#[test]
fn every_command_is_described() {
    let page = fs::read_to_string(repository().join("docs/command-line.md")).unwrap();
    let help = Project::new(&[]).run("--help").ok();
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands: Vec<_> = listed.map_while(|line| line.split_whitespace().next()).collect();
    assert!(commands.contains(&"run"));
    for command in commands.into_iter().filter(|command| *command != "help") {
        assert!(page.contains(&format!("| `{command}")), "`{command}` is missing");
    }
}
