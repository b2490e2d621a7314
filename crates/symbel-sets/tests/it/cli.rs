//! Policies, order and clashes. The `flags` example has the tests of values and `--help`.

use clap::{Arg, Command};
use symbel_sets::cli::{self, Duplicate, Outcome, Takes, Values};
use symbel_sets::{flags, symbol};

flags!(Flag for Vec<String>);

fn note(seen: &mut Vec<String>, values: &Values) -> Outcome {
    seen.push(values.all::<String>()?.join("+"));
    Ok(())
}

#[symbol]
static FIRST: Flag = Flag { apply: note, takes: Takes::Many("X"), duplicate: Duplicate::First };

#[symbol]
static LAST: Flag = Flag { apply: note, takes: Takes::Many("X"), duplicate: Duplicate::Last };

#[symbol]
static ONCE: Flag = Flag { apply: note, short: Some('o') };

#[test]
fn flags_run_in_the_order_given_under_their_policies() {
    let line = "run in.txt --last a b --first c d -o --last e f --first g";
    let (command, mut seen) = (Command::new("run").arg(Arg::new("file")), Vec::new());
    let parsed = cli::try_parse_from::<Flag>(command, line.split(' '), &mut seen).unwrap();
    assert_eq!(seen, ["e+f", "c+d", ""]);
    assert_eq!(parsed.matches.get_one::<String>("file").unwrap(), "in.txt");
    assert!(parsed.warnings.is_empty());
}

#[test]
fn a_refused_duplicate_runs_no_flag() {
    let (line, mut seen) = ("run --first a -o --once", Vec::new());
    let error = cli::try_parse_from::<Flag>(Command::new("run"), line.split(' '), &mut seen);
    assert_eq!(error.unwrap_err().kind(), clap::error::ErrorKind::ArgumentConflict);
    assert!(seen.is_empty());
}

#[test]
fn a_clash_names_the_declaration() {
    let place = ONCE.info().place;
    for (argument, clash) in [(Arg::new("output").short('o'), "-o"), (Arg::new("once"), "--once")] {
        let error = cli::augment::<Flag>(Command::new("run").arg(argument)).unwrap_err();
        let expected =
            format!("{clash} belongs to both the command itself and the flag at {place}");
        assert!(error.to_string().contains(&expected), "{error}");
    }
}

#[test]
fn a_flag_cannot_take_the_place_of_help() {
    flags!(Rival for Vec<String>);
    #[symbol]
    static HEIGHT: Rival = Rival { apply: note, short: Some('h') };
    assert!(cli::augment::<Rival>(Command::new("run")).is_err());
    assert!(cli::augment::<Rival>(Command::new("run").disable_help_flag(true)).is_ok());
}
