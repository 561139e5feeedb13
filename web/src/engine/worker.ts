// Runs the engine off the page's thread. The first message brings its compiled module.

import { type Engine, instantiate } from "./instance.ts";
import type { Request } from "./protocol.ts";

let engine: Engine;

addEventListener("message", ({ data }: MessageEvent<WebAssembly.Module | [Request, Uint8Array?]>) => {
  if (Array.isArray(data)) postMessage(engine(data[0], data[1], (news) => postMessage({ news })));
  else engine = instantiate(data);
});
