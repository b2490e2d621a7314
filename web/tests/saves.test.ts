// A save made in wasm restores natively, and the other way round, in the middle of running jobs.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { runBatch } from "../scripts/batch";
import { builtModule } from "../scripts/paths";
import { compile } from "../src/runtime/instance";
import { cases, FOLDER } from "./cases";
import { SCRATCH, symbel, write } from "./native";

const module = builtModule();

/** Holds every kind of value across the save, and then uses each. */
const EVERYTHING = `
set Mood { var int uses; } symbol Mood Calm {} symbol Mood Wild {}
enum Tree { Leaf(float value), Fork(Tree left, Tree right) }
class Node { Node? next; vec3 at; }
map<Node, string> names;
graph<word> roads;
task main() {
    var ring = Node{at: vec3(1, 2, 3)};
    ring.next = ring;
    names[ring] = "é😀";
    roads.connect(#a, #north, #b, 2.5);
    flags<Mood> moods = [Mood.Wild];
    var tree = Tree.Fork(Tree.Leaf(-0.0), Tree.Leaf(INF));
    var page = text("ab");
    var table = [INT_MIN: [1 << 40], INT_MAX: [3]];
    var count = fn() -> int { Mood.Wild.uses++; return Mood.Wild.uses; };
    var before = snapshot();
    defer out "done", end;
    for (var i in 0..5) {
        page.append(count());
        if (i == 3) restore(before);
        out names[ring.next!], ring.at, roads.distance(#a, #b), moods, tree, page, table, random(), time(), end;
        yield;
    }
}`;

const everything = write("everything.sy", EVERYTHING);
const programs = [
  {
    name: "every kind of value",
    entry: "everything.sy",
    cwd: SCRATCH,
    files: { "everything.sy": readFileSync(everything) },
  },
  ...cases
    .filter(({ status, batch }) => status === 0 && batch.input === "" && batch.fuel === undefined)
    .filter(({ name }) => name.startsWith("jobs/"))
    .map(({ name, entry, batch }) => ({ name, entry, cwd: FOLDER, files: batch.files })),
];

test("saves cross between wasm and native code", async (context) => {
  let crossed = 0;
  for (const { name, entry, cwd, files } of programs) {
    const { bytes, report } = compile(module, files, { entry, optimise: true, listing: false });
    assert(bytes, report);
    const first = runBatch(module, bytes, { ticks: 2 });
    // It has ended by then, or does its own ticking.
    if (!first.save) continue;
    crossed++;
    await context.test(name, async () => {
      const whole = runBatch(module, bytes).output;
      const rest = await symbel(["run", "--restore", write("wasm.save", first.save ?? ""), entry], {
        cwd,
      });
      assert.deepEqual(
        { ...rest, output: first.output + rest.output },
        { status: 0, output: whole, errors: "" },
      );

      const path = join(SCRATCH, "native.save");
      const start = await symbel(["run", "--ticks", "2", "--save", path, entry], { cwd });
      const end = runBatch(module, bytes, { restore: readFileSync(path) });
      assert.deepEqual(
        { ...end, output: start.output + end.output },
        { status: 0, output: whole, errors: "" },
      );
    });
  }
  assert(crossed >= 5, `only ${crossed} programs were saved`);
});
