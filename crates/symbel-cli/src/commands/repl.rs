//! `symbel repl`: runs code as it is typed.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use symbel::ErrorKind;

use crate::failure::{Failure, Outcome, complain};
use crate::options::RunOptions;
use crate::repl::{Line, Session, is_unfinished};

const HELP: &str = "\
Type a declaration, a statement or an expression. A name that is declared again is replaced.
Jobs run while an input waits, as in `wait(1.0)` or `join(j)`, and in `tick(dt)`.

:run     tick until no job is left
:reset   forget everything
:help    show this
:quit    leave; so does Ctrl-D
Ctrl-C   stop what is running, or drop what was typed";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    options: RunOptions,
}

pub fn execute(args: Args) -> Outcome {
    let mut session = Session::new(&args.options)?;
    let interrupt = Arc::new(Mutex::new(session.interrupt.clone()));
    let on_ctrl_c = Arc::clone(&interrupt);
    ctrlc::set_handler(move || on_ctrl_c.lock().iter().for_each(|handle| handle.interrupt()))
        .map_err(|error| Failure::Usage(format!("cannot listen for Ctrl-C: {error}")))?;
    if session.terminal().is_interactive() {
        writeln!(io::stdout(), "Symbel {}. Type :help for help.", env!("CARGO_PKG_VERSION"))?;
    }
    while let Some(input) = read_input(&mut session)? {
        let outcome = match input.trim() {
            ":quit" | ":q" => break,
            ":help" | ":h" => Ok(writeln!(io::stdout(), "{HELP}")?),
            ":run" => session.finish_jobs(),
            ":reset" => Session::new(&args.options).map(|fresh| {
                interrupt.lock().iter_mut().for_each(|handle| **handle = fresh.interrupt.clone());
                session = fresh;
            }),
            other if other.starts_with(':') => {
                Err(Failure::Usage(format!("there is no command `{other}`; try `:help`")))
            }
            _ => session.evaluate(&input),
        };
        session.terminal().end_line();
        match outcome {
            Err(Failure::Runtime(error)) if matches!(error.kind(), ErrorKind::Exit(_)) => {
                return Err(error.into());
            }
            Err(Failure::Runtime(error))
                if error.kind() == ErrorKind::Interrupt && session.terminal().is_interactive() =>
            {
                // The terminal has echoed `^C`.
                complain(format_args!("\nerror: {error}"));
            }
            outcome => _ = outcome.map_err(Failure::report),
        }
    }
    Ok(())
}

/// Reads as many lines as make a whole input; `None` after the last.
fn read_input(session: &mut Session<'_>) -> Outcome<Option<String>> {
    let (terminal, mut input) = (session.terminal(), String::new());
    loop {
        match terminal.read(if input.is_empty() { "> " } else { ". " })? {
            Line::Text(line) => {
                input += &line;
                input.push('\n');
                if input.starts_with(':') || !is_unfinished(&input) {
                    terminal.remember(input.trim_end());
                    return Ok(Some(input));
                }
            }
            Line::Dropped => input.clear(),
            Line::Ended => return Ok(Some(input).filter(|input| !input.is_empty())),
        }
    }
}
