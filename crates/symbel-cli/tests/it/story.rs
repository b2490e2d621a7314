//! The story library, `symbel map`, and the transcripts of `symbel test`.

use std::fs;

use crate::support::{ENGINES, Project, Run, repository, symbel};

fn copy_of(path: &str) -> Project {
    Project::script(&fs::read_to_string(repository().join(path)).unwrap())
}

fn house() -> Project {
    copy_of("tests/stories/house/main.sy")
}

#[test]
fn the_transcripts_replay_on_both_engines() {
    for engine in ENGINES {
        let games = ["tests/stories", "examples/cloak", "examples/low_water", "examples/well"];
        let mut command = symbel(&["test", "--engine", engine]);
        let run = Run::from(command.args(games).current_dir(repository()).output().unwrap());
        let out = run.ok();
        for name in ["house/errors", "cloak/tests/won", "low_water/tests/lost"] {
            assert!(out.replace('\\', "/").contains(&format!("{name}.transcript")), "{out}");
        }
    }
}

#[test]
fn every_file_of_the_library_is_shipped() {
    fn count(path: &std::path::Path) -> usize {
        path.read_dir().map_or(1, |entries| entries.map(|it| count(&it.unwrap().path())).sum())
    }
    assert_eq!(count(&repository().join("crates/symbel/story")), symbel::LIBRARIES.len());
}

#[test]
fn odd_typing_does_not_end_the_game() {
    let long = ["x".repeat(100_000), "take lamp and ".repeat(1000), ",".repeat(5000)].join("\n");
    let input = [b"take hat\r\n\n?!\n\xff\xfe\0\n{1}\n", long.as_bytes(), b"\ni"].concat();
    let run = house().pipe("run main.sy", input);
    assert!(run.status == 0 && run.out.ends_with("  a hat\n\n> \n"), "{run}");
    assert!(run.err.contains("not UTF-8"), "{run}");
}

#[test]
fn random_commands_give_the_same_game_on_both_engines() {
    const WORDS: &str = "take drop put x open close go to in on from with all except and , . then it \
        them her the a two of lamp ball balls red box key hat table chair door cook jar coin coins \
        wardrobe enter exit n s e w u d out up off ask about give wear undo oops g both first me zork";
    const VERBS: &str = "take drop put x open close go enter wear give ask n s e w u d oops g red";
    let [words, verbs] = [WORDS, VERBS].map(|list| list.split_whitespace().collect::<Vec<_>>());
    let mut random = fastrand::Rng::with_seed(1);
    let mut input = String::new();
    for _ in 0..3000 {
        input += verbs[random.usize(..verbs.len())];
        for _ in 0..random.usize(0..5) {
            input += " ";
            input += words[random.usize(..words.len())];
        }
        input += "\n";
    }
    let project = house();
    let [native, interp] =
        ENGINES.map(|engine| project.pipe(&format!("run --engine {engine} main.sy"), &input).ok());
    assert_eq!(native.matches("\n> ").count(), 3001);
    assert!(native == interp);
}

#[test]
fn a_save_survives_edits_of_the_story() {
    let project = house();
    project.pipe("run main.sy", "take lamp. take hat. n. save").ok();
    let edited = project
        .read("main.sy")
        .replace("symbol Thing BlueBall", "// ")
        .replace("A kitchen.", "A scullery.")
        .replace(
            "import story;",
            r#"import story;
            symbol Room Yard { south = Room.Kitchen; }
            symbol Thing Broom { at = Room.Yard; }
            symbol Verb Dance { grammar = ["dance"]; void run(Action a) { say("A jig."); } }"#,
        );
    project.write("main.sy", edited);
    let input =
        "restore\nn\ntake broom\ndance\nundo. undo. undo. undo. undo\nn. n\ni\nrestart\nn. n";
    insta::assert_snapshot!(project.pipe("run main.sy", input).ok());
}

#[test]
fn mistakes_in_a_world_are_named() {
    let mistakes = [
        (r#"symbol Verb Poke { grammar = ["poke [thng]"]; }"#, "Verb.Poke: [thng] in"),
        (r#"symbol Verb Poke { grammar = ["[thing] poke"]; }"#, "must begin with a word"),
        ("symbol Thing Gate { to = Room.A; }", "the door Thing.Gate needs `at` and `way`"),
        ("symbol Thing Gate { way = Way.Up; }", "Thing.Gate has a `way`, but no `to`"),
        ("symbol Thing Bag { inside = Thing.Bag; }", "Thing.Bag is in something that is inside"),
        ("symbol Exit { from = Room.A; way = Way.Up; to = Room.A; }", "Room.A has two exits up"),
    ];
    for (declaration, message) in mistakes {
        let world = "import story; symbol Room A { up = Room.B; } symbol Room B {}";
        let source = format!("{world} task main() {{ play(\"T\", Room.A); }} {declaration}");
        let run = Project::script(&source).run("run --no-optimise --engine interp main.sy");
        assert!(run.status == 1 && run.err.contains(message), "{run}");
    }
}

#[test]
fn a_map_lists_mistakes_and_escapes_titles() {
    let project = house();
    insta::assert_snapshot!(project.run("map main.sy -o map.svg").ok(), @r#"
    rooms: 8, exits: 13
    unreachable: <Attic> & "loft"
    one-way: down from Pantry to Cellar
    "#);
    let picture = project.read("map.svg");
    assert!(picture.contains("&lt;Attic&gt; &amp;") && !picture.contains("<Attic>"));
    assert_eq!(project.run("map main.sy").out, picture);

    let corner = |title: &str| {
        let rect = picture.split_once(&format!("<title>{title}</title><rect ")).unwrap().1;
        let numbers: Vec<i32> = rect.split('"').take(4).flat_map(str::parse).collect();
        (numbers[0], numbers[1])
    };
    let [hall, kitchen, study] = ["Hall", "Kitchen", "Study"].map(corner);
    assert!(kitchen.0 == hall.0 && kitchen.1 < hall.1 && study.0 > hall.0 && study.1 == hall.1);

    let run = Project::script("main() { while (true) {} }").run("map main.sy");
    assert!(run.status == 2 && run.err.contains("not a story"), "{run}");
}

#[test]
fn a_transcript_is_recorded_compared_and_updated() {
    let echo = r#"task main() { while (var line = read_line()) { if (line == "q") return; out line.upper(), end; } }"#;
    let project = Project::new(&[("main.sy", echo), ("tests/a.transcript", "> one\n> two\n")]);
    project.run("test --update").ok();
    let recorded = project.read("tests/a.transcript");
    assert_eq!(recorded, "> one\nONE\n> two\nTWO\n");

    project.write("tests/a.transcript", format!("\u{feff}{}", recorded.replace('\n', " \r\n")));
    project.run("test").ok();

    project.write("b.transcript", "> one\nONE\n> two\n2\n> q\n> three\n");
    insta::assert_snapshot!(project.run("test b.transcript"));

    project.write("b.transcript", b"> caf\xe9\n");
    let run = project.run("test --update b.transcript");
    assert!(run.status == 2 && run.err.contains("UTF-8"), "{run}");
}
