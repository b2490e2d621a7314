//! What a script's snapshots cost, and how they last through saves and edits.

use symbel::{Limits, Object, Outcome, Stress, Vm};

use crate::village::tick;
use crate::{loader, on_each_engine, on_each_engine_with};

#[test]
fn a_hundred_snapshots_cost_little_more_than_one() {
    let script = r#"
        class Thing { int turns; int[] parts; }
        Thing[] things = [Thing{}; 2000];
        int[] grid = [0; 20_000];
        map<int, int> table;
        text log;
        main() { for (var i in 0..2000) { table[i] = i; log.append("Some words. "); } }
        snapshot[] play(int turns) {
            snapshot[] levels;
            for (var turn in 0..turns) {
                things[17 * turn].turns++;
                things[turn] = Thing{};
                grid[100 * turn]++;
                table[turn]++;
                log.append("A turn. ");
                levels.push(snapshot());
            }
            return levels;
        }
        class Kept { snapshot[] levels; }
        Kept keep(int turns) { return Kept{levels: play(turns)}; }"#;
    on_each_engine_with(Stress::Off, script, |vm, game| {
        let keep = vm.function::<(i64,), Object>("keep").unwrap();
        let mut memory_with = |turns| {
            let _levels = keep.call(vm, game, (turns,))?;
            // A cap that is too low makes it give back its spare pages.
            let limits = vm.limits();
            vm.set_limits(Limits { memory: Some(0), ..limits });
            vm.set_limits(limits);
            Outcome::Ok(vm.memory_used())
        };
        let (none, one, hundred) = (memory_with(0)?, memory_with(1)?, memory_with(100)?);
        assert!(hundred - none < 5 * (one - none), "{none} {one} {hundred}");
        Ok(())
    });
}

#[test]
fn a_restore_happens_in_full_or_not_at_all() {
    let script = r#"
        int n; int[] items; map<int, int> table; text log; graph<int> roads;
        class Kept { snapshot state; }
        Kept fill() {
            n = 1;
            for (var i in 0..300) { items.push(i); table[i] = i; log.append(i); roads.connect(i, #on, i + 1); }
            var state = snapshot();
            n = 0; items.clear(); table.clear(); log.clear();
            for (var i in 0..300) roads.disconnect(i, #on);
            return Kept{state};
        }
        put_back(Kept kept) { restore(kept.state); }
        string show() { return $"{n} {items.len} {table.len} {log.len} {roads.distance(0, 300)}"; }"#;
    on_each_engine_with(Stress::Off, script, |vm, game| {
        let kept = vm.function::<(), Object>("fill").unwrap().call(vm, game, ())?;
        let put_back = vm.function::<(&Object,), ()>("put_back").unwrap();
        let show = vm.function::<(), String>("show").unwrap();
        // After a reload the containers have no room to spare.
        vm.reload(game, &vm.program().clone()).unwrap();
        let emptied = vm.checkpoint();
        for granted in 0.. {
            vm.set_stress(Stress::RefuseAfter(granted));
            let outcome = put_back.call(vm, game, (&kept,));
            vm.set_stress(Stress::Off);
            if outcome.is_ok() {
                assert_eq!(show.call(vm, game, ())?, "1 300 300 790 300.0");
                assert!(granted >= 3, "it needed memory");
                break;
            }
            assert_eq!(show.call(vm, game, ())?, "0 0 0 0 none");
            vm.rollback(&emptied).unwrap();
        }
        Ok(())
    });
}

#[test]
fn a_save_shares_what_its_snapshots_share() {
    let script = r#"
        class Thing { int turns; }
        Thing[] things = [Thing{}; 3000];
        task main() {
            snapshot[] levels;
            for (var turn in 0..50) { things[turn].turns++; levels.push(snapshot()); yield; }
            restore(levels[9]);
            out things.filter(fn(it) => it.turns > 0).len;
        }"#;
    on_each_engine_with(Stress::Off, script, |vm, game| {
        let mut saves = Vec::new();
        for turn in 0..50 {
            tick(vm, game)?;
            if turn % 7 == 0 {
                saves.push(vm.save(game).unwrap());
                vm.restore(game, &saves[turn / 7]).unwrap();
            }
        }
        assert!(saves[7].len() < 2 * saves[0].len(), "{} {}", saves[0].len(), saves[7].len());
        tick(vm, game)?;
        assert_eq!(game.take_output(), "10");
        Ok(())
    });
}

const BEFORE: &str = r#"
    set Room { var int visits; }
    symbol Room Attic { } symbol Room Cellar { } symbol Room Hall { }
    class Thing { string name; int weight; int[][] marks; }
    Thing? held = Thing{name: "lamp", marks: [[1]]};
    int[] gone = [1];
    map<string, int> scores = ["a": 1];
    text log;
    graph<Room> house;
    var count = counter();
    fn() -> int counter() { var n = 0; return fn() -> int { n++; return n; }; }
    task main() {
        for (var room in Room) room.visits = room.name.len;
        log.append("early");
        house.connect(Room.Hall, #up, Room.Attic);
        var start = snapshot();
        held!.marks[0].push(2); held!.name = "torch"; held = none; gone.push(2); scores["b"] = 2;
        for (var room in Room) room.visits = 0;
        log.append(" late");
        house.disconnect(Room.Hall, #up);
        count();
        yield;
        snapshot();
        restore(start);
        show();
    }
    show() { }"#;

#[test]
fn a_snapshot_outlives_an_edit() {
    let after = BEFORE
        .replace("symbol Room Cellar { }", "symbol Room Barn { } symbol Room Den { }")
        .replace("string name; int weight;", "int[] keys = [7]; string name;")
        .replace("int[] gone = [1];", "int added = 3;")
        .replace(" gone.push(2);", "")
        .replace(
            "show() { }",
            r#"show() {
                out held, Room.all.map(fn(room) => room.visits), scores, added, " ", log, count();
                out house.exits(Room.Hall).len;
            }"#,
        );
    let after = loader(after.leak()).load("main.sy").unwrap();
    on_each_engine(BEFORE, |vm, game| {
        tick(vm, game)?;
        vm.reload(game, &after).unwrap();
        vm.set_global(game, "added", 4)?;
        tick(vm, game)?;
        assert_eq!(
            game.take_output(),
            r#"Thing{keys: [7], name: "lamp", marks: [[1]]}[5, 0, 0, 4]["a": 1]4 early11"#
        );
        Ok(())
    });
}

#[test]
fn no_change_to_a_save_makes_a_snapshot_unsafe() {
    use symbel::bytecode::file::Envelope;
    let envelope = Envelope { magic: b"\x89SYS\r\n\x1a\n", version: 1 };
    let program = loader(BEFORE).load("main.sy").unwrap();
    let (vm, game) = (&mut Vm::new(&program), &mut crate::game::Game::default());
    vm.start(game).and_then(|()| tick(vm, game)).unwrap();
    vm.set_limits(Limits { fuel: symbel::Fuel::PerCall(100_000), ..Limits::default() });
    let save = vm.save(game).unwrap();
    let payload = envelope.unseal(&save).unwrap();
    let mut loaded = 0;
    // The objects are at the end.
    for at in payload.len() - 250..payload.len() {
        for change in [1, 2, 5, u8::MAX] {
            let mut changed = payload.to_vec();
            changed[at] = changed[at].wrapping_add(change);
            if vm.restore(game, &envelope.seal(&[&changed])).is_ok() {
                loaded += 1;
                let _ = tick(vm, game);
                vm.collect();
                let _ = vm.save(game);
            }
        }
    }
    assert!(loaded > 100, "{loaded}");
}
