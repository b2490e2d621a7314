//! The files of a program, as one run of bytes.
//!
//! The entry file is first, and a line `file PATH` starts each other, as in `tests/edits`. Where an
//! input has more than a program, a zero byte ends the program.

use std::io;

use symbel::Loader;
use symbel_compiler::{MemorySources, Sources};

pub fn join(program: &[u8], rest: &[u8]) -> Vec<u8> {
    [program, &[0], rest].concat()
}

pub fn split(input: &[u8]) -> Option<(&[u8], &[u8])> {
    input.iter().position(|&byte| byte == 0).map(|at| (&input[..at], &input[at + 1..]))
}

/// Each file's path, which is [`confined`], and its content.
pub fn files(program: &[u8]) -> Vec<(String, Vec<u8>)> {
    let mut lines = program.split_inclusive(|&byte| byte == b'\n').peekable();
    let is_assembly = lines.clone().any(|line| line.starts_with(b"func "));
    let mut files =
        vec![(if is_assembly { "main.dasm" } else { "main.sy" }.to_owned(), Vec::new())];
    while let Some(line) = lines.next() {
        match line.strip_prefix(b"file ").filter(|_| lines.peek().is_some()) {
            Some(path) => files.push((confined(&String::from_utf8_lossy(path)), Vec::new())),
            None => files.last_mut().unwrap().1.extend(line),
        }
    }
    files
}

/// A relative path that cannot lead out of a folder.
pub fn confined(path: &str) -> String {
    let is_kept = |letter: &char| letter.is_alphanumeric() || "./_".contains(*letter);
    let plain: String = path.chars().filter(is_kept).collect();
    let names = plain.split('/').filter(|name| !name.trim_matches('.').is_empty());
    names.collect::<Vec<_>>().join("/")
}

/// The path of the entry file, and all files in memory. Each path starts with `root`.
pub fn sources(root: &str, program: &[u8]) -> (String, MemorySources) {
    let files =
        files(program).into_iter().map(|(path, content)| (format!("{root}{path}"), content));
    let entry = files.clone().next().unwrap().0;
    (entry, files.fold(MemorySources::new(), |all, (path, content)| all.with(path, content)))
}

/// As [`sources`], in a loader.
pub fn loader(root: &str, program: &[u8]) -> (String, Loader) {
    let (entry, sources) = sources(root, program);
    (entry, Loader::new().sources(ForLoader(sources)))
}

struct ForLoader(MemorySources);

impl symbel::Sources for ForLoader {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.0.read(path)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        self.0.list(folder)
    }
}
