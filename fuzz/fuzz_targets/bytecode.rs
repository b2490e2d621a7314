//! A bytecode file without its header, through the decoder, the verifier and all that follows.

#![no_main]

use symbel::bytecode::{Module, Verified, file, verify};
use symbel_fuzz::random::Random;
use symbel_fuzz::{code, declarations, running, seeds};

symbel_fuzz::target!(seeds, mutate, run);

fn seeds(random: &mut Random) -> Vec<Vec<u8>> {
    let payloads = seeds::modules().map(Verified::into_module).map(|mut module| {
        // Without debug information, more of the bytes matter.
        if !random.one_in(4) {
            file::strip(&mut module);
        }
        payload(&module)
    });
    payloads.filter(|payload| payload.len() <= 2 * seeds::LARGEST).collect()
}

fn payload(module: &Module) -> Vec<u8> {
    file::encode(module).split_off(file::HEADER_BYTES)
}

fn mutate(input: &[u8], random: &mut Random) -> Option<Vec<u8>> {
    let mutate = match random.below(8) {
        0..=2 => return None,
        3 => declarations::mutate,
        _ => code::mutate,
    };
    let mut module = verify(file::decode(&file::seal(input)).ok()?).ok()?.into_module();
    mutate(&mut module, random).map(|()| payload(&module))
}

fn run(input: &[u8], random: &mut Random) -> Option<()> {
    match verify(file::decode(&file::seal(input)).ok()?) {
        Ok(module) => {
            if random.one_in(4) {
                running::round_trip(&module);
            }
            running::compare(&module, false, random);
        }
        Err(error) => assert!(!error.to_string().is_empty()),
    }
    Some(())
}
