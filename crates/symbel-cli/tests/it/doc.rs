use std::{env, fs};

use insta::assert_snapshot;

use crate::support::{Project, repository};

const MAIN: &str = r#"import spells.*;
/// What a mage casts.
set Spell { int cost = 1; void cast(Mage by) {} }
/// Casts `Spell`s.
class Mage { float x, y; private int secret; task walk(vec2 to /* world */,
    float speed = 1.5) {} }
enum Shape { Dot, /// Round.
    Circle(float r) }
const LIMIT = 3;
private int hidden() { return 0; }
state Idle { stay; }
test "unlisted" {}
"#;

#[test]
fn a_program_s_declarations_are_gathered_from_all_its_files() {
    let project = Project::new(&[
        ("main.sy", MAIN),
        ("spells/fire.sy", "import main;\r\n/// Burns.\r\nsymbol Spell Fire { cost = 5; }"),
        ("host.extern.sy", "/// Throws a die.\nextern int roll(int sides);"),
    ]);
    project.run("doc main.sy -o page.md").ok();
    let page = project.read("page.md");
    assert_snapshot!(page[page.find("## ").unwrap()..page.find("## Numbers").unwrap()]);

    project.run("doc main.sy").ok();
    let page = project.read("reference.html");
    for part in
        ["id=\"Spell.Fire\"", "spells/fire.sy:3", "<a href=\"#Mage\">", "id=\"string.find\""]
    {
        assert!(page.contains(part), "{part}");
    }
}

#[test]
fn users_text_stays_text() {
    let markup = "</script><img src=x onerror=alert(1)>&amp;";
    let script =
        format!("/// {markup} `{markup}`\n/// ```\n/// {markup}\n/// ```\nconst S = \"{markup}\";");
    let page = Project::script(&script).run("doc main.sy -o -").ok();
    assert_eq!(
        page.matches("&lt;/script&gt;&lt;img src=x onerror=alert(1)&gt;&amp;amp;").count(),
        4
    );
    assert!(!page.contains("<img") && !page.contains("://"));
}

#[test]
fn a_broken_program_or_a_source_file_as_the_output_is_refused() {
    let project = Project::script("main() { nope(); }");
    assert_eq!(project.run("doc main.sy").status, 2);
    assert_eq!(project.run("doc -o main.sy").status, 2);
    assert!(!project.path("reference.html").exists());
}

#[test]
fn the_library_s_page_is_current() {
    let project = Project::new(&[]);
    project.run("doc -o library.md").ok();
    let (page, path) = (project.read("library.md"), repository().join("docs/library.md"));
    assert!(!page.contains("|  |") && !page.contains("__"), "an entry is undocumented or hidden");
    if env::var_os("SYMBEL_BLESS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap().lines().eq(page.lines());
    assert!(is_current, "run `SYMBEL_BLESS=1 cargo test -p symbel-cli library`");
}
