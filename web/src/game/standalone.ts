// The script of a downloaded game. `studio/download.ts` has put the spec and the engine in its page.

import { messageOf, splash } from "../dom.ts";
import { loadEngine } from "../engine/lane.ts";
import { unpack } from "../link.ts";
import { showGame } from "./page.ts";

async function embedded(id: string) {
  return (await unpack(document.getElementById(id)?.textContent ?? "")) ?? new Uint8Array();
}

async function start() {
  await loadEngine(await embedded("engine"));
  await showGame(new TextDecoder().decode(await embedded("spec")));
}

start().catch((error) => splash("This game cannot be opened", messageOf(error)));
