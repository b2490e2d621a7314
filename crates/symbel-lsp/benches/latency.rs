//! Times the server as an editor sees it, from the message with a keystroke to the answer, in a generated
//! project of 20,000 lines: once as 100 files, and once as a single file.

#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/it/editor.rs"]
mod editor;

use std::time::Instant;

use editor::Editor;

const LINES: usize = 20_000;
const ROUNDS: usize = 21;

/// The last function of the project, in which the typing is done.
const MAIN: &str = "main() {\n    var hero = Monster0{};\n    \n}\n";

/// Each `N` stands for the number of the copy.
const PIECE: &str = r#"
/// A monster that hunts.
class MonsterN : Actor {
    int hp = 10;
    vec2 place;
    string[] loot;
    MonsterN? friend;
    void update(float dt) {
        place += vec2(1, 0) * dt;
        if (var other = friend) other.hp += min(hp, 2);
    }
}

enum OrderN { Rest, Walk(vec2 goal), Strike(int power) }

symbol Skill BiteN { cost = 2; int power(int level) { return level * cost; } }

int obeyN(MonsterN monster, OrderN order) {
    select (order) {
        OrderN.Rest: monster.hp += 1;
        OrderN.Walk(var goal): monster.place = lerp(monster.place, goal, 0.5);
        OrderN.Strike(var power): return Skill.BiteN.power(power);
    }
    var total = 0;
    for (var item in monster.loot.filter(fn(it) => it.len > 2)) total += item.len;
    out $"hp {monster.hp}, loot {total}", end;
    return total;
}
"#;

const BASE: &str =
    "interface Actor { void update(float dt); }\nset Skill { int cost; int power(int level); }\n";

fn main() {
    println!("{:<34} {:>9} {:>9} {:>10}", "", "median", "worst", "median CPU");
    for files in [100, 1] {
        let mut editor = Editor::start();
        let text = generate(&editor, files);
        let row = |what: &str, times: Vec<[f64; 2]>| {
            let [wall, cpu] = [0, 1].map(|clock| {
                let mut times: Vec<_> = times.iter().map(|time| time[clock]).collect();
                times.sort_by(f64::total_cmp);
                times
            });
            let (median, worst, cpu) =
                (wall[wall.len() / 2], wall[wall.len() - 1], cpu[cpu.len() / 2]);
            println!("{files:>3} files, {what:<23} {median:>6.1} ms {worst:>6.1} ms {cpu:>7.1} ms");
        };
        row(
            "first diagnostics",
            vec![time(|| {
                editor.open("main.sy", &text);
                assert_eq!(editor.await_diagnostics("main.sy"), serde_json::json!([]));
            })],
        );

        let line = text.lines().count() - 2;
        let type_line =
            |editor: &mut Editor, typed| editor.edit("main.sy", [(line, 4), (line, 99)], typed);
        let rounds = (0..ROUNDS).map(|round| {
            time(|| {
                type_line(&mut editor, ["hero.hp = 1;", "hero.hp = \"\";"][round % 2]);
                assert_eq!(
                    editor.await_diagnostics("main.sy").as_array().unwrap().len(),
                    round % 2
                );
            })
        });
        row("diagnostics", rounds.collect());

        for (what, method, typed) in [
            ("completion of members", "completion", "hero."),
            ("completion of any name", "completion", ""),
            ("signature help", "signatureHelp", "hero.update("),
            ("semantic tokens", "semanticTokens/full", ""),
        ] {
            let rounds = (0..ROUNDS).map(|_| {
                let elapsed = time(|| {
                    type_line(&mut editor, typed);
                    let at = editor.at("main.sy", (line, 4 + typed.len()));
                    assert!(
                        editor.request(&format!("textDocument/{method}"), at).unwrap().is_object()
                    );
                });
                // The diagnostics of this round must not delay the next.
                type_line(&mut editor, "oops();");
                while !editor.await_diagnostics("main.sy").to_string().contains("oops") {}
                elapsed
            });
            row(what, rounds.collect());
        }
    }
}

/// Saves a project, and gives the text of its entry.
fn generate(editor: &Editor, files: usize) -> String {
    let pieces: Vec<_> = (0..LINES.div_ceil(PIECE.lines().count()))
        .map(|number| PIECE.replace('N', &number.to_string()))
        .collect();
    if files == 1 {
        return [BASE, &pieces.concat(), MAIN].concat();
    }
    editor.save("base.sy", BASE);
    for file in 0..files {
        let own: String = pieces.iter().skip(file).step_by(files).map(String::as_str).collect();
        editor.save(&format!("monsters/kind{file}.sy"), format!("import base;\n{own}"));
    }
    format!("import base;\nimport monsters.*;\n{MAIN}")
}

/// The time that passes, and the processor time of server and client together, in milliseconds.
fn time(work: impl FnOnce()) -> [f64; 2] {
    let (wall, cpu) = (Instant::now(), cpu_time::ProcessTime::now());
    work();
    [wall.elapsed(), cpu.elapsed()].map(|time| time.as_secs_f64() * 1000.0)
}
