//! Finds the cases and reads their expectations. The folder's README gives the format.

use std::fs;

#[derive(Default)]
pub struct Case {
    /// Its group and name, such as `core/arrays`.
    pub name: String,
    /// Its entry file.
    pub path: String,
    pub input: String,
    pub output: String,
    pub status: i64,
    /// The line that its error names.
    pub line: Option<u64>,
    pub fuel: Option<u64>,
    pub memory: Option<u64>,
    /// Whether it holds too much to collect at every allocation.
    pub heavy: bool,
    /// If it is given, the host ticks just so often, and each time calls every function named `step...`.
    pub rounds: Option<usize>,
}

impl Case {
    pub fn all() -> Vec<Case> {
        let mut names = Vec::new();
        for group in fs::read_dir(".").unwrap().flatten().filter(|entry| entry.path().is_dir()) {
            for entry in fs::read_dir(group.path()).unwrap().flatten() {
                let path = entry.path();
                if path.is_dir()
                    || path
                        .extension()
                        .is_some_and(|extension| extension == "sy" || extension == "dasm")
                {
                    names.push(format!(
                        "{}/{}",
                        group.file_name().display(),
                        path.file_stem().unwrap().display()
                    ));
                }
            }
        }
        names.sort();
        names.into_iter().map(Case::read).collect()
    }

    fn read(name: String) -> Case {
        let mut paths =
            [".sy", ".dasm", "/main.sy"].into_iter().map(|ending| format!("{name}{ending}"));
        let (path, source) =
            paths.find_map(|path| Some((path.clone(), fs::read(path).ok()?))).expect(&name);
        let source = String::from_utf8_lossy(&source);
        let header: Vec<&str> = source.lines().next().unwrap_or("").split_whitespace().collect();
        let number = |key: &str| {
            header.windows(2).find(|pair| pair[0] == key).and_then(|pair| pair[1].parse().ok())
        };
        let beside =
            |extension| fs::read_to_string(format!("{name}.{extension}")).unwrap_or_default();
        Case {
            input: beside("in"),
            output: beside("out"),
            status: number("exit:").map_or(0, |status: u64| status as i64),
            line: number("line:"),
            fuel: number("fuel:"),
            memory: number("memory:"),
            heavy: header.windows(2).any(|pair| pair == ["stress:", "off"]),
            rounds: None,
            path,
            name,
        }
    }
}
