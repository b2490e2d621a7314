//! One sound module, and what the verifier says to each way of breaking it.

use symbel_bytecode::*;

use crate::layout::record;

const CLASS: TypeId = TypeId(10);
const ACTOR: TypeId = TypeId(11);

fn instr(op: Op, results: &[u32], args: &[Operand]) -> Instr {
    Instr::new(op, &results.iter().map(|&reg| Reg(reg)).collect::<Vec<_>>(), args, SiteId(0))
}

fn reg(index: u32) -> Operand {
    Operand::Reg(Reg(index))
}

fn sound() -> Module {
    let mut module = Module::default();
    let implements = vec![Implementation { interface: ACTOR, methods: vec![FuncId(0)] }];
    let methods = vec![Method { name: "act".into(), params: vec![], results: vec![TypeId::INT] }];
    module.types.push(Type::Object(Object {
        role: Role::Class,
        record: record(&[TypeId::INT]),
        implements,
    }));
    module.types.push(Type::Interface(Interface { name: "Actor".into(), methods }));
    module.globals.push(Global {
        name: "hero".into(),
        ty: CLASS,
        set: None,
        mutable: false,
        internal: false,
    });
    module.imports.push(Import {
        provider: Provider::Library(Native::Seed),
        params: vec![TypeId::INT],
        results: vec![],
    });
    let burn = || instr(Op::Burn { units: 1 }, &[], &[]);
    let body = vec![
        burn(),
        instr(Op::GetField { ty: CLASS, leaf: 0 }, &[1], &[reg(0)]),
        instr(Op::CallMethod { ty: ACTOR, method: 0 }, &[1], &[reg(0)]),
        instr(Op::GetGlobal { global: GlobalId(0), leaf: 0 }, &[2], &[]),
    ];
    module.functions.push(Function {
        name: "act".into(),
        params: 1,
        results: vec![Kind::Int],
        registers: vec![Kind::Ref(CLASS), Kind::Int, Kind::Nullable(CLASS)],
        blocks: vec![
            Block { instrs: vec![burn()], exit: Exit::Jump(BlockId(1)) },
            Block { instrs: body, exit: Exit::Branch(reg(1), [BlockId(1), BlockId(2)]) },
            Block { instrs: vec![], exit: Exit::Return(vec![reg(1)]) },
        ],
        sites: vec![],
    });
    module
}

fn block(module: &mut Module, index: usize) -> &mut Block {
    &mut module.functions[0].blocks[index]
}

#[test]
fn a_sound_module_passes() {
    insta::assert_snapshot!(verify(sound()).unwrap().to_string());
}

#[test]
fn each_flaw_is_named() {
    let flaws: &[fn(&mut Module)] = &[
        |m| m.types[0] = Type::Float,
        |m| m.types.push(Type::Array(TypeId(99))),
        |m| m.words.push(String::new()),
        |m| m.imports[0].params[0] = TypeId::STRING,
        |m| m.functions[0].results[0] = Kind::Float,
        |m| m.functions[0].registers[2] = Kind::Ref(TypeId::INT),
        |m| m.functions[0].registers[2] = Kind::Ref(CLASS),
        |m| block(m, 0).instrs.clear(),
        |m| block(m, 0).exit = Exit::Jump(BlockId(0)),
        |m| block(m, 0).exit = Exit::Jump(BlockId(2)),
        |m| block(m, 0).exit = Exit::Switch(Operand::Int(0), vec![]),
        |m| block(m, 1).instrs[0].op = Op::Burn { units: 0 },
        |m| drop(block(m, 1).instrs.remove(0)),
        |m| block(m, 1).instrs[1].args[0] = reg(2),
        |m| block(m, 1).instrs[1].args[0] = Operand::Null,
        |m| block(m, 1).instrs[1].op = Op::GetField { ty: CLASS, leaf: 1 },
        |m| block(m, 1).instrs[2].args.push(Operand::Int(1)),
        |m| {
            block(m, 1).instrs[3] =
                instr(Op::SetGlobal { global: GlobalId(0), leaf: 0 }, &[], &[reg(0)])
        },
        |m| block(m, 2).exit = Exit::Return(vec![reg(0)]),
        |m| {
            m.initialisers.push(Initialiser {
                global: GlobalId(0),
                symbol: 0,
                value: InitialValue::Constant(vec![Operand::Int(1)]),
            })
        },
    ];
    let refusal = |flaw: &fn(&mut Module)| {
        let mut module = sound();
        flaw(&mut module);
        verify(module).unwrap_err().to_string()
    };
    insta::assert_snapshot!(flaws.iter().map(refusal).collect::<Vec<_>>().join("\n"));
}

#[test]
fn each_row_builds_its_own_operation() {
    for row in Op::TABLE {
        let immediates = vec![1; row.immediates.len()];
        let op = (row.build)(&immediates).unwrap();
        assert_eq!((op.info().mnemonic, &op.immediates()[..]), (row.mnemonic, &immediates[..]));
    }
}

#[test]
fn a_small_module_cannot_ask_for_much_work() {
    let mut wide = Module::default();
    wide.types.push(Type::Struct(record(&[TypeId::INT; 4000])));
    let big = TypeId(10);

    let mut searched = wide.clone();
    let variants = [vec![record(&[big])], vec![record(&[TypeId::FLOAT]); 5000]].concat();
    let declared = Type::Enum(Enum { name: "Wide".into(), variants, boxed: false });
    searched.types.push(declared);
    assert!(verify(searched).unwrap_err().message.contains("`Wide` has no layout"));

    let (registers, blocks) = (vec![Kind::Int; 4000], vec![Block::default()]);
    wide.functions.push(Function { params: 4000, registers, blocks, ..Function::default() });
    let export =
        Export { name: "f".into(), function: FuncId(0), params: vec![big], results: vec![] };
    wide.exports = vec![export; 5000];
    assert!(verify(wide).unwrap_err().message.contains("exports take more than"));
}

/// Files hold an operation as its position in the table, so a new row goes at the end.
#[test]
fn the_opcodes_keep_their_numbers() {
    insta::assert_snapshot!(Op::TABLE.iter().map(|row| row.mnemonic).collect::<Vec<_>>().join(" "));
}
