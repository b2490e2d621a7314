// What a page does with bench/scaling/game.sy, for bench/scaling/run.py. Each two arguments are a size and
// the source at that size. A page calls no functions: values cross as input and output.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { compile, Instance } from "../src/runtime/instance";
import { builtModule } from "./paths";

const BATCHES = 7;
/** A batch that is shorter than this only shows that the next must be larger. */
const LEAST_MICROSECONDS = 3000;
const OPTIONS = { entry: "main.sy", optimise: true, listing: false };

const module = builtModule();

function row(label: string, growth: string, action: () => unknown): void {
  const times: number[] = [];
  for (let calls = 1; times.length < BATCHES;) {
    const before = process.cpuUsage();
    for (let call = 0; call < calls; call++) action();
    const { user, system } = process.cpuUsage(before);
    if (user + system < LEAST_MICROSECONDS) calls *= 2;
    else times.push(((user + system) * 1000) / calls);
  }
  console.log(["Hosts", label, growth, "wasm", Math.min(...times)].join("\t"));
}

/** An instance in which `source` has started, and its first tick has run. */
function started(source: string): Instance {
  const { bytes, report } = compile(module, { "main.sy": source }, OPTIONS);
  assert(bytes, report);
  const instance = new Instance(module, {
    output: () => undefined,
    failure: (failure) => assert.fail(failure.report),
  });
  instance.ask("load", {}, bytes);
  instance.ask("start", null);
  tick(instance);
  return instance;
}

function tick(instance: Instance): void {
  assert.notEqual(instance.ask("tick", { most: 1 }).state, "ended");
}

/** Times a tick that runs `body`, after sending `line` if there is one. */
function exchange(label: string, growth: string, body: string, line?: string): void {
  const instance = started(`task main() { while (true) { ${body} yield; } }`);
  row(label, growth, () => {
    if (line !== undefined) instance.ask("input", { line });
    tick(instance);
  });
}

function measure(size: number, script: string): void {
  const source = `${script} main() { populate(${size}); }`;
  const loader = new Instance(module);
  row("load: 10 n lines of source", "n", () => {
    loader.addFiles({ "main.sy": source });
    loader.ask("load", {}, loader.ask("compile", OPTIONS).bytes);
  });
  const bytecode = loader.ask("compile", OPTIONS).bytes;
  row("load: their bytecode", "n", () => loader.ask("load", {}, bytecode));

  const game = started(source);
  row("tick: n jobs", "n", () => tick(game));
  const { bytes } = game.ask("save", null);
  row("save: n jobs and n objects", "n", () => game.ask("save", null));
  row("restore", "n", () => game.ask("restore", null, bytes));

  const [letters, sevens] = ["m".repeat(size), "7 ".repeat(size).trim()];
  const [pieces, goblins] = ['read_line()!.split(" ")', "goblin ".repeat(size).trim()];
  const ints = `var ints = ${pieces}.map(fn(piece) => piece.to_int()!);`;
  exchange("call: two ints", "1", `${ints} out ints[0] + ints[1];`, `${size} 1`);
  exchange("pass in: a string of n bytes", "n", "read_line();", letters);
  exchange("take out: a string of n bytes", "n", `out "${letters}";`);
  exchange("pass in: n ints", "n", ints, sevens);
  exchange("take out: n ints", "n", `for (var i in 0..${size}) out 7, " ";`);
  exchange("pass in: n short strings", "n", `${pieces};`, goblins);
  exchange("take out: n short strings", "n", `for (var i in 0..${size}) out "goblin", " ";`);
  row("make an instance of the module", "1", () => new Instance(module));
}

for (const args = process.argv.slice(2); args.length > 0;) {
  const [size = "", source = ""] = args.splice(0, 2);
  measure(Number(size), readFileSync(source, "utf8"));
}
