//! Help attached to symbols of several sets.

use symbel_sets::{AnySymbol, help, set, symbol};

#[set]
struct Format;

#[set]
struct Filter(fn(f32) -> f32);

#[symbol]
static WAVE: Format = Format;

#[symbol]
static RAW: Format = Format;

/// Limits the signal.
#[symbol(Filter)]
fn clip(sample: f32) -> f32 {
    sample.clamp(-1.0, 1.0)
}

help!(WAVE, "Samples are stored as they are.");
help!(CLIP, "Samples past 1 become 1.");
help!(CLIP, "This adds harmonics.");

#[test]
fn a_page_is_the_doc_comment_and_the_paragraphs() {
    let expected = "Limits the signal.\n\nSamples past 1 become 1.\n\nThis adds harmonics.";
    assert_eq!((help::page(&CLIP).as_str(), CLIP.0(3.0)), (expected, 1.0));
    assert_eq!(help::page(&RAW), "");
}

#[test]
fn topics_span_sets() {
    assert_eq!(help::topics(), [AnySymbol::new(&CLIP), AnySymbol::new(&WAVE)]);
    assert_eq!(help::search("HARMONICS"), [AnySymbol::new(&CLIP)]);
    assert_eq!(help::search("wave"), [AnySymbol::new(&WAVE)]);
}
