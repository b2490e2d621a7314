//! Tests of the checker through the crate's interface. What programs do when they run is the business
//! of the conformance cases.

mod errors;
mod limits;
mod mutants;
mod project;

use symbel_compiler::{Compiled, Diagnostics, MemorySources, Options, compile};

/// Compiles `main.sy`. A line `// file: NAME` in `text` starts another file.
fn compile_text(text: &str, options: &Options) -> Result<Compiled, Diagnostics> {
    let mut parts = text.split("// file: ");
    let mut sources = MemorySources::new().with("main.sy", parts.next().unwrap_or_default());
    for (name, text) in parts.filter_map(|part| part.split_once('\n')) {
        sources.insert(name, text);
    }
    compile(&sources, "main.sy", options)
}
