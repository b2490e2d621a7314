//! Command-line flags that are declared beside the code they affect, parsed by `clap`.
//!
//! A flag is a function that changes the program's options. Its name gives the long form, its doc
//! comment the `--help` text, and its former names hidden aliases.
//!
//! ```
//! use symbel_sets::cli::{self, Duplicate, Outcome, Takes, Values};
//! use symbel_sets::{flags, symbol};
//!
//! #[derive(Default)]
//! struct Options { start: u32 }
//!
//! flags!(Flag for Options);
//!
//! /// Where the scan starts.
//! #[symbol(Flag { takes: Takes::One("INDEX"), duplicate: Duplicate::Warn })]
//! fn start_at(options: &mut Options, values: &Values) -> Outcome {
//!     options.start = values.one()?;
//!     Ok(())
//! }
//!
//! let mut options = Options::default();
//! cli::try_parse_from::<Flag>(clap::Command::new("scan"), ["scan", "--start-at=7"], &mut options)?;
//! assert_eq!(options.start, 7);
//! # Ok::<(), clap::Error>(())
//! ```

use crate::{Set, Symbol};
use clap::error::ErrorKind;
use clap::parser::ValueSource;
use clap::{Arg, ArgAction, ArgMatches, Command};
use std::collections::HashMap;
use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::str::FromStr;

/// What a flag's function returns. An error is shown to the user after the flag's name.
pub type Outcome = Result<(), Box<dyn std::error::Error + Send + Sync>>;

/// The values that follow a flag, with their name in `--help`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Takes {
    /// None: the flag is a switch.
    Nothing,
    /// Exactly one.
    One(&'static str),
    /// One or more.
    Many(&'static str),
}

/// What happens when a flag is given more than once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Duplicate {
    /// The command line is refused.
    Error,
    /// The last one counts, with a warning.
    Warn,
    /// The first one counts.
    First,
    /// The last one counts.
    Last,
    /// All count: the flag's function gets all of their values at once.
    Concatenate,
}

/// A set of flags. [`flags!`](crate::flags) implements it.
pub trait Flag: Set {
    /// What the flags change.
    type Options;

    /// The short form, the values and the policy for duplicates.
    fn syntax(&self) -> (Option<char>, Takes, Duplicate);

    /// Runs the flag's function.
    fn apply(&self, options: &mut Self::Options, values: &Values<'_>) -> Outcome;
}

/// Declares a set of flags that change a type: `flags!(pub Flag for Options)`. Each flag may give
/// `short` (by default `None`), `takes` (`Takes::Nothing`) and `duplicate` (`Duplicate::Error`).
#[macro_export]
macro_rules! flags {
    ($(#[$attribute:meta])* $visibility:vis $name:ident for $options:ty) => {
        #[$crate::set(crate = $crate)]
        $(#[$attribute])*
        $visibility struct $name {
            /// The flag's function.
            pub apply: fn(&mut $options, &$crate::cli::Values<'_>) -> $crate::cli::Outcome,
            /// The short form.
            #[default(::core::option::Option::None)]
            pub short: ::core::option::Option<char>,
            /// The values that follow it.
            #[default($crate::cli::Takes::Nothing)]
            pub takes: $crate::cli::Takes,
            /// What happens when it is given more than once.
            #[default($crate::cli::Duplicate::Error)]
            pub duplicate: $crate::cli::Duplicate,
        }

        impl $crate::cli::Flag for $name {
            type Options = $options;

            fn syntax(
                &self,
            ) -> (::core::option::Option<char>, $crate::cli::Takes, $crate::cli::Duplicate) {
                (self.short, self.takes, self.duplicate)
            }

            fn apply(
                &self,
                options: &mut $options,
                values: &$crate::cli::Values<'_>,
            ) -> $crate::cli::Outcome {
                (self.apply)(options, values)
            }
        }
    };
}

/// What the user gave one flag, after its policy for duplicates.
pub struct Values<'a> {
    values: Vec<&'a OsStr>,
    times: usize,
}

impl Values<'_> {
    /// The last value, parsed.
    pub fn one<T: FromStr<Err: Display>>(&self) -> Result<T, String> {
        parse_value(self.values.last().ok_or("it takes no value")?)
    }

    /// Every value, parsed.
    pub fn all<T: FromStr<Err: Display>>(&self) -> Result<Vec<T>, String> {
        self.values.iter().copied().map(parse_value).collect()
    }

    /// Every value as it was given, which is right for paths.
    pub fn raw(&self) -> &[&OsStr] {
        &self.values
    }

    /// How many times the flag counts: more than once only with [`Duplicate::Concatenate`].
    pub fn times(&self) -> usize {
        self.times
    }
}

fn parse_value<T: FromStr<Err: Display>>(value: &OsStr) -> Result<T, String> {
    let text = value.to_str().ok_or_else(|| format!("{value:?} is not UTF-8"))?;
    text.parse().map_err(|error| format!("cannot read {text:?}: {error}"))
}

/// The outcome of a command line that was accepted.
#[derive(Debug)]
pub struct Parsed {
    /// For the arguments that the `Command` had of its own.
    pub matches: ArgMatches,
    /// One for each repeated flag whose policy is [`Duplicate::Warn`].
    pub warnings: Vec<String>,
}

/// Applies the process's arguments to `options`. Prints warnings, and exits after an error or
/// `--help`, as `clap` does.
pub fn parse<F: Flag>(command: Command, options: &mut F::Options) -> ArgMatches {
    let parsed = try_parse_from::<F>(command, std::env::args_os(), options);
    let Parsed { matches, warnings } = parsed.unwrap_or_else(|error| error.exit());
    warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    matches
}

/// Applies `arguments`, which start with the program's name, to `options`. Each flag's function
/// runs at most once, in the order of the command line.
pub fn try_parse_from<F: Flag>(
    command: Command,
    arguments: impl IntoIterator<Item: Into<OsString> + Clone>,
    options: &mut F::Options,
) -> Result<Parsed, clap::Error> {
    let mut command = augment::<F>(command)?;
    let matches = command.try_get_matches_from_mut(arguments)?;
    let mut given: Vec<_> = (F::iter().map(|flag| (flag, long_form(flag.name()))))
        .filter(|(_, long)| matches.value_source(long) == Some(ValueSource::CommandLine))
        .collect();
    given.sort_by_key(|(_, long)| matches.index_of(long));

    // No function runs unless every flag is within its policy.
    let mut warnings = Vec::new();
    let mut calls = Vec::new();
    for (flag, long) in &given {
        let values = values_that_count(*flag, long, &matches, &mut warnings)
            .map_err(|message| command.error(ErrorKind::ArgumentConflict, message))?;
        calls.push((flag, long, values));
    }
    for (flag, long, values) in calls {
        flag.apply(options, &values).map_err(|error| {
            command.error(ErrorKind::ValueValidation, format!("--{long}: {error}"))
        })?;
    }
    Ok(Parsed { matches, warnings })
}

/// Adds the flags of `F` to `command`, for help, completions or a manual page. Fails if two flags
/// are spelt alike.
pub fn augment<F: Flag>(mut command: Command) -> Result<Command, clap::Error> {
    let mut owners: HashMap<String, String> = (own_spellings(&command).into_iter())
        .map(|spelling| (spelling, "the command itself".to_owned()))
        .collect();
    for flag in F::iter() {
        let owner = format!("the flag at {}", flag.info().place);
        if flag.name().is_empty() {
            return Err(command.error(ErrorKind::InvalidValue, format!("{owner} needs a name")));
        }
        let argument = argument(flag);
        for spelling in spellings(&argument) {
            if let Some(other) = owners.insert(spelling.clone(), owner.clone()) {
                let message = format!("{spelling} belongs to both {other} and {owner}");
                return Err(command.error(ErrorKind::ArgumentConflict, message));
            }
        }
        command = command.arg(argument);
    }
    Ok(command)
}

fn own_spellings(command: &Command) -> Vec<String> {
    let mut own: Vec<String> = command.get_arguments().flat_map(spellings).collect();
    // A flag's id is its long form, so it can clash with the id of any argument too.
    own.extend(command.get_arguments().map(|argument| format!("--{}", argument.get_id())));
    if !command.is_disable_help_flag_set() {
        own.extend(["--help", "-h"].map(String::from));
    }
    if !command.is_disable_version_flag_set() {
        own.extend(["--version", "-V"].map(String::from));
    }
    own
}

fn long_form(name: &str) -> String {
    name.to_lowercase().replace('_', "-")
}

fn spellings(argument: &Arg) -> Vec<String> {
    let longs =
        argument.get_long().into_iter().chain(argument.get_all_aliases().unwrap_or_default());
    let shorts = argument.get_short().map(|short| format!("-{short}"));
    longs.map(|long| format!("--{long}")).chain(shorts).collect()
}

fn argument<F: Flag>(flag: &Symbol<F>) -> Arg {
    let (short, takes, _) = flag.syntax();
    let long = long_form(flag.name());
    let (summary, details) = flag.doc().split_once("\n\n").unzip();
    let argument = Arg::new(&long)
        .long(&long)
        .short(short)
        .aliases(flag.info().former_names().map(long_form))
        .help(summary.unwrap_or(flag.doc()).replace('\n', " "))
        .long_help(clap::builder::Resettable::from(details.map(|_| flag.doc().into())));
    let (name, count) = match takes {
        Takes::Nothing => return argument.action(ArgAction::Count),
        Takes::One(name) => (name, 1..=1),
        Takes::Many(name) => (name, 1..=usize::MAX),
    };
    argument
        .action(ArgAction::Append)
        .value_name(name)
        .num_args(count)
        .allow_negative_numbers(true)
        .value_parser(clap::value_parser!(OsString))
}

fn values_that_count<'a, F: Flag>(
    flag: &Symbol<F>,
    long: &str,
    matches: &'a ArgMatches,
    warnings: &mut Vec<String>,
) -> Result<Values<'a>, String> {
    let (_, takes, duplicate) = flag.syntax();
    let mut uses: Vec<Vec<&OsStr>> = match takes {
        Takes::Nothing => vec![Vec::new(); matches.get_count(long).into()],
        _ => matches.get_raw_occurrences(long).into_iter().flatten().map(Vec::from_iter).collect(),
    };
    let times = uses.len();
    if times > 1 {
        let repeated = format!("--{long} is given {times} times");
        match duplicate {
            Duplicate::Error => return Err(format!("{repeated}; give it once")),
            Duplicate::Concatenate => {}
            Duplicate::First => uses.truncate(1),
            Duplicate::Last | Duplicate::Warn => uses = uses.split_off(times - 1),
        }
        if duplicate == Duplicate::Warn {
            warnings.push(format!("{repeated}; the last one counts"));
        }
    }
    Ok(Values { times: uses.len(), values: uses.concat() })
}
