// Headless Chromium, and a plain static server on loopback that knows nothing of wasm.

import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, readFile } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { delimiter, extname, join } from "node:path";
import { after } from "node:test";
import type { TestContext } from "node:test";
import { chromium } from "playwright-core";
import type { BrowserContextOptions, Page } from "playwright-core";
import { WEB } from "../scripts/paths";

export const PHONE = { viewport: { width: 390, height: 720 }, isMobile: true, hasTouch: true };

const SUB_PATH = "/some/where/";
const TYPES: Record<string, string> = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
};

const onPath = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
  (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, name)),
);
const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
assert(executablePath, "install Chromium, or set CHROMIUM to its path");
const browser = await chromium.launch({
  executablePath,
  args: ["--disable-gpu", "--disable-quic"],
});
after(() => browser.close());

/** Serves a folder under a sub-path, and gives its address. */
export async function serve(folder: string): Promise<string> {
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url ?? "", "http://127.0.0.1");
    const file = join(
      folder,
      pathname.slice(SUB_PATH.length),
      pathname.endsWith("/") ? "index.html" : "",
    );
    readFile(file, (error, content) => {
      if (error || !pathname.startsWith(SUB_PATH)) response.writeHead(404).end();
      else
        response
          .writeHead(200, { "content-type": TYPES[extname(file)] ?? "application/octet-stream" })
          .end(content);
    });
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}${SUB_PATH}`;
}

/** Opens a page with empty storage. The test fails if the page throws, or breaks its own policy. */
export async function visit(
  test: TestContext,
  url: string,
  options?: BrowserContextOptions,
): Promise<Page> {
  const context = await browser.newContext({ viewport: { width: 1280, height: 760 }, ...options });
  const page = await context.newPage();
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on(
    "console",
    (message) => /Content.Security/.test(message.text()) && faults.push(message.text()),
  );
  page.on("dialog", (dialog) => void dialog.accept());
  test.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await page.goto(url);
  return page;
}

/** Waits until the element has this text. */
export async function shows(page: Page, selector: string, text: string | RegExp): Promise<void> {
  try {
    await page.locator(selector, { hasText: text }).first().waitFor();
  } catch {
    assert.fail(
      `${selector} lacks ${text}:\n${(await page.locator(selector).allTextContents()).join("\n").slice(-2000)}`,
    );
  }
}

/** Types a line once the program asks for one, and gives what it prints until it next asks or ends. */
export async function enter(page: Page, line: string): Promise<string> {
  const log = page.getByRole("log");
  await page.locator(".terminal.reading input").fill(line);
  await page.keyboard.press("Enter");
  await page.locator(".terminal.reading, .terminal:has(form[hidden])").waitFor();
  return log.evaluate((log) => {
    const spans = [...log.children];
    const answer = spans.slice(spans.findLastIndex((span) => span.className === "typed") + 1);
    return answer.map((span) => span.textContent).join("");
  });
}

export async function photograph(page: Page, name: string): Promise<void> {
  assert(
    await page.evaluate(() => document.documentElement.scrollWidth <= screen.width),
    "the page is too wide",
  );
  await page.screenshot({ path: join(WEB, "screenshots", `${name}.png`) });
}

/** A script that prints markup, and then whatever is typed. */
export const MARKUP = `<img src=x onerror="document.title='run'"><b>bold</b>&amp;`;
export const ECHO = `task main() { out ${JSON.stringify(MARKUP)}, end; fail(read_line()!); }`;

export async function assertOnlyText(page: Page): Promise<void> {
  assert((await enter(page, MARKUP)).includes(MARKUP));
  assert.equal((await page.getByRole("log").textContent())?.split(MARKUP).length, 4);
  assert.equal(await page.locator("main img[src=x], footer img, b").count(), 0);
}
