//! The part of the library that is written in Symbel.
//!
//! These files share one namespace. Scripts see none of the names that are `private` or start with
//! `__`: the checker reaches some as properties, and lowering calls the hooks by name.
//! An `extern` function here is an intrinsic, for which lowering writes the code.

/// The path and the source of each file.
pub const FILES: &[(&str, &str)] = &[
    ("<library>/arrays.sy", include_str!("arrays.sy")),
    ("<library>/flags.sy", include_str!("flags.sy")),
    ("<library>/jobs.sy", include_str!("jobs.sy")),
    ("<library>/saves.sy", include_str!("saves.sy")),
    ("<library>/scheduler.sy", include_str!("scheduler.sy")),
    ("<library>/states.sy", include_str!("states.sy")),
    ("<library>/timers.sy", include_str!("timers.sy")),
];

/// The functions that lowering calls in a program with jobs.
pub const JOB_HOOKS: &[&str] = &[
    "tick",
    "wait",
    "__job_count",
    "__mend",
    "__spawn",
    "__spawn_state",
    "__sleep",
    "__begin_state",
    "__next",
    "__push",
    "__push_on",
    "__pop",
    "__guard",
    "__unguard",
];

/// The functions that lowering calls in a program with `flags` of a set of over 64 symbols.
pub const FLAG_HOOKS: &[&str] = &[
    "__flags_has",
    "__flags_with",
    "__flags_len",
    "__flags_union",
    "__flags_intersection",
    "__flags_difference",
    "__flags_next",
];
