// Builds web/dist: the playground, and the runtime that `symbel publish` copies.
// `--pages` keeps the wasm modules that are there, for work on the pages alone.

import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { Instance } from "../src/runtime/instance";
import { examples } from "./examples";
import { builtModule, PLAYGROUND, ROOT, RUNTIME, TARGET, WEB } from "./paths";

const WASM = "wasm32-unknown-unknown";

function buildModule(output: string, ...features: string[]): void {
  // A folder of its own, since the toolchain with this target may not be the one for all else.
  const folder = join(TARGET, "wasm");
  const args = [
    "rustc",
    "-p",
    "symbel-web",
    "--crate-type",
    "cdylib",
    "--profile",
    "web",
    ...features,
  ];
  execFileSync("cargo", [...args, "--target", WASM, "--target-dir", folder], {
    cwd: ROOT,
    stdio: "inherit",
  });
  copyFileSync(join(folder, WASM, "web/symbel_web.wasm"), output);
}

function buildPage(name: string, outdir: string, define: Record<string, string> = {}): void {
  const src = join(WEB, "src");
  const entryPoints = { [name]: join(src, name, "main.ts"), worker: join(src, "worker/main.ts") };
  buildSync({ entryPoints, outdir, define, bundle: true, minify: true, target: "es2022" });
  copyFileSync(join(src, name, "index.html"), join(outdir, "index.html"));
  copyFileSync(join(src, "icon.svg"), join(outdir, "icon.svg"));
}

for (const folder of [PLAYGROUND, RUNTIME]) mkdirSync(folder, { recursive: true });
if (!process.argv.includes("--pages")) {
  buildModule(join(PLAYGROUND, "symbel.wasm"));
  buildModule(join(RUNTIME, "player.wasm"), "--no-default-features");
}
const vocabulary = new Instance(builtModule()).ask("vocabulary", null);
buildPage("playground", PLAYGROUND, { BUILT_IN: JSON.stringify({ examples, vocabulary }) });
buildPage("player", RUNTIME);

const version = /^version = "(.+)"/m.exec(readFileSync(join(ROOT, "Cargo.toml"), "utf8"))?.[1];
writeFileSync(join(RUNTIME, "version"), `${version}\n`);
console.log(
  `The playground is in ${PLAYGROUND}\nThe runtime for \`symbel publish\` is in ${RUNTIME}`,
);
