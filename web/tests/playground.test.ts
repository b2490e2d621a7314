import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { examples } from "../scripts/examples";
import { PLAYGROUND } from "../scripts/paths";
import { assertOnlyText, ECHO, enter, PHONE, photograph, serve, shows, visit } from "./browser";
import { symbel, write } from "./native";
import { DEEP, nested } from "./programs";

const url = await serve(PLAYGROUND);

async function type(page: Page, text: string): Promise<void> {
  await page.locator("#source .cm-content").click();
  await page.keyboard.press("ControlOrMeta+a");
  await page.locator("#source .cm-content").evaluate((editor, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    editor.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, text);
}

async function run(page: Page, text: string): Promise<void> {
  await type(page, text);
  await page.click("#run");
}

test("each example prints what it prints natively", async (context) => {
  const page = await visit(context, url);
  const plain = examples.filter(
    ({ id, isStory }) => !isStory && !["input", "errors", "endless"].includes(id),
  );
  for (const { id, entry, files } of plain) {
    await page.selectOption("#examples", id);
    await shows(page, "#output", "Press Run");
    await page.click("#run");
    await shows(page, "#status", "Finished");
    const { output } = await symbel(["run", write(entry, files[entry] ?? "")]);
    assert.equal(await page.getByRole("log").textContent(), output);
    if (id === "sets") await photograph(page, "playground");
  }
});

test("errors are shown in place, while typing and while running", async (context) => {
  const page = await visit(context, `${url}#errors`);
  await shows(page, "#verdict", "2 errors");
  await page.click("#run");
  await shows(page, "#output .error", "main.sy:10:14");
  await photograph(page, "errors");

  await type(page, 'main() { out "😀é", missing; }');
  await shows(page, ".cm-problem", "unknown name");
  assert.deepEqual(await page.locator(".cm-problem-range").allTextContents(), ["missing"]);

  await run(page, "main() {\n    out [1][args().len + 3];\n}");
  await shows(page, ".cm-problem", "index 3 is out of bounds");
  await shows(page, "#verdict", "main.sy:2");
  await shows(page, "#status", "status 1");
});

test("the bytecode follows the cursor and the optimiser's switch", async (context) => {
  const page = await visit(context, `${url}#mandelbrot`, { colorScheme: "dark" });
  await page.getByRole("button", { name: "Bytecode" }).click();
  await page.locator("#source .cm-line", { hasText: "var next_x" }).click();
  await shows(page, "#bytecode .cm-related", "main.sy:9");
  await photograph(page, "bytecode");

  await type(page, "int twice(int n) { return n * 2; }\nmain() { out twice(21); }");
  await shows(page, "#bytecode", /\b42\b/);
  await page.uncheck("#optimise");
  await shows(page, "#bytecode", "call<twice>");
});

test("Stop ends an endless loop, and the next run works", async (context) => {
  const page = await visit(context, url);
  await run(page, 'main() { out "before", end; while (true) {} }');
  await shows(page, "#output", "before");
  await page.click("#stop");
  await shows(page, "#status", "Stopped");
  await type(page, "main() { out 6 * 7; }");
  await page.keyboard.press("ControlOrMeta+Enter");
  await shows(page, "#output", "42");
  await shows(page, "#status", "Finished");
});

test("a flood of output or of errors is bounded", async (context) => {
  const page = await visit(context, url);
  for (const text of [
    'main() { for (var i = 0;; i++) out "line ", i, end; }',
    'task bad() { out 1, end; fail("no"); } task main() { while (true) { spawn bad(); yield; } }',
  ]) {
    await run(page, text);
    await shows(page, "#output", "Earlier output is not kept");
    await page.click("#stop");
    await shows(page, "#status", "Stopped");
    assert((await page.locator("#output").innerText()).length < 210_000);
  }
  await run(page, 'main() { out "x ".repeat(10000000), "last"; }');
  await shows(page, "#status", "Finished");
  await shows(page, "#output", /last$/);
});

test("output, input and errors stay text", async (context) => {
  const page = await visit(context, url);
  await run(page, ECHO);
  await assertOnlyText(page);
});

test("a worker's stack holds the deepest nesting, and deeper is an error", async (context) => {
  const page = await visit(context, url);
  for (const text of DEEP) {
    await run(page, text);
    await shows(page, "#status", /Finished|Not run/);
    await shows(page, "#verdict", "No errors");
  }
  await run(page, `main() { out ${nested("(", "1", ")", 5000)}; }`);
  await shows(page, "#output .error", "256");
});

test("other jobs go on while one waits for a line", async (context) => {
  const page = await visit(context, url);
  await run(
    page,
    'task bell() { wait(0.2); out "ding", end; } task main() { spawn bell(); out read_line(), end; }',
  );
  await shows(page, "#output", "ding");
  await page.locator(".terminal.reading input").press("Control+d");
  await shows(page, "#output", "none");
});

test("edits outlive a reload, and can be formatted and reset", async (context) => {
  const page = await visit(context, url);
  await type(page, "main(){out 1+2;}");
  await page.click("#format");
  await shows(page, "#source", "out 1 + 2;");
  await page.reload();
  await shows(page, "#source", "out 1 + 2;");
  await page.click("#reset");
  await shows(page, "#source", "set Spell");
});

test("a save outlives a reload", async (context) => {
  const page = await visit(context, `${url}#input`);
  await page.click("#run");
  assert.match(await enter(page, "load"), /no save/);
  assert.match(await enter(page, "0"), /Try 1/);
  assert.match(await enter(page, "save"), /Saved/);
  await page.reload();
  await page.click("#run");
  await enter(page, "load");
  assert.match(await enter(page, "0"), /Try 2/);
});

test("each story starts by itself, and answers", async (context) => {
  const stories = examples.filter(({ isStory }) => isStory);
  assert(stories.length >= 2);
  for (const { id } of stories) {
    const page = await visit(context, `${url}#${id}`);
    assert.match(await enter(page, "inventory"), /carrying|empty|nothing/i);
    await photograph(page, `story-${id}`);
  }
});

test("a phone shows one pane at a time", async (context) => {
  const page = await visit(context, `${url}#mandelbrot`, PHONE);
  await shows(page, "#verdict", "No errors");
  assert(await page.locator("#output").isHidden());
  await photograph(page, "phone-source");
  await page.tap("#run");
  await shows(page, "#status", "Finished");
  assert(await page.locator("#source").isHidden());
  await photograph(page, "phone-output");
});
