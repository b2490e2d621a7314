// Times bench/workloads in wasm at their full sizes, and checks what they print.

import assert from "node:assert/strict";
import { join } from "node:path";
import { compile } from "../src/runtime/instance";
import { runBatch } from "./batch";
import { builtModule, filesUnder, ROOT } from "./paths";

const module = builtModule();
const files = filesUnder(join(ROOT, "bench/workloads"));

console.log("| workload | ms |\n|---|--:|");
for (const row of String(files["sizes.tsv"]).trim().split("\n")) {
  const [name, , size = ""] = row.split("\t");
  const { bytes, report } = compile(module, files, {
    entry: `${name}.sy`,
    optimise: true,
    listing: false,
  });
  assert(bytes, report);
  const before = process.cpuUsage();
  const { output } = runBatch(module, bytes, { args: [size], memory: 2 ** 30 });
  const { user, system } = process.cpuUsage(before);
  assert.equal(output, String(files[`${name}.full.out`]));
  console.log(`| ${name} | ${Math.round((user + system) / 1000)} |`);
}
