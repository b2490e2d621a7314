// Every conformance case gives the same bytes in wasm as natively: its output, and its errors too.

import assert from "node:assert/strict";
import { test } from "node:test";
import { runBatch } from "../scripts/batch";
import { builtModule } from "../scripts/paths";
import { compile } from "../src/runtime/instance";
import { cases, FOLDER } from "./cases";
import { symbel } from "./native";

const module = builtModule();

test("the cases are found", () => assert(cases.length > 190));

for (const { name, entry, batch, limits, output, status } of cases) {
  test(name, async () => {
    const run = ["run", "--engine", "interp", ...limits, entry];
    const errors =
      status === 0 ? "" : (await symbel(run, { cwd: FOLDER, input: batch.input })).errors;
    for (const optimise of [true, false]) {
      const { bytes, report } = compile(module, batch.files, { entry, optimise, listing: false });
      const result = bytes
        ? runBatch(module, bytes, batch)
        : { status: 2, output: "", errors: report };
      assert.deepEqual(result, { status, output, errors });
    }
  });
}
