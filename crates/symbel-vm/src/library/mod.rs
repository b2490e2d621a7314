//! The bodies of the library's rows.
//!
//! A body is a plain function of a [`Call`](crate::object::Call) and its row's parameters, and has its
//! row's name. It spends fuel by size before it works, and collects only if its row says `allocates`.
//! [`bind`] chooses the body for the types of one import.

#![forbid(unsafe_code)]

mod arrays;
mod format;
mod graphs;
mod jobs;
mod maps;
mod program;
mod random;
mod search;
mod slots;
mod snapshots;
mod strings;
mod texts;

use symbel_bytecode::{Import, Native, TypeId};

pub use random::Random;
pub use slots::{SlotRequest, SlotRequests};

use crate::abi::ImportFn;
use crate::object::{AnyKeys, KeyForm, MixedKeys, PlainKeys, StringKeys, WordKeys, body};
use crate::program::Shape;

/// The code of `native` at the types of `import`.
pub fn bind(native: Native, import: &Import, shapes: &[Shape]) -> ImportFn {
    let first = import.params.first().copied();
    let receiver = || &shapes[import.params[0].index()];
    // An entry of a map starts with its stamp.
    let entry_words = || (receiver().key_words, receiver().words - 1 - receiver().key_words);
    macro_rules! by_key {
        ($name:ident) => {
            match (receiver().keys, entry_words()) {
                (KeyForm::Word, (_, 1)) => body(maps::$name::<WordKeys, 1, 1>),
                (KeyForm::Word, _) => body(maps::$name::<WordKeys, 1, 0>),
                (KeyForm::String, (_, 1)) => body(maps::$name::<StringKeys, 1, 1>),
                (KeyForm::String, _) => body(maps::$name::<StringKeys, 1, 0>),
                (KeyForm::Plain, (2, 1)) => body(maps::$name::<PlainKeys, 2, 1>),
                (KeyForm::Plain, _) => body(maps::$name::<PlainKeys, 0, 0>),
                (KeyForm::Mixed, _) => body(maps::$name::<MixedKeys, 0, 0>),
                (KeyForm::Any, _) => body(maps::$name::<AnyKeys, 0, 0>),
            }
        };
    }
    match (native, first) {
        (Native::Print, Some(TypeId::STRING)) => body(format::print_string),
        (Native::Print, Some(TypeId::INT)) => body(format::print_int),
        (Native::Print, _) => body(format::print),
        (Native::ToString, Some(TypeId::INT)) => body(format::int_to_string),
        (Native::ToString, Some(TypeId::TEXT)) => body(texts::to_string),
        (Native::ToString, _) => body(format::to_string),
        (Native::BuildAdd, Some(TypeId::STRING)) => body(format::add_string),
        (Native::BuildAdd, Some(TypeId::INT)) => body(format::add_int),
        (Native::BuildAdd, Some(TypeId::FLOAT)) => body(format::add_float),
        (Native::BuildAdd, _) => body(format::add),
        (Native::BuildFormat, Some(TypeId::INT)) => body(format::pad_int),
        (Native::BuildFormat, Some(TypeId::FLOAT)) => body(format::pad_float),
        (Native::BuildFormat, _) => body(format::pad),
        (Native::BuildFinish, _) => body(format::finish),

        (Native::Equals, _) => body(program::equals),
        (Native::Freeze, _) => body(program::freeze),
        (Native::CheckReady, _) => body(program::check_ready),
        (Native::Fail, _) => body(program::fail),
        (Native::AssertFailed, _) => body(program::assert_failed),
        (Native::Exit, _) => body(program::exit),
        (Native::Args, _) => body(program::args),
        (Native::ReadFile, _) => body(program::read_file),
        (Native::Clock, _) => body(program::clock),
        (Native::RequestSlot, _) => body(slots::request),
        (Native::SlotAnswer, _) => body(slots::answer),
        (Native::PollLine, _) => body(program::poll_line),

        (Native::Protect, _) => crate::host::protect,
        (Native::Protected, _) => body(jobs::protected),
        (Native::Abandon, _) => body(jobs::abandon),
        (Native::CountGuards, _) => body(jobs::count_guards),
        (Native::ReportFailure, _) => body(jobs::report_failure),
        (Native::JobOptions, _) => body(jobs::options),
        (Native::Turn, _) => body(jobs::turn),
        (Native::Transition, _) => body(jobs::transition),

        (Native::Snapshot, _) => body(snapshots::snapshot),
        (Native::Restore, _) => body(snapshots::restore),

        (Native::Random, _) => body(random::random),
        (Native::RandomInt, _) => body(random::random_int),
        (Native::Seed, _) => body(random::seed),

        (Native::Concat, _) => body(strings::concat),
        (Native::StringEquals, _) => body(strings::equals),
        (Native::StringCompare, _) => body(strings::compare),
        (Native::ToWord, _) => body(strings::to_word),
        (Native::Chr, _) => body(strings::chr),
        (Native::StringSlice, _) => body(strings::slice),
        (Native::StringFind, _) => body(strings::find),
        (Native::StringRfind, _) => body(strings::rfind),
        (Native::StringContains, _) => body(strings::contains),
        (Native::StringStartsWith, _) => body(strings::starts_with),
        (Native::StringEndsWith, _) => body(strings::ends_with),
        (Native::StringReplace, _) => body(strings::replace),
        (Native::StringSplit, _) => body(strings::split),
        (Native::StringLines, _) => body(strings::lines),
        (Native::StringWords, _) => body(strings::words),
        (Native::StringTrim, _) => body(strings::trim),
        (Native::StringUpper, _) => body(strings::upper),
        (Native::StringLower, _) => body(strings::lower),
        (Native::StringRepeat, _) => body(strings::repeat),
        (Native::StringChars, _) => body(strings::chars),
        (Native::StringToInt, _) => body(strings::to_int),
        (Native::StringToFloat, _) => body(strings::to_float),

        (Native::ArrayFill, _) => body(arrays::fill),
        (Native::ArrayInsert, _) => body(arrays::insert),
        (Native::ArrayRemoveAt, _) => body(arrays::remove_at),
        (Native::ArraySwapRemove, _) => body(arrays::swap_remove),
        (Native::ArrayClear, _) => body(arrays::clear),
        (Native::ArrayTruncate, _) => body(arrays::truncate),
        (Native::ArrayCopy, _) => body(arrays::copy),
        (Native::ArraySlice, _) => body(arrays::slice),
        (Native::ArrayExtend, _) => body(arrays::extend),
        (Native::ArrayReverse, _) => body(arrays::reverse),
        (Native::ArrayShuffle, _) => body(arrays::shuffle),
        (Native::ArrayJoin, _) if receiver().item == TypeId::STRING => body(arrays::join_strings),
        (Native::ArrayJoin, _) => body(arrays::join),

        (Native::MapNew, _) => body(maps::new),
        (Native::MapIndex, _) => by_key!(index),
        (Native::MapSet, _) => by_key!(set),
        (Native::MapGet, _) => by_key!(get),
        (Native::MapHas, _) => by_key!(has),
        (Native::MapRemove, _) => by_key!(remove),
        (Native::MapNext, _) => match entry_words() {
            (1, 1) => body(maps::next::<1, 1>),
            (1, _) => body(maps::next::<1, 0>),
            _ => body(maps::next::<0, 0>),
        },
        (Native::MapLen, _) => body(maps::len),
        (Native::MapKeys, _) => body(maps::keys),
        (Native::MapValues, _) => body(maps::values),
        (Native::MapClear, _) => body(maps::clear),
        (Native::MapCopy, _) => body(maps::copy),

        (Native::TextNew, _) => body(texts::new),
        (Native::TextByte, _) => body(texts::byte),
        (Native::TextLen, _) => body(texts::len),
        (Native::TextSlice, _) => body(texts::slice),
        (Native::TextFind, _) => body(texts::find),
        (Native::TextContains, _) => body(texts::contains),
        (Native::TextAppend, _) => match import.params[1] {
            TypeId::STRING => body(texts::append_string),
            TypeId::INT => body(texts::append_int),
            _ => body(texts::append),
        },
        (Native::TextInsert, _) => body(texts::insert),
        (Native::TextErase, _) => body(texts::erase),
        (Native::TextReplace, _) => body(texts::replace),
        (Native::TextClear, _) => body(texts::clear),

        (Native::GraphNew, _) => body(graphs::new),
        (Native::GraphConnect, _) => body(graphs::connect),
        (Native::GraphDisconnect, _) => body(graphs::disconnect),
        (Native::GraphSetOpen, _) => body(graphs::set_open),
        (Native::GraphIsOpen, _) => body(graphs::is_open),
        (Native::GraphGo, _) => body(graphs::go),
        (Native::GraphExits, _) => body(graphs::exits),
        (Native::GraphRoute, _) => body(graphs::route),
        (Native::GraphDirections, _) => body(graphs::directions),
        (Native::GraphDistance, _) => body(graphs::distance),
    }
}

/// `start..end`, if that lies within `len`.
#[inline(always)]
fn range_within(start: i64, end: i64, len: usize) -> Option<std::ops::Range<usize>> {
    (start as u64 <= end as u64 && end as u64 <= len as u64).then_some(start as usize..end as usize)
}
