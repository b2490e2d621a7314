//! The commands of `symbel debug`, which are those of gdb.

use symbel::debug::{Json, json};

use super::link::Reply;
use super::terminal::{Terminal, list, place, say, text};

const HELP: &str = "\
b, break PLACE [if COND]   halt at LINE, FILE:LINE, a function or a state
dprintf PLACE, TEXT        print TEXT there, with its {expressions}, and go on
ignore N COUNT             let breakpoint N pass that many times
catch state [NAMES]        halt on entering these states, or any; `catch none` ends that
d, delete [N]              delete a breakpoint, or all
c, continue, r, run        go on; Ctrl-C pauses
n, next / s, step          to the next line, over or into calls
si, stepi / fin, finish    to the next statement / out of the call
rn, rs / rc                back one line / back to the last breakpoint
bt, where                  list the calls
f, frame N / up / down     choose a call
t, thread N                choose a thread
p, print EXPR              evaluate, or assign; `set x = 1` does too
l, list [PLACE]            show the source
disas                      show the bytecode
i, info WHAT               locals, registers, globals, symbols, threads or breakpoints
q, quit, detach            leave; an attached game runs on
An empty line repeats a step or a listing.";

/// How many lines `list` shows, and how many instructions `disas`.
const PAGE: u64 = 10;

pub struct Breakpoint {
    pub number: u32,
    /// Its file, unless it is at a function.
    path: Option<String>,
    /// What is sent for it.
    wish: Json,
    /// What the adapter has said of it.
    pub report: Json,
}

fn number(word: &str) -> Reply<u64> {
    word.parse().map_err(|_| format!("expected a number, but found `{word}`"))
}

fn split_word(line: &str) -> (&str, &str) {
    let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
    (word, rest.trim())
}

impl Terminal {
    /// Carries a command out, and tells whether an empty line repeats it.
    pub(super) fn command(&mut self, line: &str) -> Reply<bool> {
        let (word, rest) = split_word(line);
        let motion = match word {
            "c" | "continue" | "r" | "run" => "continue",
            "n" | "next" => "next",
            "s" | "step" | "si" | "stepi" => "stepIn",
            "fin" | "finish" => "stepOut",
            "rn" | "rs" | "reverse-next" | "reverse-step" => "stepBack",
            "rc" | "reverse-continue" => "reverseContinue",
            "l" | "list" => return self.list_source(rest).map(|()| rest.is_empty()),
            _ => return self.look(word, rest).map(|()| matches!(word, "up" | "down")),
        };
        let granularity = if matches!(word, "si" | "stepi") { "statement" } else { "line" };
        for _ in 0..if rest.is_empty() { 1 } else { number(rest)? } {
            if self.status.is_none() {
                self.link
                    .ask(motion, json!({ "threadId": self.thread, "granularity": granularity }))?;
                self.await_halt()?;
            }
        }
        Ok(true)
    }

    /// A command that leaves the game where it is.
    fn look(&mut self, word: &str, rest: &str) -> Reply<()> {
        match word {
            "" => {}
            "b" | "br" | "break" => {
                let (at, condition) =
                    rest.split_once(" if ").map_or((rest, None), |(at, it)| (at, Some(it)));
                self.add_breakpoint(at.trim(), json!({ "condition": condition }))?;
            }
            "dprintf" => {
                let (at, message) = rest.split_once(',').ok_or("write `dprintf PLACE, TEXT`")?;
                self.add_breakpoint(
                    at.trim(),
                    json!({ "logMessage": message.trim().trim_matches('"') }),
                )?;
            }
            "ignore" => {
                let (which, count) = split_word(rest);
                let position = self.breakpoint(which)?;
                self.breakpoints[position].wish["hitCondition"] =
                    format!(">{}", number(count)?).into();
                self.send_breakpoints(&self.breakpoints[position].path.clone())?;
            }
            "d" | "delete" => {
                let range = if rest.is_empty() {
                    0..self.breakpoints.len()
                } else {
                    self.breakpoint(rest).map(|it| it..it + 1)?
                };
                let paths: Vec<_> = self.breakpoints.drain(range).map(|it| it.path).collect();
                paths.iter().try_for_each(|path| self.send_breakpoints(path))?;
            }
            "catch" => self.catch(rest)?,
            "bt" | "backtrace" | "where" => {
                for (position, frame) in self.frames.iter().enumerate() {
                    say(format_args!(
                        "#{position:<2} {} at {}",
                        text(&frame["name"]),
                        place(frame)
                    ));
                }
            }
            "f" | "frame" | "up" | "down" => {
                let count =
                    (!rest.is_empty()).then(|| number(rest)).transpose()?.map(|it| it as usize);
                let position = match word {
                    "up" => self.frame.checked_add(count.unwrap_or(1)),
                    "down" => self.frame.checked_sub(count.unwrap_or(1)),
                    _ => count.or(Some(self.frame)),
                };
                self.frame = position
                    .filter(|&it| it < self.frames.len())
                    .ok_or("there is no such frame")?;
                self.show_frame(true)?;
            }
            "t" | "thread" => {
                self.select_thread(number(rest)?).and_then(|()| self.show_frame(true))?
            }
            "p" | "print" | "call" | "set" => {
                let expression =
                    rest.strip_prefix("var ").filter(|_| word == "set").unwrap_or(rest);
                let frame = self.selected().map_or(Json::Null, |mut frame| frame["id"].take());
                let answer = self.link.ask(
                    "evaluate",
                    json!({ "expression": expression, "frameId": frame, "context": "repl" }),
                )?;
                Some(text(&answer["result"]))
                    .filter(|result| word != "set" && !result.is_empty())
                    .into_iter()
                    .for_each(say);
            }
            "disas" | "disassemble" => self.disassemble()?,
            "i" | "info" => self.info(rest)?,
            "h" | "help" => say(HELP),
            "q" | "quit" | "detach" => self.status = Some(0),
            _ => return Err(format!("there is no command `{word}`; `help` lists them")),
        }
        Ok(())
    }

    fn catch(&mut self, rest: &str) -> Reply<()> {
        let options = match split_word(rest) {
            ("state", names) => json!([{ "filterId": "states", "condition": names }]),
            ("none", "") => json!([]),
            _ => return Err("write `catch state [NAMES]` or `catch none`".to_owned()),
        };
        let answer = self.link.ask(
            "setExceptionBreakpoints",
            json!({ "filters": ["errors"], "filterOptions": options }),
        )?;
        answer["breakpoints"][1]["message"]
            .as_str()
            .map_or(Ok(()), |problem| Err(problem.to_owned()))
    }

    /// The source and the line that `LINE` or `FILE:LINE` names.
    fn line_of(&self, at: &str) -> Option<Reply<(Json, u64)>> {
        let (file, line) = at.rsplit_once(':').unwrap_or(("", at));
        let line = line.parse().ok()?;
        let source = match file {
            "" => self.selected().map(|mut frame| frame["source"].take()),
            _ => Ok(json!({ "path": file })),
        };
        Some(source.map(|source| (source, line)))
    }

    fn add_breakpoint(&mut self, at: &str, mut wish: Json) -> Reply<()> {
        let here = if at.is_empty() { self.selected()?["line"].to_string() } else { at.to_owned() };
        let (source, line) = self.line_of(&here).transpose()?.unzip();
        match line {
            Some(line) => wish["line"] = line.into(),
            None => wish["name"] = at.into(),
        }
        let (number, path) =
            (self.breakpoints_made + 1, source.map(|it| text(&it["path"]).to_owned()));
        self.breakpoints.push(Breakpoint { number, path: path.clone(), wish, report: Json::Null });
        self.send_breakpoints(&path)?;
        if let Some(refused) = self.breakpoints.pop_if(|new| new.report["verified"] != true) {
            self.send_breakpoints(&path)?;
            return Err(text(&refused.report["message"]).to_owned());
        }
        self.breakpoints_made = number;
        for Breakpoint { report, .. } in self.breakpoints.last().into_iter() {
            let note =
                report["message"].as_str().map(|note| format!(" ({note})")).unwrap_or_default();
            say(format_args!("Breakpoint {number} at {}{note}", place(report)));
        }
        Ok(())
    }

    /// Sends all those of a file, or all those at functions.
    fn send_breakpoints(&mut self, path: &Option<String>) -> Reply<()> {
        let group: Vec<_> = self.breakpoints.iter_mut().filter(|it| it.path == *path).collect();
        let wishes: Vec<_> = group.iter().map(|it| &it.wish).collect();
        let answer = match path {
            Some(path) => self.link.ask(
                "setBreakpoints",
                json!({ "source": { "path": path }, "breakpoints": wishes }),
            ),
            None => self.link.ask("setFunctionBreakpoints", json!({ "breakpoints": wishes })),
        };
        group
            .into_iter()
            .zip(list(answer?, "breakpoints"))
            .for_each(|(it, report)| it.report = report);
        Ok(())
    }

    fn breakpoint(&self, which: &str) -> Reply<usize> {
        let wanted = number(which)?;
        let position = self.breakpoints.iter().position(|it| u64::from(it.number) == wanted);
        position.ok_or_else(|| format!("there is no breakpoint {wanted}"))
    }

    fn list_source(&mut self, at: &str) -> Reply<()> {
        let around = |(source, line): (Json, u64)| (source, line.saturating_sub(PAGE / 2).max(1));
        let (source, first) = match self.listed.take().filter(|_| at.is_empty()) {
            Some(next) => next,
            None if at.is_empty() => self
                .selected()
                .map(|mut it| around((it["source"].take(), it["line"].as_u64().unwrap_or(1))))?,
            None => around(self.line_of(at).ok_or("write `list LINE` or `list FILE:LINE`")??),
        };
        let next = first.saturating_add(PAGE);
        let count = self.show_lines(&source, first..=next - 1)?;
        self.listed = Some((source, next));
        if count == 0 { Err("the file has no more lines".to_owned()) } else { Ok(()) }
    }

    fn disassemble(&mut self) -> Reply<()> {
        let here = self.selected()?["instructionPointerReference"].take();
        let arguments =
            json!({ "memoryReference": here, "instructionOffset": -2, "instructionCount": PAGE });
        let rows = list(self.link.ask("disassemble", arguments)?, "instructions");
        for row in rows.iter().filter(|row| row["symbol"] == rows[2]["symbol"]) {
            let arrow = if row["address"] == here { "=>" } else { "  " };
            say(format_args!("{arrow} {}  {}", text(&row["address"]), text(&row["instruction"])));
        }
        Ok(())
    }

    fn info(&mut self, what: &str) -> Reply<()> {
        let topics =
            ["locals", "args", "registers", "globals", "symbols", "threads", "breakpoints"];
        let scopes: &[&str] =
            match topics.into_iter().find(|topic| !what.is_empty() && topic.starts_with(what)) {
                Some("threads") => {
                    for thread in list(self.link.ask("threads", json!({}))?, "threads") {
                        let star = if thread["id"] == self.thread { '*' } else { ' ' };
                        say(format_args!(
                            "{star} {:<3} {}",
                            thread["id"].to_string(),
                            text(&thread["name"])
                        ));
                    }
                    return Ok(());
                }
                Some("breakpoints") => {
                    for Breakpoint { number, wish, report, .. } in &self.breakpoints {
                        let terms = [
                            ("condition", "if"),
                            ("hitCondition", "at hits"),
                            ("logMessage", "prints"),
                        ];
                        let terms = terms.iter().filter_map(|(key, words)| {
                            Some(format!(" {words} {}", wish[key].as_str()?))
                        });
                        let at = if report["verified"] == true {
                            place(report)
                        } else {
                            text(&report["message"]).to_owned()
                        };
                        say(format_args!("{number:<3} {at}{}", terms.collect::<String>()));
                    }
                    return Ok(());
                }
                Some("globals") => &["Globals"],
                Some("symbols") => &["Symbols"],
                Some(_) => &["Locals", "Registers"],
                None => return Err(format!("`info` takes one of {}", topics.join(", "))),
            };
        let all =
            list(self.link.ask("scopes", json!({ "frameId": self.selected()?["id"] }))?, "scopes");
        for scope in all.iter().filter(|scope| scopes.contains(&text(&scope["name"]))) {
            let answer = self
                .link
                .ask("variables", json!({ "variablesReference": scope["variablesReference"] }))?;
            for variable in list(answer, "variables") {
                say(format_args!("{} = {}", text(&variable["name"]), text(&variable["value"])));
            }
        }
        Ok(())
    }
}
