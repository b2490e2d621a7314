// What both pages need of the browser. Every address is relative, so they work under any path.

/** The element with this id, which the page's HTML has. */
export function element<T extends HTMLElement = HTMLElement>(id: string): T {
  return document.getElementById(id) as T;
}

export async function download(name: string): Promise<Uint8Array<ArrayBuffer>> {
  if (location.protocol === "file:") {
    throw new Error("this page needs a web server; try `python3 -m http.server` in its folder");
  }
  // Checking with the server keeps a new story from meeting an old runtime.
  const response = await fetch(name, { cache: "no-cache" });
  if (!response.ok) throw new Error(`cannot fetch ${name}: the server answers ${response.status}`);
  return new Uint8Array(await response.arrayBuffer());
}

/** Not streamed, since that needs a server that knows the media type of wasm. */
export async function downloadModule(name: string): Promise<WebAssembly.Module> {
  return WebAssembly.compile(await download(name));
}

export function startWorker(): Worker {
  return new Worker("worker.js");
}

export const WORKER_FAILED = "the page's worker (worker.js) did not load, or has crashed";
