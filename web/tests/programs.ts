// Programs that run both under Node and in the browser.

export const nested = (open: string, inner: string, close: string, depth: number) =>
  open.repeat(depth) + inner + close.repeat(depth);

/** Each nests about as deeply as the language allows. */
export const DEEP = [
  `out ${nested("(1 + ", "1", ")", 250)};`,
  `out ${nested("id(", "1", ")", 250)};`,
  `float${"[]".repeat(250)} a = ${nested("[", "1", "]", 250)}; out a;`,
  `var a = ${nested("fn() => ", "n", "", 250)};`,
  nested("if (n != none) {", "out n + 1;", "}", 250),
  nested("for (; n != 2; n = 2) {", "out 1;", "}", 250),
].map((body) => `T id<T>(T x) { return x; } f(int? n) { ${body} } main() { f(1); }`);
