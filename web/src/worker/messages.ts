// What a page and its workers say to each other. A worker either serves the editor or runs one program.

import type { Files } from "../runtime/instance";
import type { CompileOptions, Problem } from "../runtime/protocol";

/** A stretch of a transcript. */
export interface Chunk {
  kind: "output" | "error" | "typed" | "note";
  text: string;
}

export interface Program {
  bytecode: Uint8Array;
  /** What its `read_file` finds. */
  files: Files;
  /** Whose save slots it uses. */
  game: string;
  /** A save to go on from, in place of `main`. */
  save?: Uint8Array;
  /** Whether it sends a save whenever it waits for another line. */
  bookmarks?: boolean;
}

export type Question =
  { type: "compile"; files: Files; options: CompileOptions } | { type: "format"; text: string };

export type ToWorker =
  | (Question & { module: WebAssembly.Module })
  | { type: "run"; module: WebAssembly.Module; program: Program }
  | { type: "line"; line: string | null };

export type FromRun =
  | { type: "print"; chunks: Chunk[]; problems: Problem[]; dropped: boolean }
  | { type: "reading" }
  | { type: "bookmark"; save: Uint8Array }
  | { type: "ended"; status: number; seconds: number };
