// What the keys and the buttons of a game do.

import { h, iconButton } from "../dom.ts";
import type { Action, Pair, View } from "../engine/protocol.ts";

export type Command = Action | "restart";

const ARROWS: Record<string, Pair> = {
  ArrowLeft: [0, -1],
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowRight: [0, 1],
};
const SLANTS: Record<string, Pair> = { w: [-1, -1], e: [-1, 1], s: [1, -1], d: [1, 1] };
const KEYS: Record<string, Command> = {
  Enter: "enter",
  " ": "enter",
  Escape: "cancel",
  Backspace: "undo",
  u: "undo",
  z: "undo",
  r: "restart",
  h: "hint",
  m: "allMoves",
  n: { cycle: true },
  p: { cycle: false },
};

export function arrowFor(key: string): Pair | undefined {
  return ARROWS[key];
}

export function commandFor(key: string, view: View | undefined): Command | undefined {
  if (view?.keys.some(([own]) => own === key)) return { own: key };
  const arrow = ARROWS[key] ?? (view?.hexagons ? SLANTS[key] : undefined);
  if (arrow) return { arrow };
  return /^[1-9]$/.test(key) ? { entry: Number(key) - 1 } : KEYS[key];
}

export function pad(hasHexagons: boolean, act: (action: Action) => void) {
  const { ArrowLeft, ArrowRight } = ARROWS;
  const directions = hasHexagons ? [ArrowLeft, ...Object.values(SLANTS), ArrowRight] : Object.values(ARROWS);
  return directions
    .filter((arrow) => arrow !== undefined)
    .map(([down, right]) => {
      const name = [["up", "", "down"][down + 1], ["left", "", "right"][right + 1]].join(" ").trim();
      const key = iconButton(`Move ${name}`, "arrow", () => act({ arrow: [down, right] }));
      key.style.setProperty("--turn", `${Math.atan2(right, -down)}rad`);
      return key;
    });
}

export function keyHelp({ steers, picks, hexagons, keys }: View) {
  const help = [
    ["← ↑ ↓ →", steers ? "move" : picks ? "point" : "choose"],
    ...(hexagons ? [["w e s d", "slanted"]] : []),
    ...(picks || !steers ? [["Enter", steers ? "pick up" : "play"]] : []),
    ...(picks ? [["n p", steers ? "next piece" : "next"]] : []),
    ...keys.map(([key, move]) => [key === " " ? "Space" : key, move]),
    ...[
      ["u", "undo"],
      ["r", "restart"],
      ["h", "hint"],
      ["m", "all moves"],
    ].filter(([usual]) => !keys.some(([own]) => own === usual)),
  ];
  return help.map(([key, does]) => h("span", {}, h("kbd", {}, key), ` ${does}`));
}
