// What the build script gathers from the repository and from the compiler.

import type { Vocabulary } from "../runtime/protocol";

export interface Example {
  /** Its name in addresses and in storage. */
  id: string;
  title: string;
  isStory: boolean;
  entry: string;
  /** The entry comes first. */
  files: Record<string, string>;
}

declare const BUILT_IN: { examples: [Example, ...Example[]]; vocabulary: Vocabulary };

export const { examples, vocabulary } = BUILT_IN;
