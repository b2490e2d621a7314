//! The Symbel sources that ship with the compiler.

macro_rules! files {
    ($($path:literal,)*) => { &[$(($path, include_str!(concat!("../../story/", $path)))),*] };
}

/// The files that an import finds if the project has none of that name, by path and text.
pub const LIBRARIES: &[(&str, &str)] = files![
    "story.sy",
    "story/actions.sy",
    "story/engine/places.sy",
    "story/engine/routes.sy",
    "story/engine/text.sy",
    "story/engine/turns.sy",
    "story/engine/view.sy",
    "story/engine/walks.sy",
    "story/messages.sy",
    "story/parser/choices.sy",
    "story/parser/dialogue.sy",
    "story/parser/grammar.sy",
    "story/parser/matching.sy",
    "story/parser/names.sy",
    "story/parser/phrases.sy",
    "story/parser/session.sy",
    "story/parser/tokens.sy",
    "story/progress.sy",
    "story/prose.sy",
    "story/rooms.sy",
    "story/scope.sy",
    "story/things.sy",
    "story/verbs/attempts.sy",
    "story/verbs/devices.sy",
    "story/verbs/going.sy",
    "story/verbs/handling.sy",
    "story/verbs/looking.sy",
    "story/verbs/session.sy",
    "story/verbs/talking.sy",
];
