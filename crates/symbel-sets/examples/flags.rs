//! Command-line flags, each declared in the module that it affects.
//!
//! `cargo run -p symbel-sets --example flags -- --help`

use symbel_sets::cli::{self, Duplicate, Outcome, Takes, Values};
use symbel_sets::{flags, symbol};

#[derive(Debug, Default, PartialEq)]
struct Options {
    start: i64,
    end: Option<i64>,
    saved: Vec<String>,
    verbosity: usize,
}

flags!(Flag for Options);

mod scan {
    use super::*;

    /// Where the scan starts.
    ///
    /// A negative index counts from the end.
    #[symbol(Flag { takes: Takes::One("INDEX"), duplicate: Duplicate::Warn }, was = "from")]
    fn start(options: &mut Options, values: &Values) -> Outcome {
        options.start = values.one()?;
        Ok(())
    }

    /// Where the scan ends.
    #[symbol(Flag { takes: Takes::One("INDEX") })]
    fn end(options: &mut Options, values: &Values) -> Outcome {
        options.end = Some(values.one()?);
        Ok(())
    }
}

mod output {
    use super::*;

    /// Intermediate results to keep.
    #[symbol(Flag { takes: Takes::Many("NAME"), duplicate: Duplicate::Concatenate })]
    fn save_stages(options: &mut Options, values: &Values) -> Outcome {
        options.saved = values.all()?;
        Ok(())
    }

    /// Say more; may be repeated.
    #[symbol(Flag { short: Some('v'), duplicate: Duplicate::Concatenate })]
    fn verbose(options: &mut Options, values: &Values) -> Outcome {
        options.verbosity = values.times();
        Ok(())
    }
}

fn main() {
    let mut options = Options::default();
    cli::parse::<Flag>(clap::Command::new("scan"), &mut options);
    println!("{options:?}");
}

#[cfg(test)]
fn parse(line: &str) -> Result<(Options, Vec<String>), String> {
    let mut options = Options::default();
    let parsed =
        cli::try_parse_from::<Flag>(clap::Command::new("scan"), line.split(' '), &mut options);
    parsed.map(|parsed| (options, parsed.warnings)).map_err(|error| error.to_string())
}

#[test]
fn flags_change_the_options() {
    let line = "scan --from 1 --save-stages a b -vv --start -5 --save-stages c --end=9 -v";
    let saved = ["a", "b", "c"].map(String::from).into();
    let warnings = vec!["--start is given 2 times; the last one counts".to_owned()];
    assert_eq!(
        parse(line),
        Ok((Options { start: -5, end: Some(9), saved, verbosity: 3 }, warnings))
    );
    assert_eq!(parse("scan"), Ok((Options::default(), Vec::new())));
}

#[test]
fn mistakes_name_the_flag() {
    let first_line = |line| parse(line).unwrap_err().lines().next().unwrap().to_owned();
    assert_eq!(first_line("scan --end 1 --end 2"), "error: --end is given 2 times; give it once");
    assert_eq!(
        first_line("scan --end soon"),
        "error: --end: cannot read \"soon\": invalid digit found in string"
    );
}

#[test]
fn help_comes_from_doc_comments() {
    let expected = "\
Usage: scan [OPTIONS]

Options:
      --end <INDEX>            Where the scan ends.
      --save-stages <NAME>...  Intermediate results to keep.
      --start <INDEX>          Where the scan starts.
  -v, --verbose...             Say more; may be repeated.
  -h, --help                   Print help (see more with '--help')
";
    assert_eq!(parse("scan -h").unwrap_err(), expected);
    assert!(parse("scan --help").unwrap_err().contains("A negative index counts from the end."));
}
