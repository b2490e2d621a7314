// CodeMirror in the page's colours.

import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { Decoration, EditorView, MatchDecorator, ViewPlugin } from "@codemirror/view";
import type { ViewUpdate } from "@codemirror/view";
import { tags } from "@lezer/highlight";

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.labelName], color: "var(--keyword)" },
  { tag: tags.typeName, color: "var(--type)" },
  { tag: tags.string, color: "var(--string)" },
  { tag: [tags.number, tags.atom], color: "var(--number)" },
  { tag: tags.function(tags.variableName), color: "var(--function)" },
  { tag: tags.meta, color: "var(--faint)" },
  { tag: tags.comment, color: "var(--faint)", fontStyle: "italic" },
]);

const surface = { background: "var(--panel)", color: "var(--ink)" };

const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "13.5px" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.55" },
  ".cm-content": { padding: "12px 0", caretColor: "var(--ink)" },
  ".cm-line": { paddingRight: "12px" },
  ".cm-gutters": { background: "var(--paper)", color: "var(--faint)", border: "0" },
  ".cm-lineNumbers .cm-gutterElement": { padding: "0 8px 0 12px", opacity: "0.7" },
  ".cm-activeLine": { background: "#8881" },
  ".cm-related": { background: "var(--mark)" },
  ".cm-panels": surface,
  ".cm-button": { ...surface, backgroundImage: "none" },
  ".cm-textfield": surface,
  ".cm-tooltip": { ...surface, border: "1px solid var(--rule)" },
  ".cm-problem": {
    margin: "2px 12px 4px 6px",
    padding: "3px 10px",
    borderLeft: "3px solid var(--error)",
    background: "color-mix(in srgb, var(--error) 10%, transparent)",
    color: "var(--error)",
    font: "13px/1.45 var(--sans)",
    whiteSpace: "pre-wrap",
  },
  ".cm-problem-range": {
    textDecoration: "underline wavy var(--error)",
    textDecorationSkipInk: "none",
  },
});

export const look = [theme, syntaxHighlighting(colours)];

const MOST_HANGING = 16;

const hanging = new MatchDecorator({
  regexp: /^ *\S/g,
  decorate(add, from, to) {
    const indent = Math.min(to - from + 1, MOST_HANGING);
    const style = `text-indent: -${indent}ch; padding-left: calc(${indent}ch + 6px)`;
    add(from, from, Decoration.line({ attributes: { style } }));
  },
});

/** Wraps a long line, and indents the rest of it a little further than its start. */
export const wrapping = [
  EditorView.lineWrapping,
  ViewPlugin.define(
    (view) => ({
      lines: hanging.createDeco(view),
      update({ docChanged, viewportChanged }: ViewUpdate) {
        if (docChanged || viewportChanged) this.lines = hanging.createDeco(view);
      },
    }),
    { decorations: ({ lines }) => lines },
  ),
];
