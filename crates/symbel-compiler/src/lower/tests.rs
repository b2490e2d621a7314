//! What the conformance cases cannot see: the shape of the module.

use std::fmt::Write;

use symbel_bytecode::{
    Exit, Function, InitialValue, Module, Native, Provider, Role, Type, TypeId, Verified, entry,
    verify,
};

use crate::{Diagnostics, MemorySources, Options, compile};

fn try_lower(source: &str) -> Result<Module, Diagnostics> {
    let sources = MemorySources::new().with("main.sy", source);
    compile(&sources, "main.sy", &Options::default()).map(|compiled| compiled.module)
}

fn lower(source: &str) -> Verified {
    let module = try_lower(source).unwrap_or_else(|errors| panic!("{errors}"));
    verify(module).unwrap_or_else(|error| panic!("{error}"))
}

fn function<'m>(module: &'m Module, name: &str) -> &'m Function {
    module.functions.iter().find(|function| function.name == name).expect("it was lowered")
}

fn type_named(module: &Module, name: &str) -> TypeId {
    let position = module.types.iter().position(|ty| ty.name().is_some_and(|it| it.text == name));
    TypeId::new(position.expect("it was lowered"))
}

fn imports(module: &Module, native: Native) -> bool {
    module.imports.iter().any(|import| import.provider == Provider::Library(native))
}

/// The frames, closures and cells that stand for the program's own code, with their fields.
fn hidden_objects(module: &Module) -> String {
    let mut listing = String::new();
    for ty in &module.types {
        let Type::Object(object) = ty else { continue };
        let (name, fields) = (&object.record.name, object.record.fields.iter());
        if object.role != Role::Class && name.origin != "$prelude" {
            let fields = fields.map(|it| format!("{}: {}", it.name.text, module.type_name(it.ty)));
            writeln!(listing, "{} {{{}}}", name.text, fields.collect::<Vec<_>>().join(", "))
                .unwrap();
        }
    }
    listing
}

const STORY: &str = r#"
    set Mood { }
    symbol Mood Calm { }
    frame Fight { int hp; }
    task int roll(int sides) { for (var i in 0..9) sides += i; yield; return sides; }
    task scene(string who) {
        var count = 0;
        var bump = fn() { count++; };
        defer out who;
        for (var i in 0..2) yield;
        for (var i in 0..2) out [Mood.Calm.id + i: roll(6)];
        out pick(Mood.all[0], roll(2));
    }
    Mood pick(Mood mood, int n) { return mood; }
    state Swing in Fight { wait(1.0); pop; }
"#;

#[test]
fn what_a_save_holds_is_named_after_its_source() {
    insta::assert_snapshot!(hidden_objects(&lower(STORY)), @"
    task roll {$point: int, $result: int, sides: int}
    task scene {$point: int, $defer: int, $spare: task roll, $task roll: task roll, who: string, count: var count in scene, bump: fn(), i: int, i#2: int, $value: map<int, int>, $value#2: int, $value#3: Mood}
    state Swing {$point: int, this: Fight}
    var count in scene {count: int}
    fn scene.fn#1 {count: var count in scene}
    ");
}

#[test]
fn the_same_source_gives_the_same_module() {
    assert_eq!(*lower(STORY), *lower(STORY));
}

#[test]
fn a_small_suspended_job_takes_under_128_bytes() {
    let module = lower("task idle(int n) { while (n > 0) { n--; wait(1.0); } }");
    let bytes = |name| 8 + 8 * module.body(type_named(&module, name)).words;
    let queue_entry = 16;
    assert!(bytes("job") + bytes("task idle") + queue_entry < 128);
}

#[test]
fn a_program_without_jobs_has_no_scheduler() {
    let module = lower("main() { defer out 1; out [2, 1].contains(1); }");
    assert!(module.export(entry::TICK).is_none() && module.globals.is_empty());
}

#[test]
fn only_a_function_that_can_cancel_its_job_gets_a_frame() {
    let module = lower(
        "quiet() { defer out 1; }
         loud(job j, int shown, int unused) { defer out shown; j.cancel(); }",
    );
    assert_eq!(hidden_objects(&module), "call loud {$point: int, $defer: int, shown: int}\n");
}

#[test]
fn a_task_of_the_host_is_started_polled_and_cancelled() {
    let module = lower(r#"extern task string ask(word topic); task talk() { out ask(#sky); }"#);
    let mut listing = String::new();
    for import in &module.imports {
        let Provider::Host(name) = &import.provider else { continue };
        let spell = |types: &[TypeId]| {
            types.iter().map(|&ty| module.type_name(ty)).collect::<Vec<_>>().join(", ")
        };
        writeln!(listing, "{name}({}) -> ({})", spell(&import.params), spell(&import.results))
            .unwrap();
    }
    let expected =
        "ask(word) -> ($Ticket)\nask.poll($Ticket) -> (bool, string?)\nask.cancel($Ticket) -> ()\n";
    assert_eq!(listing, expected);
}

#[test]
fn values_made_of_constants_need_no_code() {
    let module = lower(
        r#"struct Stats { int hp = 3; string name; float? speed; }
           enum Aim { Off, At(int x) }
           Stats stats = Stats{speed: 1.5};
           Aim aim = Aim.At(2);
           int? unknown;"#,
    );
    let values = module.initialisers.iter().map(|initialiser| &initialiser.value);
    assert_eq!(values.filter(|value| matches!(value, InitialValue::Constant(_))).count(), 3);
}

#[test]
fn only_a_read_that_may_be_early_is_checked() {
    let actors = "interface Actor { int act(); }
                  class Hero : Actor { int act() { return late; } }
                  int early = 1;
                  int peek() { return early; }";
    let safe = format!("{actors} Actor hero = Hero{{}}; int late = peek();");
    assert!(!imports(&lower(&safe), Native::CheckReady));
    let risky = format!("{actors} Actor hero = Hero{{}}; int late = hero.act();");
    assert!(imports(&lower(&risky), Native::CheckReady));
}

#[test]
fn a_part_of_an_element_is_one_load() {
    let module = lower(
        "struct Point { float x; float y; } struct Body { int id; Point pos; Point speed; }
         float peek(Body[] bodies) { return bodies[0].pos.y; }",
    );
    let mnemonics = function(&module, "peek").instrs().map(|instr| instr.op.info().mnemonic);
    assert_eq!(mnemonics.collect::<Vec<_>>(), ["burn", "get_item"]);
}

#[test]
fn dense_cases_become_a_jump_table() {
    let module = lower("f(int n) { select (n) { 10: out 1; 11, 13: out 2; 14..17: out 3; } }");
    let tables = function(&module, "f").blocks.iter().filter_map(|block| match &block.exit {
        Exit::Switch(_, targets) => Some(targets.len()),
        _ => None,
    });
    assert_eq!(tables.collect::<Vec<_>>(), [8]);
}

#[test]
fn code_grows_linearly() {
    fn each(count: usize, piece: impl Fn(usize) -> String) -> String {
        (0..count).map(piece).collect()
    }
    let programs: [fn(usize) -> String; 3] = [
        |n| {
            format!("f(int x) {{ {} }}", each(n, |i| format!("defer out x; if (x == {i}) return;")))
        },
        |n| format!("task f() {{ {} {} }}", "defer { out 1;".repeat(n / 4), "}".repeat(n / 4)),
        |n| {
            let declared = each(n, |i| format!("var v{i} = x + {i}; if (x > 0) yield;"));
            format!("task f(int x) {{ {declared} {} }}", each(n, |i| format!("out v{i};")))
        },
    ];
    for program in programs {
        let size =
            |count| lower(&program(count)).functions.iter().flat_map(Function::instrs).count();
        let [small, medium, large] = [100, 200, 300].map(size);
        assert!(large - medium <= (medium - small) * 11 / 10, "{small}, {medium}, {large}");
    }
}

#[test]
fn a_class_that_is_too_large_is_a_located_error() {
    let fields = |ty: &str, count| (0..count).map(|i| format!("{ty} f{i};")).collect::<String>();
    let source = format!(
        "struct Row {{ {} }}\nstruct Grid {{ {} }}\nclass World {{\n{} }}",
        fields("int", 50),
        fields("Row", 50),
        fields("Grid", 30),
    );
    insta::assert_snapshot!(try_lower(&source).unwrap_err(), @"
    error: `World` is too large: it holds more than 65536 numbers and references
     --> main.sy:3:7
      |
    3 | class World {
      |       ^^^^^
      |
      = help: keep some of its parts in an array or a class
    ");
}
