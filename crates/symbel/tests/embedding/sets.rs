//! A set that Rust declares and scripts add to.

use symbel::Member;
use symbel::sets::{Symbol, symbol};

use crate::game::Game;
use crate::on_each_engine;

/// Something to cast.
#[symbel::api(Game)]
pub struct Spell {
    cast: fn(game: &mut Game, power: i64) -> String,
    #[default(1)]
    cost: i64,
    #[default(None)]
    counter: Option<&'static Symbol<Spell>>,
}

/// Burns.
#[symbol(Spell { cost: 5, counter: Some(&DOUSE) }, name = "Fire")]
fn fire(game: &mut Game, power: i64) -> String {
    game.mana -= 5;
    "🔥".repeat(power as usize)
}

#[symbol(Spell, name = "Douse")]
fn douse(_: &mut Game, _: i64) -> String {
    "hiss".to_owned()
}

const MOD: &str = r#"
    symbol Spell Blink { counter = Spell.Fire; string cast(int power) { return $"blink {power}"; } }
    main() { for (var spell in Spell) out spell, " ", spell.cost, " ", spell.counter, " ", spell.cast(1), spell.doc, end; }
    set Trap { int damage; int spring() { return damage * 2; } }
    symbol Trap Pit { damage = 4; }"#;

#[test]
fn scripts_see_the_symbols_of_the_host_first() {
    on_each_engine(MOD, |_, game| {
        assert_eq!(
            game.take_output(),
            "Douse 1 none hiss\nFire 5 Douse 🔥Burns.\nBlink 1 Fire blink 1\n"
        );
        assert_eq!(game.mana, -5);
        Ok(())
    });
}

#[test]
fn the_host_iterates_and_calls_all_symbols() {
    on_each_engine(MOD, |vm, game| {
        let spells = vm.symbols::<Spell>();
        let cast = vm.function::<(&Member<Spell>, i64), String>("Spell.cast").unwrap();
        let mut seen = Vec::new();
        for spell in &spells {
            let cost: i64 = spell.get(&mut vm.scope(game)?, "cost")?;
            seen.push(format!(
                "{} {cost} {} {}",
                spell.name(),
                cast.call(vm, game, (spell, 2))?,
                spell.in_host().is_some()
            ));
        }
        assert_eq!(seen, ["Douse 1 hiss true", "Fire 5 🔥🔥 true", "Blink 1 blink 2 false"]);

        let pit = vm.symbols_of("Trap").unwrap().remove(0);
        assert_eq!(pit.get::<i64, _>(&mut vm.scope(game)?, "damage")?, 4);
        assert_eq!(
            vm.function::<(Member,), i64>("Trap.spring").unwrap().call(vm, game, (pit,))?,
            8
        );
        Ok(())
    });
}
