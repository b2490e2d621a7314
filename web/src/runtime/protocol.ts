// What crosses to and from the wasm module. It mirrors crates/symbel-web/src/protocol.rs.

/** A line and a column in characters, both from 1, or zeros for no place. */
export interface Place {
  line: number;
  column: number;
}

/** An error of the compiler or of a running script. */
export interface Problem {
  message: string;
  file: string;
  from: Place;
  to: Place;
}

export interface Failure {
  problem: Problem;
  /** As the command line prints it. */
  report: string;
}

export interface CompileOptions {
  entry: string;
  optimise: boolean;
  listing: boolean;
}

export interface Compiled {
  problems: Problem[];
  report: string;
  listing: string | null;
  /** The bytecode, unless there are errors. */
  bytes?: Uint8Array;
}

export interface RunOptions {
  args?: string[];
  seed?: number;
  fuel?: number;
  memory?: number;
  /** Whether each line is sent as soon as it ends. */
  lines?: boolean;
}

export type Progress =
  | { state: "running" }
  | { state: "reading"; alone: boolean }
  | { state: "saving"; slot: string; bytes: Uint8Array }
  | { state: "loading"; slot: string }
  | { state: "ended"; status: number };

export interface Vocabulary {
  reserved: string[];
  soft: string[];
}

/** For each request, its arguments and its reply. */
export interface Requests {
  file: [{ path: string }, unknown];
  compile: [CompileOptions, Compiled];
  format: [{ text: string }, { text: string | null }];
  vocabulary: [null, Vocabulary];
  load: [RunOptions, unknown];
  start: [null, Progress];
  tick: [{ most: number }, Progress];
  input: [{ line: string | null }, unknown];
  save: [null, { bytes: Uint8Array }];
  restore: [null, Progress];
  answer: [{ ok: boolean }, Progress];
}

export const Channel = { output: 0, error: 1, bytes: 2, reply: 3, panic: 4 } as const;
