//! Tasks, states and frames, and the `main` that starts them and meddles with them.

use super::{Generator, Permits, Ty, Variable};

/// What `main` does to a running job.
const MEDDLING: [&str; 8] = [
    "",
    "@@.cancel();",
    "if (!@@.done) push Idle on @@;",
    "@@.paused = true; yield; yield; @@.paused = false;",
    "var @1 = snapshot(); yield; restore(@1);",
    "out @@.state, @@.trace(), end;",
    "out join(@@, 0.04), end;",
    "wait(0.05); out @@.done, time(), end;",
];

impl Generator {
    pub(super) fn declare_jobs(&mut self) {
        let mut starts: Vec<_> = (0..self.size)
            .map(|_| if self.rng.bool() { self.declare_task() } else { self.declare_machine() })
            .collect();
        if let Some(task) = self.find(&self.functions.clone(), |function| function.is_task) {
            starts.push(self.call_of(&task, 1));
        }
        let mut body = String::new();
        for (index, start) in starts.iter().enumerate() {
            body += &format!("job j{index} = spawn {start};\n");
        }
        let main = if self.one_in(4) {
            format!("main() {{\n{body}tick(0.25); tick(0.0); out j0.trace(), j0.done, end;\n}}")
        } else {
            for index in 0..starts.len() {
                let form = self.pick(&MEDDLING);
                body +=
                    &format!("yield;\n{}\n", self.fill(form, &format!("j{index}"), &Ty::Job, 0));
            }
            format!("task main() {{\n{body}out join(j0), end;\n}}")
        };
        self.declarations.push(main);
    }

    /// Gives what to spawn.
    fn declare_task(&mut self) -> String {
        let name = self.name("scene");
        let body = self.main_block(true);
        if self.one_in(4) {
            self.declarations.push(format!("class Cast_{name} {{ task play() {body} }}"));
            return format!("Cast_{name}{{}}.play()");
        }
        self.declarations.push(format!("task {name}() {body}"));
        name + "()"
    }

    /// Declares a frame, two states in it and one that pushes them. Gives what to spawn.
    fn declare_machine(&mut self) -> String {
        let [frame, first, second, outer] =
            ["Frame", "First", "Second", "Outer"].map(|name| self.name(name));
        let fields = self.variables(2, |_| true);
        let members = self.members(&fields);
        self.declarations.push(format!(
            "frame {frame} {{ int rounds; {members} string log() {{ return $\"{{rounds}} {{{}}}\"; }} }}",
            fields[0].name
        ));
        self.declarations
            .push(format!("state {second} in {frame} {{ rounds++; if (rounds < 3) stay; pop; }}"));
        let exits = [
            "pop;",
            "{ rounds++; if (rounds < 2) stay; pop; }",
            &format!("next {second};"),
            &format!("push Idle then {second};"),
        ];
        self.declare_state(&format!("{first} in {frame}"), &fields, &exits, 1);

        let start = format!("{first}({})", self.construction(&frame, fields, 1));
        if self.one_in(3) {
            return start;
        }
        let exits = [
            &format!("{{ push {start}; next Idle; }}"),
            &format!("push {start} then Idle;"),
            &format!("{{ State @1 = @q; push {start}; next @1; }}"),
        ];
        self.declare_state(&outer, &[], &exits.map(String::as_str), 0);
        self.states.push(outer.clone());
        outer
    }

    fn declare_state(&mut self, head: &str, fields: &[Variable], exits: &[&str], depth: usize) {
        let exits = exits.iter().map(|&exit| exit.to_owned()).collect();
        let body = self.body(fields, Permits { exits, ..Permits::of_function(true) }, depth);
        self.declarations.push(format!("state {head} {body}"));
    }
}
