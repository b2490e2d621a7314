//! Breakpoints, as the client asked for them and as they are bound to the statements of the program.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::{Value as Json, json};
use symbel_bytecode::FileId;
use symbel_vm::debug::Why;

use super::{Halt, disassembly, positions};
use crate::Answer;
use crate::evaluate::{Evaluator, Expression};
use crate::transport::{Outbox, Request};
use crate::view::{Target, View};

const ONLY_READS: Option<&str> =
    Some("a breakpoint cannot assign, or call a function of the script");

pub struct Breakpoints {
    /// Each request replaces a whole group.
    groups: Vec<(Group, Vec<Breakpoint>)>,
    /// For each statement that has any, their groups and their positions there.
    bound: HashMap<usize, Vec<(usize, usize)>>,
    last_id: u32,
    on_errors: bool,
    /// The names of the states to halt in; none for all.
    on_states: Option<Vec<String>>,
    /// Where those start.
    state_entries: Vec<usize>,
}

impl Default for Breakpoints {
    fn default() -> Breakpoints {
        let (groups, bound, state_entries) = Default::default();
        Breakpoints { groups, bound, last_id: 0, on_errors: true, on_states: None, state_entries }
    }
}

#[derive(PartialEq)]
enum Group {
    /// With the path as the client spells it.
    File(String),
    Functions,
    Instructions,
}

/// A breakpoint of any group, as the protocol has it.
#[derive(Clone, Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(default, rename_all = "camelCase")]
struct Wish {
    line: u32,
    column: Option<u32>,
    name: String,
    instruction_reference: String,
    offset: i64,
    condition: Option<String>,
    hit_condition: Option<String>,
    log_message: Option<String>,
}

struct Breakpoint {
    id: u32,
    wish: Wish,
    terms: Answer<Terms>,
    statements: Vec<usize>,
    /// How often it has been reached in the present with its condition true.
    hits: u64,
}

/// A test of the count of hits against a number, and that number.
type Counting = (fn(u64, u64) -> bool, u64);

/// What a breakpoint does when it is reached.
struct Terms {
    condition: Option<Expression>,
    counting: Option<Counting>,
    /// Stretches of text, each followed by an expression or by the end.
    log: Option<Vec<(String, Option<Expression>)>>,
}

impl Breakpoints {
    /// Serves a request that sets a group, and gives what the client is told of each.
    pub fn replace(
        &mut self,
        target: &Target,
        origin: [u32; 2],
        request: &Request,
    ) -> Answer<Vec<Json>> {
        #[derive(Deserialize)]
        struct Arguments {
            breakpoints: Option<Vec<Wish>>,
            #[serde(default)]
            lines: Vec<u32>,
        }
        let Arguments { breakpoints, lines } = request.parse()?;
        let wishes = breakpoints.unwrap_or_else(|| {
            lines.iter().map(|&line| Wish { line, ..Wish::default() }).collect()
        });
        let group = match &request.command[..] {
            "setBreakpoints" => {
                Group::File(positions::requested_path(target, &request.arguments["source"])?)
            }
            "setFunctionBreakpoints" => Group::Functions,
            _ => Group::Instructions,
        };
        let old = self.groups.extract_if(.., |(own, _)| *own == group).flat_map(|(_, old)| old);
        // A client sends the whole group for each change, which must not start the counts over.
        let mut old: HashMap<Wish, Breakpoint> = old.map(|it| (it.wish.clone(), it)).collect();
        let new = wishes.into_iter().map(|wish| {
            old.remove(&wish).unwrap_or_else(|| {
                self.last_id += 1;
                Breakpoint {
                    id: self.last_id,
                    terms: Terms::parse(&wish),
                    wish,
                    statements: Vec::new(),
                    hits: 0,
                }
            })
        });
        let mut new: Vec<_> = new.collect();
        let reports = bind(target, origin, &group, &mut new);
        self.groups.push((group, new));
        self.index(target);
        Ok(reports)
    }

    /// Binds them to another program, and gives what the client is told of each.
    pub fn bind_all(&mut self, target: &Target, origin: [u32; 2]) -> Vec<Json> {
        let reports = self
            .groups
            .iter_mut()
            .flat_map(|(group, all)| bind(target, origin, group, all))
            .collect();
        self.index(target);
        reports
    }

    /// Serves `setExceptionBreakpoints`.
    pub fn set_filters(&mut self, target: &Target, request: &Request) -> Answer {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Arguments {
            filters: Vec<String>,
            #[serde(default)]
            filter_options: Vec<Filter>,
        }
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Filter {
            filter_id: String,
            condition: Option<String>,
        }
        let Arguments { filters, filter_options } = request.parse()?;
        let plain = filters.into_iter().map(|filter_id| Filter { filter_id, condition: None });
        (self.on_errors, self.on_states) = (false, None);
        let reports = plain.chain(filter_options).map(|Filter { filter_id, condition }| {
            let names = condition.iter().flat_map(|names| names.split([',', ' '])).filter(|it| !it.is_empty());
            let is_state = |name: &&str| target.info.routines.iter().flatten().any(|it| it.is_state && it.name == *name);
            match &filter_id[..] {
                "errors" => self.on_errors = true,
                "states" => self.on_states = Some(names.clone().map(str::to_owned).collect()),
                _ => return json!({ "verified": false, "message": "there is no such filter" }),
            }
            match names.clone().find(|name| !is_state(name)) {
                Some(name) => json!({ "verified": false, "message": format!("the program has no state `{name}`") }),
                None => json!({ "verified": true }),
            }
        });
        let reports: Vec<_> = reports.collect();
        self.index(target);
        Ok(json!({ "breakpoints": reports }))
    }

    fn index(&mut self, target: &Target) {
        self.bound.clear();
        for (group, (_, all)) in self.groups.iter().enumerate() {
            for (position, breakpoint) in all.iter().enumerate() {
                breakpoint
                    .statements
                    .iter()
                    .for_each(|&it| self.bound.entry(it).or_default().push((group, position)));
            }
        }
        let is_watched = |name: &String| {
            self.on_states.as_ref().is_some_and(|names| names.is_empty() || names.contains(name))
        };
        let states =
            target.info.routines.iter().flatten().filter(|it| it.is_state && is_watched(&it.name));
        self.state_entries = states.flat_map(|state| entry(target, state)).collect();
    }

    /// The statements to arm.
    pub fn statements(&self) -> impl Iterator<Item = usize> {
        self.bound.keys().chain(&self.state_entries).copied()
    }

    /// The path by which the client knows a file, if it has named it.
    pub fn path_of(&self, target: &Target, file: FileId) -> Option<&str> {
        self.groups.iter().rev().find_map(|(group, _)| match group {
            Group::File(path) if std::path::Path::new(path).is_absolute() || path.contains(':') => {
                (target.find_file(path) == Some(file)).then_some(&path[..])
            }
            _ => None,
        })
    }

    /// Tells whether one halts the game here. Only with a `console`, in the present, are hits counted and
    /// messages logged.
    pub(super) fn hit(
        &mut self,
        view: &mut View<'_, '_>,
        why: Why<'_>,
        console: Option<&Outbox>,
    ) -> Option<Halt> {
        let statement = match why {
            Why::Statement(statement) => statement,
            Why::Error(error) if self.on_errors => {
                return Some(Halt {
                    error: Some(error.clone()),
                    ..Halt::described("exception", "Paused on an error")
                });
            }
            _ => return None,
        };
        let mut halt: Option<Halt> = None;
        for &(group, position) in self.bound.get(&statement).into_iter().flatten() {
            let (group, all) = &mut self.groups[group];
            if all[position].halts(view, console) {
                let reason = match group {
                    Group::File(_) => "breakpoint",
                    Group::Functions => "function breakpoint",
                    Group::Instructions => "instruction breakpoint",
                };
                halt.get_or_insert(Halt::because(reason)).breakpoints.push(all[position].id);
            }
        }
        let state = self.state_entries.binary_search(&statement).ok();
        halt.or(state.map(|_| {
            Halt::described(
                "breakpoint",
                format!("Entered the state {}", view.target.routine_of(statement).name),
            )
        }))
    }
}

impl Breakpoint {
    fn halts(&mut self, view: &mut View<'_, '_>, console: Option<&Outbox>) -> bool {
        let Ok(terms) = &self.terms else { return false };
        let frame = view.running_frames(false).next();
        let mut evaluator = Evaluator::new(view, frame, ONLY_READS);
        match terms.condition.as_ref().map(|condition| evaluator.test(condition)) {
            Some(Ok(false)) => return false,
            Some(Err(problem)) => {
                let message = format!("the condition of breakpoint {} fails: {problem}\n", self.id);
                console.inspect(|console| console.output("important", &message));
                return true;
            }
            Some(Ok(true)) | None => {}
        }
        let Some(console) = console else { return terms.log.is_none() };
        self.hits += 1;
        if terms.counting.is_some_and(|(test, number)| !test(self.hits, number)) {
            return false;
        }
        let Some(log) = &terms.log else { return true };
        let mut line = String::new();
        for (text, hole) in log {
            let value = hole
                .as_ref()
                .map(|hole| evaluator.run(hole).and_then(|term| evaluator.print(term)));
            line += text;
            line.extend(value.map(|value| value.unwrap_or_else(|problem| format!("<{problem}>"))));
        }
        view.stop.flush();
        console.output("console", &(line + "\n"));
        false
    }
}

impl Terms {
    fn parse(wish: &Wish) -> Answer<Terms> {
        let given = |text: &'_ Option<String>| text.clone().filter(|text| !text.trim().is_empty());
        let condition = given(&wish.condition).map(|text| Expression::parse(&text)).transpose();
        Ok(Terms {
            condition: condition.map_err(|problem| format!("in the condition: {problem}"))?,
            counting: given(&wish.hit_condition)
                .map(|text| parse_counting(text.trim()))
                .transpose()?,
            log: given(&wish.log_message).map(|text| parse_log(&text)).transpose()?,
        })
    }
}

fn parse_counting(text: &str) -> Answer<Counting> {
    let (sign, number) = text.split_at(text.find(|it: char| it.is_ascii_digit()).unwrap_or(0));
    let problem =
        || "a hit count is a number, alone or after `==`, `>`, `>=`, `<`, `<=` or `%`".to_owned();
    let test: fn(u64, u64) -> bool = match sign.trim() {
        "" | "=" | "==" => |hits, number| hits == number,
        ">" => |hits, number| hits > number,
        ">=" => |hits, number| hits >= number,
        "<" => |hits, number| hits < number,
        "<=" => |hits, number| hits <= number,
        "%" => u64::is_multiple_of,
        _ => return Err(problem()),
    };
    Ok((test, number.parse().map_err(|_| problem())?))
}

/// Splits a message at its `{holes}`. Doubled braces stand for themselves.
fn parse_log(mut rest: &str) -> Answer<Vec<(String, Option<Expression>)>> {
    let mut pieces = Vec::new();
    while let Some((text, after)) = rest.split_once('{') {
        let text = text.replace("}}", "}");
        if let Some(after) = after.strip_prefix('{') {
            pieces.push((text + "{", None));
            rest = after;
            continue;
        }
        let (hole, after) = after.split_once('}').ok_or("in the message: a `{` has no `}`")?;
        let hole = Expression::parse(&format!("$\"{{{hole}}}\""))
            .map_err(|problem| format!("in the message: {problem}"))?;
        pieces.push((text, Some(hole)));
        rest = after;
    }
    pieces.push((rest.replace("}}", "}"), None));
    Ok(pieces)
}

/// Finds the statements of each of a group, and gives what the client is told of it.
fn bind(target: &Target, origin: [u32; 2], group: &Group, all: &mut [Breakpoint]) -> Vec<Json> {
    let in_file = match group {
        Group::File(path) => {
            target.find_file(path).map(|file| statements_by_position(target, file))
        }
        _ => None,
    };
    let report = |breakpoint: &mut Breakpoint| {
        let wish = &breakpoint.wish;
        let line = wish.line.saturating_add(1 - origin[0]);
        let found = match group {
            Group::File(_) => in_file
                .as_ref()
                .ok_or("this file is no part of the program".to_owned())
                .and_then(|sorted| {
                    at_line(
                        target,
                        sorted,
                        line,
                        wish.column.map(|column| column.saturating_add(1 - origin[1])),
                    )
                }),
            Group::Functions => in_function(target, wish.name.trim()),
            Group::Instructions => {
                disassembly::statement_at(target, &wish.instruction_reference, wish.offset)
                    .map(|it| vec![it])
            }
        };
        let found = breakpoint.terms.as_ref().map_err(String::clone).and(found);
        breakpoint.statements = found.clone().unwrap_or_default();
        let mut report = json!({ "id": breakpoint.id, "verified": found.is_ok() });
        match found {
            Ok(statements) => {
                let (start, file) =
                    (target.info.statements[statements[0]], target.routine_of(statements[0]).file);
                let [shown_line, column] =
                    positions::for_client(target, origin, file, start.line, start.column);
                (report["line"], report["column"]) = (shown_line.into(), column.into());
                report["source"] = positions::source(
                    target,
                    file,
                    if let Group::File(path) = group { Some(path) } else { None },
                );
                if in_file.is_some() && start.line != line {
                    report["message"] = format!(
                        "moved to line {shown_line}, as line {} has no statement",
                        wish.line
                    )
                    .into();
                }
            }
            Err(problem) => report["message"] = problem.into(),
        }
        report
    };
    all.iter_mut().map(report).collect()
}

fn statements_by_position(target: &Target, file: FileId) -> Vec<usize> {
    let routines = target.info.routines.iter().flatten().filter(|routine| routine.file == file);
    let mut all: Vec<usize> = routines.flat_map(|routine| routine.statements.clone()).collect();
    all.sort_by_key(|&id| (target.info.statements[id].line, target.info.statements[id].column));
    all
}

/// On the first line from `line` on that has statements, the first of each function, or else the one at
/// `column`. A statement has a copy in each use of a generic, and one for the rounds of a loop.
fn at_line(
    target: &Target,
    sorted: &[usize],
    line: u32,
    column: Option<u32>,
) -> Answer<Vec<usize>> {
    let start = |id: &usize| target.info.statements[*id];
    let rest = &sorted[sorted.partition_point(|id| start(id).line < line)..];
    let on_line = rest
        .chunk_by(|a, b| start(a).line == start(b).line)
        .next()
        .ok_or("no statement follows this line")?;
    if let Some(column) = column.filter(|_| start(&on_line[0]).line == line) {
        let file = target.routine_of(on_line[0]).file;
        let is_before = |id: &&usize| {
            positions::for_client(target, [1, 1], file, line, start(id).column)[1] <= column
        };
        let chosen = start(on_line.iter().rfind(is_before).unwrap_or(&on_line[0])).column;
        return Ok(on_line.iter().copied().filter(|id| start(id).column == chosen).collect());
    }
    let mut firsts = HashMap::new();
    let is_first = |id: &usize| {
        *firsts.entry(start(id).function).or_insert(start(id).column) == start(id).column
    };
    Ok(on_line.iter().copied().filter(is_first).collect())
}

/// The entries of the functions, methods, tasks and states that are called `name`, with or without their type.
fn in_function(target: &Target, name: &str) -> Answer<Vec<usize>> {
    let fits = |full: &str| {
        // The arguments of generics are left out: `Stack<int>.push` is `Stack.push`.
        let last = full.rsplit_once('>').map_or("", |(_, last)| last);
        let bare =
            full.split_once('<').map_or(full.to_owned(), |(first, _)| format!("{first}{last}"));
        full == name
            || bare == name
            || !bare.starts_with("fn in ") && bare.ends_with(&format!(".{name}"))
    };
    let routines = target.info.routines.iter().flatten().filter(|routine| fits(&routine.name));
    let entries: Vec<usize> = routines.flat_map(|routine| entry(target, routine)).collect();
    if entries.is_empty() {
        Err(format!("the program has no function or state `{name}`"))
    } else {
        Ok(entries)
    }
}

fn entry(target: &Target, routine: &symbel_bytecode::debug::Routine) -> Option<usize> {
    routine.statements.clone().find(|&id| target.info.statements[id].is_entry)
}
