//! Disassembly, and the way back. The conformance runner takes every script that way too.

use symbel_asm::disassemble;
use symbel_bytecode::{
    Block, Exit, FloatBits, Function, Kind, Module, Operand, StringId, Type, TypeId, file,
};

#[track_caller]
fn round_trip(module: &Module) -> String {
    let text = disassemble(module, |_| Some("\r\u{1b}\"; }\n".repeat(9)));
    assert_eq!(&crate::module(&text), module, "{text}");
    assert!(!symbel_asm::assemble("test.dasm", &text).unwrap().optimise);
    assert_eq!(&crate::module(&text.replace('\n', "\r\n")), module);
    text
}

const COUNT: &str = r#"func _Main {
    mov r0, 0
again:
    out r0, " "
    inc r0 ; the next
    jl r0, 3, again
}"#;

#[test]
fn shows_source_beside_code() {
    let module = crate::module(COUNT);
    round_trip(&module);
    insta::assert_snapshot!(disassemble(&module, |_| Some(COUNT.to_owned())));
}

#[test]
fn a_stripped_module_comes_back() {
    let mut module = crate::module(COUNT);
    file::strip(&mut module);
    assert!(!round_trip(&module).contains("test.dasm"));
    assert_eq!(module.strings, [" ", ""]);
}

#[test]
fn odd_names_and_constants_come_back() {
    let mut module = Module::default();
    for name in ["int", "Twin", "Twin", "map", "fn(int) -> \"x\"", ""] {
        module.types.push(Type::Host(name.into()));
    }
    module.types.extend([
        Type::Array(TypeId::INT),
        Type::Array(TypeId::INT),
        Type::Optional(TypeId(11)),
    ]);
    for _ in 0..40 {
        let last = TypeId::new(module.types.len() - 1);
        module.types.push(Type::Map(last, last));
    }
    module.strings =
        ["twin", "twin", "", "\"\"\"\0\n)\u{7f}\u{301}\u{feff};{'"].map(String::from).to_vec();

    let floats = [-0.0, f64::MAX, 5e-324, f64::NEG_INFINITY, f64::NAN].map(Operand::float);
    let mut values = vec![Operand::Int(i64::MIN), Operand::Float(FloatBits(u64::MAX))];
    values.extend(floats.into_iter().chain((0..4).map(|id| Operand::String(StringId(id)))));
    let references =
        (0..module.types.len()).filter(|&id| module.types[id].is_reference()).map(TypeId::new);
    let function = Function {
        results: values.iter().filter_map(|value| value.constant_kind()).collect(),
        registers: references.flat_map(|ty| [Kind::Ref(ty), Kind::Nullable(ty)]).collect(),
        blocks: vec![Block { instrs: Vec::new(), exit: Exit::Return(values) }, Block::default()],
        ..Function::default()
    };
    for name in ["twin", "twin", "", "func", "r0", "_Main", "Stack<int>.push", "a\nb", "12"] {
        module.functions.push(Function { name: name.to_owned(), ..function.clone() });
    }
    round_trip(&module);
}

#[test]
fn functions_are_exported_with_their_inferred_types() {
    let module = crate::module(
        "func Half {\n pop r0\n div r0, 2.0\n push r0\n }\nfunc Unused {\n pop r0\n }\nfunc _Main {\n r0 = call<Half> 1.0\n }",
    );
    let half = module.export("Half").unwrap();
    assert_eq!((&half.params[..], &half.results[..]), (&[TypeId::FLOAT][..], &[TypeId::FLOAT][..]));
    assert!(module.export("main").is_some() && module.export("Unused").is_none());
}
