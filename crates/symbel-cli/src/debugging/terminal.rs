//! The prompt of `symbel debug`, and what it shows when the game halts.

use std::collections::HashMap;
use std::io::Write;
use std::ops::RangeInclusive;

use rustyline::error::ReadlineError;
use rustyline::{Config, DefaultEditor};
use symbel::debug::{Json, json};

use super::commands::Breakpoint;
use super::link::{Link, Reply};
use crate::failure::{Failure, Outcome};

pub struct Terminal {
    pub(super) link: Link,
    /// The thread that is looked at, its calls, and the position of the one that is looked at.
    pub(super) thread: u64,
    pub(super) frames: Vec<Json>,
    pub(super) frame: usize,
    pub(super) breakpoints: Vec<Breakpoint>,
    pub(super) breakpoints_made: u32,
    /// The source and the line at which `list` goes on.
    pub(super) listed: Option<(Json, u64)>,
    /// The exit status, once the game has ended.
    pub(super) status: Option<i32>,
    texts: HashMap<String, String>,
}

/// Prints a line. If no one reads it, the end of the input ends the session.
pub(super) fn say(line: impl std::fmt::Display) {
    let _ = writeln!(std::io::stdout(), "{line}");
}

pub(super) fn text(value: &Json) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn list(mut body: Json, key: &str) -> Vec<Json> {
    body[key].as_array_mut().map(std::mem::take).unwrap_or_default()
}

/// The file and the line of a frame or a breakpoint.
pub(super) fn place(located: &Json) -> String {
    format!("{}:{}", text(&located["source"]["name"]), located["line"])
}

impl Terminal {
    pub fn new(link: Link) -> Terminal {
        let (frames, breakpoints, texts) = Default::default();
        Terminal {
            link,
            thread: 1,
            frames,
            frame: 0,
            breakpoints,
            breakpoints_made: 0,
            listed: None,
            status: None,
            texts,
        }
    }

    /// Launches or attaches, and takes commands until the game or the input ends.
    pub fn run(mut self, opening: &str, arguments: Json) -> Outcome {
        let requests = self.link.requests();
        let pause = move || _ = requests.send("pause", json!({ "threadId": 1 }));
        ctrlc::set_handler(pause).map_err(|error| Failure::Usage(error.to_string()))?;
        self.open(opening, arguments)
            .map_err(|problem| Failure::Usage(problem.trim_start_matches("error: ").to_owned()))?;

        let unusable =
            |error: ReadlineError| Failure::Usage(format!("cannot read commands: {error}"));
        let mut editor =
            DefaultEditor::with_config(Config::builder().auto_add_history(true).build())
                .map_err(unusable)?;
        let mut last = String::new();
        while self.status.is_none() {
            match editor.readline("(symbel) ") {
                Ok(line) if line.trim().is_empty() => {}
                Ok(line) => last = line.trim().to_owned(),
                Err(ReadlineError::Interrupted) => continue,
                Err(ReadlineError::Eof) => break,
                Err(error) => return Err(unusable(error)),
            }
            match self.command(&last) {
                Ok(repeats) if !repeats => last.clear(),
                Ok(_) => {}
                Err(problem) => say(format_args!("error: {problem}")),
            }
        }
        // An attached game runs on, and a launched one ends with this process.
        if opening == "attach" {
            let _ = self.link.ask("disconnect", json!({}));
        }
        self.status
            .filter(|&status| status != 0)
            .map_or(Ok(()), |status| Err(Failure::Status(status)))
    }

    fn open(&mut self, opening: &str, arguments: Json) -> Reply<()> {
        self.link
            .ask("initialize", json!({ "adapterID": "symbel", "clientID": "symbel debug" }))?;
        self.link.ask(opening, arguments)?;
        if opening == "attach" {
            self.link.ask("pause", json!({ "threadId": 1 }))?;
        }
        self.link.ask("configurationDone", json!({}))?;
        self.await_halt()
    }

    /// Waits until the game halts or ends, and shows where.
    pub(super) fn await_halt(&mut self) -> Reply<()> {
        loop {
            let event = self.link.event().inspect_err(|_| self.status = Some(1))?;
            let body = &event["body"];
            match text(&event["event"]) {
                "stopped" => return self.show_halt(body),
                "exited" => {
                    say(format_args!("The program has ended with status {}.", body["exitCode"]));
                    self.status = body["exitCode"].as_i64().map(|status| status as i32);
                    return Ok(());
                }
                "terminated" => {
                    say("The game has gone.");
                    self.status = Some(0);
                    return Ok(());
                }
                // A reload has moved it.
                "breakpoint" => {
                    let moved = self
                        .breakpoints
                        .iter_mut()
                        .filter(|it| it.report["id"] == body["breakpoint"]["id"]);
                    moved.for_each(|it| it.report = body["breakpoint"].clone());
                }
                _ => {}
            }
        }
    }

    fn show_halt(&mut self, halt: &Json) -> Reply<()> {
        let context = |this: &Self| {
            (this.thread, this.frames.len(), this.frames.first().map(|top| top["name"].clone()))
        };
        let before = context(self);
        self.texts.clear();
        self.select_thread(halt["threadId"].as_u64().unwrap_or(1))?;
        let hit = self.breakpoints.iter().find(|it| it.report["id"] == halt["hitBreakpointIds"][0]);
        let news = match (halt["text"].as_str(), halt["description"].as_str(), hit) {
            (Some(error), ..) => Some(format!("Error: {error}")),
            (_, Some(description), _) => Some(format!("{description}.")),
            (.., hit) => hit.map(|hit| format!("Breakpoint {}.", hit.number)),
        };
        news.iter().for_each(say);
        if self.thread != before.0 && self.thread != 1 {
            say(format_args!("[job {}]", self.thread - 1));
        }
        self.show_frame(news.is_some() || context(self) != before)
    }

    pub(super) fn select_thread(&mut self, thread: u64) -> Reply<()> {
        let trace = self.link.ask("stackTrace", json!({ "threadId": thread }))?;
        (self.thread, self.frames, self.frame) = (thread, list(trace, "stackFrames"), 0);
        Ok(())
    }

    pub(super) fn selected(&self) -> Reply<Json> {
        self.frames
            .get(self.frame)
            .cloned()
            .ok_or_else(|| "no script is running; the game is between two calls".to_owned())
    }

    /// Shows the line of the selected frame, after its name if asked.
    pub(super) fn show_frame(&mut self, names_it: bool) -> Reply<()> {
        self.listed = None;
        let Ok(frame) = self.selected() else {
            say("No script is running.");
            return Ok(());
        };
        if names_it {
            say(format_args!("{} at {}", text(&frame["name"]), place(&frame)));
        }
        let line = frame["line"].as_u64().unwrap_or(1);
        self.show_lines(&frame["source"], line..=line).map(drop)
    }

    /// Gives how many of the lines there were.
    pub(super) fn show_lines(&mut self, source: &Json, lines: RangeInclusive<u64>) -> Reply<usize> {
        let path = text(&source["path"]);
        if !self.texts.contains_key(path) {
            let answer =
                self.link.ask("source", json!({ "source": source, "sourceReference": 0 }))?;
            self.texts.insert(path.to_owned(), text(&answer["content"]).to_owned());
        }
        let shown =
            (1..).zip(self.texts[path].lines()).filter(|(number, _)| lines.contains(number));
        Ok(shown.map(|(number, line)| say(format!("{number:<5} {line}").trim_end())).count())
    }
}
