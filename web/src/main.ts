// Opens the studio or, for a link to a game, just that game.

import { decompress } from "brotli/decompress";
import engineUrl from "virtual:engine";
import { messageOf, splash } from "./dom.ts";
import { loadEngine } from "./engine/lane.ts";
import { showGame } from "./game/page.ts";
import { isGameLink, makeLink, readLink } from "./link.ts";

async function fetchEngine() {
  const response = await fetch(engineUrl);
  if (!response.ok) throw new Error(`its engine could not be fetched (status ${response.status})`);
  return new Uint8Array(decompress(new Uint8Array(await response.arrayBuffer())));
}

async function openGame(hash: string) {
  addEventListener("hashchange", () => location.reload());
  try {
    const text = (await readLink(hash)) ?? "";
    await showGame(text, await makeLink("edit", text));
  } catch (error) {
    splash("This game cannot be opened", messageOf(error), location.pathname);
  }
}

try {
  const hash = location.hash;
  const studio = isGameLink(hash) ? undefined : import("./studio/studio.ts");
  const engine = await fetchEngine();
  await loadEngine(engine);
  if (studio) void studio.then(({ showStudio }) => showStudio(engine)).catch(cannotStart);
  else void openGame(hash);
} catch (error) {
  cannotStart(error);
}

function cannotStart(error: unknown) {
  splash(
    "The studio cannot start",
    `It needs a recent browser, with WebAssembly. The reason given: ${messageOf(error)}`,
  );
}
