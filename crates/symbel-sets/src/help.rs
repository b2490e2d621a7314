//! Help text attached to symbols of any set, from anywhere in the program.
//!
//! ```
//! use symbel_sets::{help, set, symbol};
//!
//! #[set]
//! struct Filter;
//!
//! /// Removes high frequencies.
//! #[symbol]
//! static LOW_PASS: Filter = Filter;
//!
//! help!(LOW_PASS, "The slope is 12 dB an octave.");
//!
//! assert_eq!(help::page(&LOW_PASS), "Removes high frequencies.\n\nThe slope is 12 dB an octave.");
//! ```

// The lint is silent about `#[set]` in every crate but the one that implements it.
#![allow(unsafe_code)]

use crate::{AnySymbol, Set};
use std::collections::HashMap;
use std::sync::LazyLock;

/// A paragraph of help. [`help!`](crate::help!) declares one.
#[crate::set(crate = crate)]
pub struct Help {
    /// The symbol that it explains.
    pub about: AnySymbol,
    /// The paragraph.
    pub text: &'static str,
}

/// Attaches a paragraph to a named symbol of any set: `help!(SAVE, "Writes the file.")`.
#[macro_export]
macro_rules! help {
    ($symbol:path, $text:expr $(,)?) => {
        #[$crate::symbol]
        const _: $crate::help::Help =
            $crate::help::Help { about: $crate::AnySymbol::new(&$symbol), text: $text };
    };
}

static PARAGRAPHS: LazyLock<HashMap<AnySymbol, Vec<&'static str>>> = LazyLock::new(|| {
    let mut paragraphs = HashMap::<_, Vec<_>>::new();
    for help in Help::iter() {
        paragraphs.entry(help.about).or_default().push(help.text);
    }
    paragraphs
});

/// The paragraphs attached to `symbol`, by module and then as they are written.
pub fn paragraphs(symbol: impl Into<AnySymbol>) -> &'static [&'static str] {
    PARAGRAPHS.get(&symbol.into()).map_or(&[], Vec::as_slice)
}

/// The symbol's doc comment and then its paragraphs, with blank lines between.
pub fn page(symbol: impl Into<AnySymbol>) -> String {
    let symbol = symbol.into();
    let doc = Some(symbol.info().doc).filter(|doc| !doc.is_empty());
    let parts: Vec<&str> = doc.into_iter().chain(paragraphs(symbol).iter().copied()).collect();
    parts.join("\n\n")
}

/// Every symbol that has help attached, by the name of its set and then in name order.
pub fn topics() -> Vec<AnySymbol> {
    let mut topics: Vec<AnySymbol> = PARAGRAPHS.keys().copied().collect();
    topics.sort_by_key(|topic| (topic.set_name(), topic.info().order()));
    topics
}

/// The topics whose name or page holds `text`, in either case.
pub fn search(text: &str) -> Vec<AnySymbol> {
    let text = text.to_lowercase();
    let mut topics = topics();
    topics.retain(|&topic| format!("{topic}\n{}", page(topic)).to_lowercase().contains(&text));
    topics
}
