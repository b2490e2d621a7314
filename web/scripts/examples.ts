// Gathers the playground's programs: web/examples, and each folder of examples/ that is a story.

import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Example } from "../src/playground/built-in";
import { filesUnder, ROOT, WEB } from "./paths";

/** A sample is `NN-id.sy` or `NN-id.dasm`, and its first line is a comment that gives its title. */
function samples(): Example[] {
  return Object.entries(filesUnder(join(WEB, "examples"))).map(([name, content]) => {
    const [, id = "", extension] = /^\d+-(.+)\.(\w+)$/.exec(name) ?? [];
    const [heading = "", ...lines] = content.toString().split(/\r?\n/);
    const entry = `main.${extension}`;
    return {
      id,
      title: heading.replace(/^[/;]+ /, ""),
      isStory: false,
      entry,
      files: { [entry]: lines.join("\n") },
    };
  });
}

function stories(): Example[] {
  const folders = readdirSync(join(ROOT, "examples")).sort();
  return folders.flatMap((id) => {
    const [folder, entry] = [join(ROOT, "examples", id), "main.sy"];
    if (!existsSync(join(folder, entry))) return [];
    const sources = Object.entries(filesUnder(folder)).filter(([path]) => path.endsWith(".sy"));
    const files = {
      [entry]: "",
      ...Object.fromEntries(sources.map(([path, bytes]) => [path, bytes.toString()])),
    };
    if (!/^import story;/m.test(files[entry] ?? "")) return [];
    const title = /\bplay\("([^"]+)"/.exec(files[entry] ?? "")?.[1] ?? id;
    return [{ id, title, isStory: true, entry, files }];
  });
}

export const examples = [...samples(), ...stories()];
