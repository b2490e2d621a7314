use symbel_bytecode::file::{self, DecodeError, HEADER_BYTES};
use symbel_bytecode::{
    Block, Exit, FileId, Function, Module, Operand, Site, SourceFile, StringId, verify,
};

fn sample() -> Module {
    let site =
        |name| Site { function: StringId(name), file: FileId(0), line: 3, column: 1, caller: None };
    let function = Function {
        results: vec![symbel_bytecode::Kind::STRING],
        blocks: vec![Block {
            instrs: Vec::new(),
            exit: Exit::Return(vec![Operand::String(StringId(1))]),
        }],
        sites: vec![site(0), site(1)],
        ..Function::default()
    };
    Module {
        strings: vec!["secret".to_owned(), "also a constant".to_owned()],
        functions: vec![function],
        files: vec![SourceFile { path: "secret.sy".to_owned(), built_in: false }],
        ..Module::default()
    }
}

#[test]
fn a_module_comes_back() {
    assert_eq!(file::decode(&file::encode(&sample())), Ok(sample()));
}

#[test]
fn every_cut_and_every_flipped_bit_is_noticed() {
    let bytes = file::encode(&sample());
    for length in 1..bytes.len() {
        assert!(matches!(file::decode(&bytes[..length]), Err(DecodeError::Truncated { .. })));
    }
    for bit in 0..bytes.len() * 8 {
        let mut damaged = bytes.clone();
        damaged[bit / 8] ^= 1 << (bit % 8);
        assert!(file::decode(&damaged).is_err_and(|error| error != DecodeError::Malformed));
    }
}

#[test]
fn a_huge_length_reserves_nothing() {
    let payload = &file::encode(&sample())[HEADER_BYTES..];
    let terabyte = [0x80, 0x80, 0x80, 0x80, 0x80, 0x20];
    for cut in 0..payload.len() {
        assert_eq!(
            file::decode(&file::seal(&[&payload[..cut], &terabyte].concat())),
            Err(DecodeError::Malformed)
        );
    }
}

#[test]
fn errors_say_what_to_do() {
    let bytes = file::encode(&sample());
    let with_version = |version: u32| [&bytes[..8], &version.to_le_bytes(), &bytes[12..]].concat();
    let as_text = bytes.iter().copied().filter(|&byte| byte != b'\r').collect();
    let files = [
        b"main() { }".to_vec(),
        bytes[..bytes.len() - 2].to_vec(),
        as_text,
        with_version(file::VERSION + 1),
        with_version(0),
        file::seal(b"no module"),
    ];
    insta::assert_snapshot!(
        files.map(|bytes| file::decode(&bytes).unwrap_err().to_string()).join("\n")
    );
}

#[test]
fn stripping_leaves_only_what_runs() {
    let mut module = sample();
    file::strip(&mut module);
    assert!(!file::encode(&module).windows(6).any(|window| window == b"secret"));
    assert_eq!(verify(module).unwrap().strings[1], "also a constant");
}
