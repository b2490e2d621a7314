//! Assembly in both dialects, through the assembler and all that follows.

#![no_main]

use std::sync::LazyLock;

use symbel::bytecode::verify;
use symbel_fuzz::random::Random;
use symbel_fuzz::{running, seeds, text};
use symbel_syntax::{SourceFile, render};

symbel_fuzz::target!(seeds, mutate, run);

/// What people write, and a line for each mnemonic.
static DONORS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let mnemonics = symbel_asm::mnemonics();
    let lines = |names: &[String]| {
        let operands = ["r0", "r0, r1", "r0, r1, r2"];
        let lines = names.iter().flat_map(|name| operands.map(|it| format!("{name} {it}\n")));
        lines.collect::<String>().into_bytes()
    };
    mnemonics.chunks(16).map(lines).chain(seeds::ASSEMBLY.clone()).collect()
});

fn seeds(_: &mut Random) -> Vec<Vec<u8>> {
    let listings = seeds::modules().map(|it| symbel_asm::disassemble(&it, |_| None).into_bytes());
    listings.filter(|it| it.len() <= seeds::LARGEST).chain(seeds::ASSEMBLY.clone()).collect()
}

fn mutate(input: &[u8], random: &mut Random) -> Option<Vec<u8>> {
    // Listings far outnumber the plain files in the corpus.
    let input = if random.one_in(8) { random.pick(&seeds::ASSEMBLY)? } else { input };
    text::mutate(input, &DONORS, random)
}

fn run(input: &[u8], random: &mut Random) -> Option<()> {
    let (name, text) = ("main.dasm", str::from_utf8(input).ok()?);
    match symbel_asm::assemble_for_debugger(name, text) {
        Ok((assembled, _)) => {
            let module = verify(assembled.module).unwrap();
            running::round_trip(&module);
            running::compare(&module, false, random);
        }
        Err(errors) => {
            assert!(
                errors.iter().all(|it| text.get(it.primary.span.range()).is_some()),
                "{errors:?}"
            );
            assert!(render(&errors, &[SourceFile { name, text }], false).contains(name));
        }
    }
    Some(())
}
