// Serves the built playground, or the folder that is given, on loopback.

import { context } from "esbuild";
import { PLAYGROUND } from "./paths";

const server = await context({});
const { port } = await server.serve({ host: "127.0.0.1", servedir: process.argv[2] ?? PLAYGROUND });
console.log(`http://127.0.0.1:${port}/`);
