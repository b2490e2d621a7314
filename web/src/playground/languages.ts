// Highlighting for source and for assembly. The keywords come from the compiler's lexer.

import { StreamLanguage } from "@codemirror/language";
import type { StringStream } from "@codemirror/language";
import { vocabulary } from "./built-in";

const NAME = /^[\p{ID_Start}_]\p{ID_Continue}*/u;
const NUMBER = /^(0[xb][\da-f_]+|\d[\d_]*(\.\d[\d_]*)?(e[+-]?\d+)?)/i;
const CHARACTER = /^'(\\u\{\w*\}|\\?.)'/u;
const QUOTED = /^"(\\.|[^"\\])*"?/;
const TYPE = /^(void|int|float|bool|string|text|word|vec[234]|map|graph|flags|job|snapshot)$/;
const RESERVED = new Set(vocabulary.reserved);
const SOFT = new Set(vocabulary.soft);

/** What the tokeniser is inside of. Code has no entry at the top level. */
type Context =
  { in: "comment" | "hole" | "braces" } | { in: "string"; quotes: string; holes: boolean };

function stringToken(
  stream: StringStream,
  stack: Context[],
  quotes: string,
  holes: boolean,
): string {
  if (holes && !stream.match("{{", false) && stream.eat("{")) {
    stack.push({ in: "hole" });
    return "keyword";
  }
  while (!stream.eol()) {
    if (stream.match(quotes)) {
      stack.pop();
      break;
    }
    if (stream.match(/^(\\u\{\w*\}|\\.|\{\{)/)) continue;
    if (holes && stream.peek() === "{") break;
    stream.next();
  }
  return "string";
}

function nameToken(stream: StringStream): string {
  const name = stream.current();
  const isCalled = stream.peek() === "(";
  if (stream.string[stream.start - 1] !== "." || stream.string[stream.start - 2] === ".") {
    if (/^(true|false|none)$/.test(name)) return "atom";
    if (TYPE.test(name) && !stream.match(/^\s*[=.:]/, false)) return "typeName";
    if (RESERVED.has(name)) return "keyword";
    // A soft keyword is one before a name, or before the end of a statement or an item.
    if (SOFT.has(name) && stream.match(/^(\s+[\p{L}_"]|[;,])/u, false)) return "keyword";
  }
  if (/^\p{Lu}/u.test(name)) return "typeName";
  return isCalled ? "variableName.function" : "variableName";
}

function sourceToken(stream: StringStream, stack: Context[]): string | null {
  if (stream.sol()) {
    // A string of one line that was never closed ends with its line.
    const open = stack.findIndex((context) => context.in === "string" && context.quotes === '"');
    if (open >= 0) stack.length = open;
  }
  const top = stack.at(-1);
  if (top?.in === "string") return stringToken(stream, stack, top.quotes, top.holes);
  if (top?.in === "comment") {
    if (stream.match(/^.*?\*\//)) stack.pop();
    else stream.skipToEnd();
    return "comment";
  }
  if (stream.eatSpace()) return null;
  if (stream.match(/^(\/\/|#!).*/)) return "comment";
  if (stream.match("/*")) {
    stack.push({ in: "comment" });
    return "comment";
  }
  if (stream.match(/^\$?("""|")/)) {
    const opening = stream.current();
    stack.push({ in: "string", quotes: opening.replace("$", ""), holes: opening.startsWith("$") });
    return "string";
  }
  if (stream.eat("#")) return stream.match(NAME) || stream.match(QUOTED) ? "atom" : null;
  if (stream.match(NUMBER) || stream.match(CHARACTER)) return "number";
  if (stream.match(NAME)) return nameToken(stream);
  const sign = stream.next();
  if (sign === "{") stack.push({ in: "braces" });
  return sign === "}" && stack.pop()?.in === "hole" ? "keyword" : null;
}

export const source = StreamLanguage.define<Context[]>({
  name: "symbel",
  startState: () => [],
  copyState: (stack) => [...stack],
  token: sourceToken,
  indent(stack, rest, { unit }) {
    if (stack.some((context) => context.in !== "braces")) return null;
    return unit * Math.max(0, stack.length - Number(rest.startsWith("}")));
  },
  languageData: { commentTokens: { line: "//" }, indentOnInput: /^\s*\}$/ },
});

export const assembly = StreamLanguage.define({
  name: "symbel-assembly",
  token(stream) {
    if (stream.eatSpace()) return null;
    if (stream.match(/^;.*/)) return "comment";
    if (stream.match(/^@\d+/)) return "meta";
    if (stream.match(QUOTED)) return "string";
    if (stream.match(NUMBER)) return "number";
    if (stream.match(/^(#\w+|func\b|var\b)/)) return "keyword";
    if (stream.match(/^r\d+\b/i)) return "variableName";
    if (stream.match(/^(b\d+\b|\w+(?=:))/)) return "labelName";
    if (!stream.match(NAME)) {
      stream.next();
      return null;
    }
    const isMnemonic = /(^|=)\s*$/.test(stream.string.slice(0, stream.start));
    return isMnemonic ? "variableName.function" : "typeName";
  },
  languageData: { commentTokens: { line: ";" } },
});
