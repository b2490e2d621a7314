// The playground: joins the editor, the compiler, the listing and the terminal.

import { downloadModule, element } from "../page";
import type { Problem } from "../runtime/protocol";
import { Session } from "../terminal/session";
import { Terminal } from "../terminal/terminal";
import { examples } from "./built-in";
import { Compiler } from "./compiler";
import { readDraft, writeDraft } from "./drafts";
import { Editor } from "./editor";
import { Listing } from "./listing";
import "./playground.css";

const CHECK_DELAY_MS = 300;

const chooser = element<HTMLSelectElement>("examples");
const optimise = element<HTMLInputElement>("optimise");
const button = (id: string) => element<HTMLButtonElement>(id);
const viewButtons = element("views").querySelectorAll("button");
const narrow = matchMedia("(max-width: 800px)");

const terminal = new Terminal(element("output"));
const listing = new Listing(element("bytecode"));
const editor = new Editor(element("source"), element("files"), { edited, moved });
const loading = downloadModule("symbel.wasm").then((module) => new Compiler(module));

let example = examples[0];
let view = "source";
let session: Session | undefined;
let checkTimer: number | undefined;
/** These count edits and stops, so that an answer that comes too late is ignored. */
let edits = 0;
let stops = 0;

function show(chosen: string): void {
  view = element("panes").dataset.view = chosen;
  // A wide screen always shows the source, and beside it the output unless told otherwise.
  const current = view === "source" && !narrow.matches ? "output" : view;
  for (const tab of viewButtons) tab.ariaCurrent = String(tab.dataset.view === current);
}

function setStatus(text: string): void {
  element("status").textContent = text;
}

function report(problems: Problem[]): void {
  editor.mark(problems);
  const [first] = problems;
  const verdict = button("verdict");
  verdict.disabled = !first;
  verdict.textContent = "No errors";
  if (!first) return;
  const count = problems.length === 1 ? "1 error" : `${problems.length} errors`;
  verdict.textContent = `${count} · ${first.file}:${first.from.line}: ${first.message.split("\n")[0]}`;
  verdict.onclick = () => {
    if (narrow.matches) show("source");
    editor.goTo(first);
  };
}

async function compile() {
  clearTimeout(checkTimer);
  const [files, editsBefore] = [editor.texts, edits];
  const compiler = await loading;
  const options = {
    entry: example.entry,
    optimise: optimise.checked,
    listing: view === "bytecode",
  };
  const compiled = await compiler.compile(files, options);
  if (edits === editsBefore) {
    report(compiled.problems);
    if (options.listing)
      listing.show(compiled.listing ?? "; There is no bytecode while the source has errors.");
    moved();
  }
  return { ...compiled, files, module: compiler.module };
}

function check(): void {
  compile().catch(fail);
}

async function run(): Promise<void> {
  stop();
  const [stopsBefore, editsBefore] = [stops, edits];
  show("output");
  terminal.clear();
  setStatus("Compiling…");
  button("stop").disabled = false;
  const { bytes: bytecode, report: errors, files, module } = await compile();
  if (stops !== stopsBefore) return;
  if (!bytecode) {
    terminal.print([{ kind: "error", text: errors }]);
    return stop("Not run");
  }
  setStatus("Running…");
  const failures: Problem[] = [];
  session = new Session(module, { bytecode, files, game: `playground/${example.id}` }, terminal, {
    problems(problems) {
      failures.push(...problems.filter(({ file }) => file !== ""));
      if (edits === editsBefore) report(failures);
    },
    ended(status, seconds) {
      const time = seconds < 1 ? `${Math.ceil(seconds * 1000)} ms` : `${seconds.toFixed(2)} s`;
      stop(status === 0 ? `Finished in ${time}` : `Ended with status ${status}`);
    },
  });
}

function stop(status = ""): void {
  stops++;
  session?.stop();
  session = undefined;
  button("stop").disabled = true;
  setStatus(status);
}

async function format(): Promise<void> {
  if (!editor.path.endsWith(".sy")) return setStatus("Only .sy files are formatted");
  const { text } = editor;
  const formatted = await (await loading).format(text);
  if (formatted === null) setStatus("A file with syntax errors is left as it is");
  else if (editor.text === text && formatted !== text) editor.text = formatted;
}

function fail(error: Error): void {
  stop();
  show("output");
  terminal.clear();
  terminal.say("error", `error: ${error.message}`);
  button("verdict").textContent = "Not ready";
}

function edited(): void {
  edits++;
  if (!writeDraft(example, editor.path, editor.text))
    setStatus("The browser does not keep your edits");
  clearTimeout(checkTimer);
  checkTimer = window.setTimeout(check, CHECK_DELAY_MS);
}

function moved(): void {
  if (view === "bytecode") listing.follow(editor.path, editor.line);
}

/** Opens the example that the address names. A story starts at once. */
function open(): void {
  example = examples.find(({ id }) => `#${id}` === location.hash) ?? examples[0];
  chooser.value = example.id;
  edits++;
  stop();
  editor.open(readDraft(example));
  element("output").classList.toggle("prose", example.isStory);
  if (example.isStory) return void run().catch(fail);
  terminal.clear();
  terminal.say("note", "Press Run, and the output appears here.");
  show(view === "bytecode" && !narrow.matches ? view : "source");
  check();
}

function reset(): void {
  if (!confirm(`Discard your edits of “${example.title}”?`)) return;
  for (const [path, text] of Object.entries(example.files)) writeDraft(example, path, text);
  open();
}

for (const [label, stories] of [
  ["Examples", false],
  ["Stories", true],
] as const) {
  const group = Object.assign(document.createElement("optgroup"), { label });
  const members = examples.filter(({ isStory }) => isStory === stories);
  group.append(...members.map(({ title, id }) => new Option(title, id)));
  chooser.append(group);
}
for (const tab of viewButtons) {
  tab.onclick = () => {
    show(tab.dataset.view ?? view);
    if (view === "bytecode") check();
  };
}
chooser.onchange = () => (location.hash = chooser.value);
optimise.onchange = check;
narrow.onchange = () => show(view);
button("run").onclick = () => run().catch(fail);
button("stop").onclick = () => stop("Stopped");
button("format").onclick = () => format().catch(fail);
button("reset").onclick = reset;
addEventListener("hashchange", open);
addEventListener(
  "keydown",
  (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) button("run").click();
    else if (event.code === "KeyF" && event.shiftKey && event.altKey) button("format").click();
    else return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);

open();
loading.then(() => (button("run").disabled = button("format").disabled = false), fail);
