use symbel::debug::json;

use crate::client::{Client, Game};

const WORLD: &str = r#"
struct Point { int x; int y; void shift() { x += 10; } }
interface Actor { int power(); }
class Goblin : Actor { int hp = 10; Goblin? friend; Point at; int power() { return hp * 2; } }
enum Shape { Dot, Circle(float r) }
set Item { int cost; var int count; }
symbol Item Lamp { cost = 5; }
const LIMIT = 3;
int score = 1;
int forever() { while (true) {} }
main() {
    var grub = Goblin{};
    grub.friend = grub;
    grub.at.shift();
    Actor actor = grub;
    var many = [7; 30000];
    var ages = ["ann": 31, "bo": 4];
    var shape = Shape.Circle(2.0);
    int? maybe = none;
    var heading = vec3(1, 2, 3);
    var shared = 0;
    var bump = fn() { shared += 1; };
    var points = [Point{x: 1}, Point{x: 2}];
    var verb = #take;
    for (ref point in points) {
        bump();
    }
    out score, grub.hp, grub.at, ages, shape, maybe, heading, shared, points, verb, Item.Lamp.count, actor.power();
}
"#;

fn halted() -> (Game, Client) {
    let game = Game::script(WORLD);
    let mut client = game.debug(json!([{ "line": 26, "hitCondition": "2" }]));
    client.halt();
    (game, client)
}

#[test]
fn scopes_expand_in_pages() {
    let (_game, mut client) = halted();
    insta::assert_snapshot!(
        ["Locals", "Globals", "Symbols"]
            .map(|scope| client.show(scope))
            .join("\n")
            .replace("; ", "\n")
    );
    let locals = client.scope("Locals");
    let [many, ages, bump] = ["many", "ages", "bump"].map(|name| client.child(&locals, name));
    let page =
        json!({ "variablesReference": many, "filter": "indexed", "start": 29998, "count": 100 });
    assert_eq!(client.variables(page), "[29998] = 7; [29999] = 7");
    assert_eq!(client.variables(json!({ "variablesReference": ages, "start": 1 })), "[\"bo\"] = 4");
    assert_eq!(client.variables(json!({ "variablesReference": bump })), "shared = 1");
    let sets = client.scope("Symbols");
    let set = client.child(&sets, "Item");
    let lamp = client.child(&set, "Lamp");
    assert_eq!(client.variables(json!({ "variablesReference": lamp })), "cost = 5; count = 0");
}

#[test]
fn expressions() {
    let (_game, mut client) = halted();
    let deep = format!("{}1{}", "(".repeat(5000), ")".repeat(5000));
    let expressions = [
        "grub.friend?.friend!.at.x + LIMIT * 2",
        "actor == grub && actor.power() == 20",
        "many.len",
        "many[30000]",
        "ages[\"ann\"] / 2.0",
        "ages.has(\"cy\")",
        "ages[\"cy\"]",
        "shape == Shape.Circle(2)",
        "maybe ?? -1",
        "maybe!",
        "heading * 2 - vec3(1, 1, 1)",
        "heading.y",
        "point",
        "Item.Lamp.cost",
        "verb == #take ? \"yes\" : \"no\"",
        "verb == #unheard",
        "$\"{score:03} {points[0]}\"",
        "sqrt(16) + max(1, 2)",
        "1 / 0",
        "1 + \"a\"",
        "grub.mana",
        "nobody",
        "1 +",
        "1); } g() { return (2",
        "LIMIT = 4",
        "score = \"a\"",
        "fn() => 1",
        "forever()",
        &deep,
    ];
    let lines = expressions
        .map(|expression| format!("{expression:.50}  ->  {}\n", client.print(expression)));
    insta::assert_snapshot!(lines.concat());
}

#[test]
fn assignments_reach_the_script() {
    let (game, mut client) = halted();
    let assignments = [
        "score += 4",
        "grub.at.shift()",
        "ages[\"bo\"]++",
        "shape = Shape.Dot",
        "maybe = 8",
        "heading.z = 0.5",
        "shared = 100",
        "point.y = 9",
        "verb = #xyzzy",
        "Item.Lamp.count = 6",
    ];
    assignments.iter().for_each(|it| assert!(!client.print(it).starts_with("error"), "{it}"));
    let locals = client.scope("Locals");
    let grub = client.child(&locals, "grub");
    let at = client.child(&grub, "at");
    client
        .ask("setVariable", json!({ "variablesReference": grub, "name": "hp", "value": "LIMIT" }));
    let set =
        client.ask("setVariable", json!({ "variablesReference": at, "name": "y", "value": "-1" }));
    assert_eq!(set["value"], "-1");
    assert_eq!(client.variables(json!({ "variablesReference": at })), "x = 20; y = -1");
    drop(client);
    let printed = r#"53Point{x: 20, y: -1}["ann": 31, "bo": 5]Dot8vec3(1.0, 2.0, 0.5)101[Point{x: 1, y: 0}, Point{x: 2, y: 9}]xyzzy66"#;
    assert_eq!(game.end().0, printed);
}

#[test]
fn a_cancelled_job_shows_the_variables_of_its_deferred_statements() {
    let text = "task hold(string what) {\ndefer out what;\nwait(9.0);\n}\ntask main() {\nvar j = spawn hold(\"cup\");\nyield;\nyield;\nj.cancel();\n}";
    let game = Game::script(text);
    let mut client = game.debug(json!([{ "line": 2, "column": 7 }]));
    assert_eq!(client.halt(), "breakpoint hold:2");
    assert_eq!(client.show("Locals"), "what = \"cup\"");
    client.print("what += \"s\"");
    drop(client);
    assert_eq!(game.end().0, "cups");
}

#[test]
fn casts_and_the_time() {
    let text = "interface Actor {}\nclass Rat : Actor { int hp = 3; }\nclass Pack<T> : Actor {}
        task main() { Actor rat = Rat{}; Actor pack = Pack<int[]>{}; Actor? nobody; yield;
            out rat, pack, nobody;\n}";
    let game = Game::script(text);
    let mut client = game.debug(json!([{ "line": 5 }]));
    client.halt();
    for (expression, value) in [
        ("(rat as Rat)?.hp", "3"),
        ("pack as Rat", "none"),
        ("nobody as Rat", "none"),
        ("pack as Pack<int[]> != none", "true"),
        ("rat as Bat", "error: the program uses no class `Bat`"),
        ("1 as Rat", "error: expected an object, but found `int`"),
        ("time() > 0 && time() == 2 * delta()", "true"),
    ] {
        assert_eq!(client.print(expression), value, "{expression}");
    }
}
