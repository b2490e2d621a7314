//! Values crossing in both directions.

use std::collections::HashMap;

use symbel::Word;

use crate::game::{Entity, Input, Item, Loot};
use crate::{call, on_each_engine, on_each_engine_with};

#[test]
fn host_functions_take_and_give_every_kind_of_value() {
    let script = r#"main() {
        var hero = create(vec2(1, 2.5));
        out hero, " ", position(hero), " ", position(Entity{value: 7}), " ", rename("Ada", "Byron"), end;
        out total([1, 2, 3]), " ", tally(["bee", "an"]), " ", spend(1), end;
        var lamp = Item{name: "lamp", tint: vec3(1, 0, 0.5), owner: hero, kind: #tool};
        out label(lamp, Input.Press(3, 4)), " ", label(lamp, Input.Zoom(1.5)), end;
        var loot = Loot.Both(Loot.Chest([Loot.Coins(3), Loot.Nothing]), Loot.Gear(lamp, true));
        out echo(loot) == loot, end;
    }"#;
    on_each_engine(script, |_, game| {
        let expected = "Entity{value: 0} vec2(1.0, 2.5) none Ada Byron\n6 [\"an\": 2, \"bee\": 3] false\n\
                        lamp Press { key: 3, repeats: 4 } lamp Zoom(1.5)\ntrue\n";
        assert_eq!(game.take_output(), expected);
        assert_eq!((&game.positions[..], game.mana), (&[[1.0, 2.5]][..], -1));
        Ok(())
    });
}

#[test]
fn script_functions_take_and_give_every_kind_of_value() {
    let script = r#"
        Loot wrap(Item item, Input input) { return Loot.Gear(item, input == Input.Quit); }
        map<word, float?> weigh(string prose, int[] weights) { return [prose.words()[0]: weights[1], #air: none]; }"#;
    on_each_engine(script, |vm, game| {
        let item = Item {
            name: "é".into(),
            tint: [1.0, 2.0, 3.0],
            owner: Some(Entity(4)),
            class: Word("axe".into()),
        };
        let wrap = vm.function::<(Item, Input), Loot>("wrap").unwrap();
        assert_eq!(
            wrap.call(vm, game, (item.clone(), Input::Quit))?,
            Loot::Gear { item, worn: true }
        );
        let weigh = vm.function::<(&str, &[i32]), HashMap<Word, Option<f32>>>("weigh").unwrap();
        let weights = weigh.call(vm, game, ("Lead pipe", &[1, 11]))?;
        assert_eq!(weights, [(Word("lead".into()), Some(11.0)), (Word("air".into()), None)].into());
        Ok(())
    });
}

#[test]
fn arrays_of_any_length_cross_whole_while_the_collector_runs() {
    let script = "Item[] flip(Item[] items) { items.reverse(); return items; }
                  int[][] same(int[][] rows) { return rows; }";
    on_each_engine(script, |vm, game| {
        vm.set_stress(symbel::Stress::Full);
        let flip = vm.function::<(Vec<Item>,), Vec<Item>>("flip").unwrap();
        let same = vm.function::<(Vec<Vec<i64>>,), Vec<Vec<i64>>>("same").unwrap();
        for len in [0, 1, 9, 63, 64, 65, 130] {
            let item = |id: u32| Item {
                name: format!("item {id}"),
                tint: [id as f32, 0.0, 1.0],
                owner: id.is_multiple_of(3).then_some(Entity(id)),
                class: Word(format!("kind{}", id % 5)),
            };
            let items: Vec<_> = (0..len).map(item).collect();
            assert!(flip.call(vm, game, (items.clone(),))?.iter().rev().eq(&items));
            let rows: Vec<Vec<_>> = (0..len.into()).map(|end| (0..end).collect()).collect();
            assert_eq!(same.call(vm, game, (rows.clone(),))?, rows);
        }
        Ok(())
    });
}

#[test]
fn the_host_reads_and_writes_globals() {
    on_each_engine("int score = 3; const NAMES = [\"Ada\"]; show() { out score; }", |vm, game| {
        assert_eq!(vm.global::<Vec<String>>(game, "NAMES")?, ["Ada"]);
        vm.set_global(game, "score", 9)?;
        call(vm, game, "show")?;
        assert_eq!(game.take_output(), "9");
        assert!(vm.set_global(game, "NAMES", vec!["Bo"]).is_err());
        let mismatch = vm.global::<f64>(game, "score").unwrap_err();
        assert_eq!(mismatch.message(), "`score` is `int` in the script, but `float` in the host");
        Ok(())
    });
}

#[test]
fn an_opaque_value_keeps_its_identity_and_is_dropped_when_collected() {
    let script = "
        main() { var a = new_sprite(); var b = new_sprite(); a.advance(2); b.copy_frame(a); set_cursor(b); out cursor() == b; }
        clash() { cursor()!.copy_frame(cursor()!); }";
    on_each_engine(script, |vm, game| {
        vm.collect();
        assert_eq!((&game.take_output()[..], game.sprites_alive()), ("true", 1));
        assert_eq!(game.cursor.as_ref().unwrap().get()?.frame, 2);
        assert!(
            call(vm, game, "clash").unwrap_err().message().ends_with("Sprite` is already in use")
        );
        game.cursor = None;
        vm.collect();
        assert_eq!(game.sprites_alive(), 0);
        Ok(())
    });
}

#[test]
fn a_task_that_has_returned_keeps_nothing_alive() {
    let script = "
        task show() { var sprite = new_sprite(); yield; sprite.advance(1); }
        task main() { while (true) { show(); wait(10); } }";
    on_each_engine(script, |vm, game| {
        for (dt, alive) in [(0.0, 1), (0.0, 0), (10.0, 1), (0.0, 0)] {
            assert!(vm.tick(game, dt).is_empty());
            vm.collect();
            assert_eq!(game.sprites_alive(), alive);
        }
        Ok(())
    });
}

#[test]
fn a_value_that_the_host_cannot_copy_is_an_error() {
    let script = r#"
        too_big() { echo(Loot.Coins(256)); }
        cyclic() { Loot[] inside; inside.push(Loot.Chest(inside)); echo(inside[0]); }
        shared() { tally(["x".repeat(10_000_000)]); var long = "x".repeat(10_000_000); tally([long; 1000]); }"#;
    on_each_engine_with(symbel::Stress::Off, script, |vm, game| {
        let messages = ["too_big", "cyclic", "shared"]
            .map(|name| call(vm, game, name).unwrap_err().message().to_owned());
        let expected = [
            "256 does not fit in the type `u8`",
            "a value for the host nests more than 200 deep",
            "a value for the host is larger than 256 MiB",
        ];
        assert_eq!(messages, expected);
        Ok(())
    });
}

#[cfg(all(feature = "glam", feature = "mint"))]
#[test]
fn vectors_of_other_crates_cross() {
    on_each_engine("vec3 lift(vec2 at) { return vec3(at.x, at.y, 3); }", |vm, game| {
        let lift = vm.function::<(mint::Point2<f32>,), glam::Vec3>("lift").unwrap();
        assert_eq!(lift.call(vm, game, ([1.0, 2.0].into(),))?, glam::vec3(1.0, 2.0, 3.0));
        Ok(())
    });
}
