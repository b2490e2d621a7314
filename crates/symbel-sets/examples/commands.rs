//! An editor's commands, with flags, tags and key maps, none of them in a central list.
//!
//! `cargo run -p symbel-sets --example commands -- alt+t ctrl+u`

use std::collections::HashMap;
use symbel_sets::{BitSet, Set, Symbol, Table, set, symbol};

#[derive(Default)]
struct Editor {
    text: String,
    read_only: bool,
}

#[set]
struct Command {
    run: fn(&mut Editor),
    #[default(|_| true)]
    enabled: fn(&Editor) -> bool,
    #[default(&[])]
    flags: &'static [&'static Symbol<CommandFlag>],
}

#[set]
struct CommandFlag;

/// Changes the text.
#[symbol]
static WRITES: CommandFlag = CommandFlag;

/// A heading in the menu.
#[set]
struct Tag;

/// Puts a command under a tag, from outside both.
#[set]
struct Tagged(&'static Symbol<Command>, &'static Symbol<Tag>);

/// Keys that a map does not bind are looked up in its parent.
#[set]
struct KeyMap {
    parent: Option<&'static Symbol<KeyMap>>,
}

#[set]
struct Binding {
    map: &'static Symbol<KeyMap>,
    keys: &'static str,
    command: &'static Symbol<Command>,
}

macro_rules! tag {
    ($command:path, $tag:path) => {
        #[symbol]
        const _: Tagged = Tagged(&$command, &$tag);
    };
}

macro_rules! bind {
    ($map:path, $keys:literal, $command:path) => {
        #[symbol]
        const _: Binding = Binding { map: &$map, keys: $keys, command: &$command };
    };
}

#[symbol(name = "Edit")]
static EDIT: Tag = Tag;

#[symbol]
static DEFAULT_MAP: KeyMap = KeyMap { parent: None };

mod editing {
    use super::*;

    /// Insert a reminder.
    #[symbol(Command { flags: &[&WRITES] })]
    pub fn insert_note(editor: &mut Editor) {
        editor.text.push_str("// note: ");
    }
    tag!(INSERT_NOTE, EDIT);
    bind!(DEFAULT_MAP, "alt+t", INSERT_NOTE);

    /// Change the text to capitals.
    #[symbol(Command { flags: &[&WRITES] })]
    pub mod capitalise {
        use super::Editor;

        fn run(editor: &mut Editor) {
            editor.text = editor.text.to_uppercase();
        }

        fn enabled(editor: &Editor) -> bool {
            !editor.text.is_empty()
        }
    }
    tag!(CAPITALISE, EDIT);
    bind!(DEFAULT_MAP, "ctrl+u", CAPITALISE);
}

mod reviewing {
    use super::*;

    #[symbol(name = "Review")]
    static REVIEW: Tag = Tag;

    #[symbol]
    pub static REVIEW_MAP: KeyMap = KeyMap { parent: Some(&DEFAULT_MAP) };

    /// Lock or unlock the text.
    #[symbol(Command)]
    fn toggle_lock(editor: &mut Editor) {
        editor.read_only = !editor.read_only;
    }
    tag!(TOGGLE_LOCK, REVIEW);
    tag!(editing::INSERT_NOTE, REVIEW);
    bind!(REVIEW_MAP, "ctrl+l", TOGGLE_LOCK);
}

/// The bindings, arranged for looking up.
struct Keyboard(Table<KeyMap, HashMap<&'static str, &'static Symbol<Command>>>);

impl Keyboard {
    fn new() -> Self {
        let mut maps = Table::<KeyMap, HashMap<_, _>>::default();
        for binding in Binding::iter() {
            let other = maps[binding.map].insert(binding.keys, binding.command);
            assert_eq!(other, None, "{binding} binds {} again", binding.keys);
        }
        Self(maps)
    }

    fn press(&self, map: &Symbol<KeyMap>, keys: &str, editor: &mut Editor) -> Result<(), String> {
        let command = std::iter::successors(Some(map), |map| map.parent)
            .find_map(|map| self.0[map].get(keys))
            .ok_or_else(|| format!("{keys} is not bound"))?;
        if editor.read_only && command.flags.contains(&&WRITES) {
            return Err(format!("{command} cannot change locked text"));
        }
        if !(command.enabled)(editor) {
            return Err(format!("{command} is not available now"));
        }
        (command.run)(editor);
        Ok(())
    }
}

fn menu() -> Vec<String> {
    let mut tagged = Table::<Tag, BitSet<Command>>::default();
    for link in Tagged::link_order() {
        tagged[link.1].insert(link.0);
    }
    let entries = tagged.iter().flat_map(|(tag, commands)| {
        commands.iter().map(move |command| format!("{tag} > {command}: {}", command.doc()))
    });
    entries.collect()
}

fn main() {
    println!("{}", menu().join("\n"));
    let (keyboard, mut editor) = (Keyboard::new(), Editor::default());
    for keys in std::env::args().skip(1) {
        match keyboard.press(&reviewing::REVIEW_MAP, &keys, &mut editor) {
            Ok(()) => println!("{keys}: {:?}", editor.text),
            Err(problem) => println!("{problem}"),
        }
    }
}

#[test]
fn the_menu_lists_commands_under_their_tags() {
    let expected = [
        "Edit > capitalise: Change the text to capitals.",
        "Edit > insert_note: Insert a reminder.",
        "Review > insert_note: Insert a reminder.",
        "Review > toggle_lock: Lock or unlock the text.",
    ];
    assert_eq!(menu(), expected);
}

#[test]
fn keys_follow_maps_and_flags() {
    let (keyboard, mut editor, review) =
        (Keyboard::new(), Editor::default(), &reviewing::REVIEW_MAP);
    let mut press = |map, keys| keyboard.press(map, keys, &mut editor).err().unwrap_or_default();
    assert_eq!(press(review, "ctrl+u"), "capitalise is not available now");
    assert_eq!(press(review, "alt+t") + &press(review, "ctrl+u"), "");
    assert_eq!(press(&DEFAULT_MAP, "ctrl+l"), "ctrl+l is not bound");
    assert_eq!(press(review, "ctrl+l"), "");
    assert_eq!(press(review, "alt+t"), "insert_note cannot change locked text");
    assert_eq!(editor.text, "// NOTE: ");
}
