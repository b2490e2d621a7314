//! From the page's files to bytecode, or to errors at their places.

use std::collections::HashMap;
use std::io;

use symbel::bytecode::file;
use symbel::{Error, Loader, Sources};
use symbel_syntax::{LineIndex, RESERVED_WORDS, SOFT_KEYWORDS, Severity};

use crate::protocol::{CompileOptions, Place, Problem};
use crate::{Channel, Files, Page, Reply};

pub fn compile(page: Page, files: &Files, options: &CompileOptions) -> Reply {
    let loader = Loader::<()>::new().sources(InMemory(files.clone()));
    match loader.optimise(options.optimise).require_main(true).bytecode(&options.entry) {
        Ok(module) => {
            (page.send)(Channel::Bytes, &file::encode(&module));
            let source = |path: &str| String::from_utf8(files.get(path)?.clone()).ok();
            let listing = options
                .listing
                .then(|| symbel_asm::disassemble(&module, |file| source(&file.path)));
            Reply::Compiled { problems: Vec::new(), report: String::new(), listing }
        }
        Err(error) => Reply::Compiled {
            problems: problems(&error),
            report: format!("{error}\n"),
            listing: None,
        },
    }
}

fn problems(error: &Error) -> Vec<Problem> {
    let Error::Compile(diagnostics) = error else { return Vec::new() };
    let mut indexes = HashMap::new();
    let errors = diagnostics.items.iter().filter(|item| item.severity == Severity::Error);
    errors
        .filter_map(|item| {
            let label = &item.primary;
            let file = diagnostics.files.get(label.file.0 as usize)?;
            let index = indexes.entry(label.file).or_insert_with(|| LineIndex::new(&file.text));
            let [from, to] = [label.span.start, label.span.end].map(|offset| {
                let (line, column) = index.line_column(offset);
                Place { line, column }
            });
            let parts = [&item.message, &label.message].into_iter().chain(&item.help);
            let parts: Vec<&str> =
                parts.map(String::as_str).filter(|part| !part.is_empty()).collect();
            Some(Problem { message: parts.join("\n"), file: file.path.to_string(), from, to })
        })
        .collect()
}

pub fn vocabulary() -> Reply {
    Reply::Vocabulary { reserved: RESERVED_WORDS, soft: SOFT_KEYWORDS }
}

struct InMemory(Files);

impl Sources for InMemory {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.0.get(path).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &str) -> io::Result<Vec<String>> {
        let paths = self.0.keys().map(|path| path.rsplit_once('/').unwrap_or(("", path)));
        Ok(paths.filter(|path| path.0 == folder).map(|path| path.1.to_owned()).collect())
    }
}
