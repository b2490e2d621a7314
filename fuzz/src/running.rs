//! What must hold for each module that passes the verifier.

use symbel::bytecode::{Verified, file, verify};
use symbel::{Engine, ErrorKind, RuntimeError};

use crate::ending::{End, assert_alike};
use crate::random::Random;

/// Runs it as it is and optimised. Native code takes the longest to make, so only some are run as that.
///
/// The optimiser keeps traces whole only where the module `is_located`: has a place for all that can fail.
pub fn compare(module: &Verified, is_located: bool, random: &mut Random) {
    let stress = crate::stress(random);
    let end = |module, engine| End::of("main", module, engine, stress);
    let optimised = verify(symbel_optimiser::optimise(module.clone())).unwrap();
    let builds = [module, &optimised].map(|module| (module, end(module, Engine::Interpreter)));
    // Optimised code may stay under a limit that the plain code meets.
    let limits = [ErrorKind::Memory, ErrorKind::Depth, ErrorKind::Fuel];
    let is_cut_short = |end: &End| limits.iter().any(|&limit| end.reached(limit));
    if let [(_, Some(plain)), (_, Some(fast))] = &builds
        && ![plain, fast].into_iter().any(is_cut_short)
    {
        let story = |end: &End| {
            let tell = |error: &RuntimeError| match is_located {
                true => error.to_string(),
                false => error.message().to_owned(),
            };
            (end.output.clone(), end.errors.iter().map(tell).collect::<Vec<_>>())
        };
        assert_eq!(story(plain), story(fast), "the optimiser changes what it does");
    }
    if random.one_in(8) {
        let (module, interpreted) = &builds[random.below(2)];
        let native = if random.one_in(4) { Engine::NativeSwitching } else { Engine::NativeEager };
        assert_alike(interpreted, &end(module, native), "the engines differ");
    }
}

/// Its file, and its listing, give the same module.
pub fn round_trip(module: &Verified) {
    assert!(file::decode(&file::encode(module)).unwrap() == **module, "its file differs");
    let listing = symbel_asm::disassemble(module, |_| None);
    match symbel_asm::assemble("listing.dasm", &listing) {
        Ok(again) => assert!(again.module == **module, "its listing differs:\n{listing}"),
        Err(errors) => panic!("its listing is refused: {errors:?}\n{listing}"),
    }
}
