// What differs in wasm: a small call stack that cannot grow, and 32-bit addresses.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runBatch } from "../scripts/batch";
import type { Batch } from "../scripts/batch";
import { builtModule, filesUnder, ROOT } from "../scripts/paths";
import { compile, Instance, Refusal } from "../src/runtime/instance";
import { SCRATCH, symbel, write } from "./native";
import { DEEP, nested } from "./programs";

const module = builtModule();
const build = (text: string) =>
  compile(module, { "main.sy": text }, { entry: "main.sy", optimise: true, listing: false });

function run(text: string, batch?: Batch) {
  const { bytes, report } = build(text);
  assert(bytes, report);
  return runBatch(module, bytes, batch);
}

test("nesting up to the language's limit compiles", () => {
  for (const text of DEEP) assert.equal(run(text).status, 0);
});

test("deeper nesting is an error at its place", () => {
  for (const [open, close] of [
    ["(", ")"],
    ["[", "]"],
    ["-", ""],
    ["fn() => ", ""],
  ] as const) {
    const { problems } = build(`main() { out ${nested(`${open} `, "1", close, 50_000)}; }`);
    assert.match(problems[0]?.message ?? "", /256/);
    assert.equal(problems[0]?.from.line, 1);
  }
});

test("long chains are not nesting", () => {
  const branches = Array.from({ length: 2000 }, (_, n) => `if (n == ${n}) out ${n}; else`).join(
    " ",
  );
  const text = `main() { var n = args().len + 1; out n${" + n".repeat(20_000)}, " "; ${branches} {} }`;
  assert.equal(run(text).output, "20001 1");
});

test("a chain of declarations that exhausts the engine's stack is an error", () => {
  const chain = Array.from({ length: 50_000 }, (_, n) => `const c${n} = c${n + 1} + 1;`).join("\n");
  assert.match(build(`${chain} const c50000 = 0; main() {}`).report, /nests too deeply/);
  assert.equal(run("main() { out 1; }").output, "1");
});

test("a script's calls do not use the engine's stack", () => {
  const text = (n: number) =>
    `int down(int n) { return n == 0 ? 0 : down(n - 1) % 7 + 1; } main() { out down(${n}) > 0; }`;
  assert.equal(run(text(90_000)).output, "true");
  assert.match(run(text(10_000_000)).errors, /100000|100,000/);
});

test("neither does long data", () => {
  const text = `enum List { End, More(List rest) }
    List make() { var list = List.End; for (var i in 0..200000) list = List.More(list); return list; }
    main() { out make() == make(), string(make()).len; }`;
  assert.equal(run(text).output, "true1200003");
});

test("memory runs out as an error, whatever cap is asked for", () => {
  const text = `main() { string[] kept; while (true) kept.push("x".repeat(50000000)); }`;
  for (const memory of [undefined, 2 ** 40])
    assert.match(run(text, { memory }).errors, /out of memory/);
});

test("a number beyond 32 bits is not mistaken for a small one", async () => {
  const uses = [
    ...[
      "a[n]",
      "a.slice(0, n)",
      "a.slice(n, n)",
      "a.remove_at(n)",
      "a.swap_remove(n)",
      "[0; n].len",
    ],
    ...["s[n]", "s.slice(0, n)", 's.find("b", n)', "s.repeat(n).len", "chr(n)", "Kind.from_id(n)"],
    ...["t[n]", "t.slice(0, n)", 't.find("b", n)', "[1: 2].get(n)", "random_int(0, n)"],
  ].map((value) => `out ${value}, end;`);
  uses.push("a[n] = 0;", "a.insert(n, 0);", 't.insert(n, "x");', "t.erase(0, n);");
  const text = `set Kind {} symbol Kind One {}
    ${uses.map((use, i) => `task use${i}(int n) { var a = [1, 2, 3]; var s = "abc"; var t = text(s); ${use} }`).join("\n")}
    main() { for (var n in [(1 << 32) + 1, 1 - (1 << 32), 1 << 31, (1 << 61) + 1]) {
      ${uses.map((_, i) => `spawn use${i}(n);`).join(" ")} } }`;
  write("main.sy", text);
  assert.deepEqual(
    run(text),
    await symbel(["run", "--engine", "interp", "--max-memory", "256MiB", "main.sy"]),
  );
});

test("both builds of the compiler give the same bytecode", async () => {
  const cwd = join(ROOT, "bench/workloads");
  for (const entry of ["astar.sy", "nbody.sy", "tasks.sy"]) {
    const native = join(SCRATCH, "native.syb");
    await symbel(["build", entry, "-o", native], { cwd });
    const { bytes } = compile(module, filesUnder(cwd), { entry, optimise: true, listing: false });
    assert(bytes && readFileSync(native).equals(bytes), entry);
  }
});

test("a request that cannot be met is refused, and the instance goes on", () => {
  const instance = new Instance(module);
  assert.throws(() => instance.ask("start", null), Refusal);
  assert.throws(() => instance.ask("load", {}, new Uint8Array(40)), Refusal);
  assert.throws(() => instance.ask("tick", { most: -1 }), Refusal);
  instance.ask("load", {}, build("task main() { exit(read_line()!.len); }").bytes);
  assert.throws(() => instance.ask("restore", null, new Uint8Array(40)), Refusal);
  instance.ask("start", null);
  assert.deepEqual(instance.ask("tick", { most: 5 }), { state: "reading", alone: true });
  // Half of a surrogate pair arrives as the three bytes of a replacement character.
  instance.ask("input", { line: "\ud83d" });
  assert.deepEqual(instance.ask("tick", { most: 5 }), { state: "ended", status: 3 });
});
