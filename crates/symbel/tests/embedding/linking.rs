//! Signatures are checked once, and a mismatch names both sides.

use symbel::bytecode::Verified;
use symbel::{Api, Loader, Vm};

use crate::game::{Entity, Game};
use crate::{loader, refusal};

/// Compiles `script` as the command line does, with `host` as the file of declarations.
fn build(host: String, script: &'static str) -> Verified {
    let files = [("main.sy", script), ("host.extern.sy", host.leak())];
    Loader::<()>::new().sources(files).bytecode("main.sy").unwrap()
}

#[test]
fn the_declarations_let_tools_compile_without_the_host() {
    let declarations = Api::<Game>::gather().declarations();
    insta::assert_snapshot!(declarations);
    let module = build(declarations, "main() { create(vec2(1, 2)); Spell.Fire.cast(1); }");
    let mut game = Game::default();
    Vm::new(&Loader::new().link("main.syb", module).unwrap()).start(&mut game).unwrap();
    assert_eq!((game.positions.len(), game.mana), (1, -5));
}

#[test]
fn bytecode_for_another_host_is_refused() {
    let host = "
        extern struct Entity { float value; }
        extern vec2? position(Entity of);
        extern int parse(int digits);
        extern teleport();
        extern set Spell { }
        extern symbol Spell Fire { }";
    let module = build(host.to_owned(), "main() { position(Entity{}); parse(1); teleport(); }");
    insta::assert_snapshot!(refusal(Loader::<Game>::new().link("main.syb", module)));
}

#[test]
fn a_function_with_other_types_is_refused() {
    let script =
        "struct Entity { int id; } bool on_key(int key) { return true; } hurt(Entity who) { }";
    let vm = Vm::new(&loader(script).load("main.sy").unwrap());
    let refusals = [
        refusal(vm.function::<(String,), ()>("on_key")),
        refusal(vm.function::<(), ()>("on_mouse")),
        refusal(vm.function::<(Entity,), ()>("hurt")),
        refusal(loader("").with_api(|api| _ = api.function("spend", |_, ()| ())).load("main.sy")),
        refusal(loader("main() { spend(1.5); }").load("main.sy")),
    ];
    insta::assert_snapshot!(refusals.join("\n"));
}
