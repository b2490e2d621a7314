// Where things are in the repository.

import { readdirSync, readFileSync } from "node:fs";
import { join, relative, resolve, sep } from "node:path";
import { fileURLToPath } from "node:url";

export const WEB = fileURLToPath(new URL("..", import.meta.url));
export const ROOT = resolve(WEB, "..");
export const TARGET = resolve(ROOT, process.env.CARGO_TARGET_DIR ?? "target");
export const PLAYGROUND = join(WEB, "dist/playground");
/** What `symbel publish` copies. */
export const RUNTIME = join(WEB, "dist/symbel-runtime");

/** The files under a folder, in name order, by their paths from `base` with `/` between the parts. */
export function filesUnder(folder: string, base = folder): Record<string, Buffer> {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  const paths = entries
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(
    paths.sort().map((path) => [relative(base, path).replaceAll(sep, "/"), readFileSync(path)]),
  );
}

/** The built module that has the compiler. */
export function builtModule(): WebAssembly.Module {
  return new WebAssembly.Module(readFileSync(join(PLAYGROUND, "symbel.wasm")));
}
