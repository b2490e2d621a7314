// The visitor's edits of the examples, in local storage. Only a file that differs is kept.

import type { Example } from "./built-in";

const key = (example: Example, path: string) => `symbel/playground/${example.id}/${path}`;

export function readDraft(example: Example): Record<string, string> {
  try {
    const files = Object.entries(example.files);
    return Object.fromEntries(
      files.map(([path, text]) => [path, localStorage.getItem(key(example, path)) ?? text]),
    );
  } catch {
    return example.files;
  }
}

/** Tells whether the browser took it. */
export function writeDraft(example: Example, path: string, text: string): boolean {
  try {
    if (text === example.files[path]) localStorage.removeItem(key(example, path));
    else localStorage.setItem(key(example, path), text);
    return true;
  } catch {
    return false;
  }
}
