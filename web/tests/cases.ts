// The conformance cases, in the format that tests/conformance/README.md gives.

import { join } from "node:path";
import { filesUnder, ROOT } from "../scripts/paths";

export const FOLDER = join(ROOT, "tests/conformance");

const all = filesUnder(FOLDER);

export const cases = Object.keys(all).flatMap((entry) => {
  const name = /^([^/]+\/[^/]+)(\.sy|\.dasm|\/main\.sy)$/.exec(entry)?.[1];
  if (name === undefined) return [];
  const header = String(all[entry]).split("\n")[0] ?? "";
  const number = (key: string) => {
    const digits = new RegExp(`\\s${key}: (\\d+)`).exec(header)?.[1];
    return digits === undefined ? undefined : Number(digits);
  };
  const files = Object.fromEntries(Object.entries(all).filter(([path]) => path.startsWith(name)));
  const batch = {
    files,
    input: String(all[`${name}.in`] ?? ""),
    fuel: number("fuel"),
    memory: number("memory") ?? 2 ** 30,
  };
  const limits = [
    "--max-memory",
    String(batch.memory),
    ...(batch.fuel === undefined ? [] : ["--fuel", String(batch.fuel)]),
  ];
  return [
    {
      name,
      entry,
      batch,
      limits,
      output: String(all[`${name}.out`] ?? ""),
      status: number("exit") ?? 0,
    },
  ];
});
