// The native `symbel` command, which the wasm build must agree with.

import { execFile } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Result } from "../scripts/batch";
import { TARGET } from "../scripts/paths";

export const SYMBEL = process.env.SYMBEL ?? join(TARGET, "debug/symbel");

/** A folder that goes when the tests end. */
export const SCRATCH = mkdtempSync(join(tmpdir(), "symbel-web-"));
process.on("exit", () => rmSync(SCRATCH, { recursive: true }));

/** Writes a file under the scratch folder, and gives its path. */
export function write(name: string, content: string | Uint8Array): string {
  const path = join(SCRATCH, name);
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
  return path;
}

export function symbel(
  args: string[],
  { cwd = SCRATCH, input = "", env = {} } = {},
): Promise<Result> {
  return new Promise((resolve, reject) => {
    const options = { cwd, env: { ...process.env, NO_COLOR: "1", ...env }, maxBuffer: 2 ** 26 };
    const child = execFile(SYMBEL, args, options, (error, output, errors) => {
      const status = error ? error.code : 0;
      if (typeof status === "number") resolve({ status, output, errors });
      else reject(new Error(`cannot run ${SYMBEL}; is it built?`, { cause: error }));
    });
    // A program need not read its input.
    child.stdin?.on("error", () => {}).end(input);
  });
}
