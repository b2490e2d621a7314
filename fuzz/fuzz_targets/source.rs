//! Source text, through the parser, the formatter, the checker and all that follows.

#![no_main]

use symbel::bytecode::verify;
use symbel_compiler::{Diagnostics, Options};
use symbel_fuzz::random::Random;
use symbel_fuzz::seeds::SCRIPTS;
use symbel_fuzz::{project, running, text};

symbel_fuzz::target!(|_| SCRIPTS.clone(), |it, random| text::mutate(it, &SCRIPTS, random), run);

fn run(input: &[u8], random: &mut Random) -> Option<()> {
    if let Some(tidy) = str::from_utf8(input).ok().and_then(|it| symbel_syntax::format(it).ok()) {
        assert_eq!(symbel_syntax::format(&tidy), Ok(tidy), "formatting again changes it");
    }
    let (entry, sources) = project::sources("", input);
    let options = Options { tests: true, debug_info: random.one_in(4), ..Options::default() };
    match symbel_compiler::compile(&sources, &entry, &options) {
        Ok(compiled) => {
            report(&compiled.warnings);
            running::compare(&verify(compiled.module).unwrap(), true, random);
        }
        Err(errors) => {
            assert!(errors.has_errors());
            report(&errors);
        }
    }
    Some(())
}

fn report(diagnostics: &Diagnostics) {
    for item in &diagnostics.items {
        for label in item.secondary.iter().chain([&item.primary]) {
            let text = &diagnostics.files[label.file.0 as usize].text;
            assert!(text.get(label.span.range()).is_some(), "this marks no text: {item:?}");
        }
    }
    assert_eq!(diagnostics.render(false).is_empty(), diagnostics.is_empty());
}
