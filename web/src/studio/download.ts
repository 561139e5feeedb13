// Makes a game into one page that needs nothing else.

import player from "virtual:player";
import base from "../base.css?inline";
import styles from "../game/game.css?inline";
import { pack } from "../link.ts";

const POLICY =
  "default-src 'none'; script-src data: 'wasm-unsafe-eval'; worker-src blob:; style-src 'unsafe-inline'";

/** The spec goes in packed, so no text of its author's is part of the markup. */
export async function gamePage(text: string, engine: Uint8Array<ArrayBuffer>) {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<title>A puzzle</title>
<style>${base}${styles}</style>
<main class="splash"><p>Loading…</p><noscript>This game needs JavaScript.</noscript></main>
<script type="text/plain" id="spec">${await pack(new TextEncoder().encode(text))}</script>
<script type="text/plain" id="engine">${await pack(engine)}</script>
<script src="data:text/javascript;charset=utf-8,${encodeURIComponent(player)}"></script>
</html>
`;
}
