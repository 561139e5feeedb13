// The facts of a level's state space, and its positions by cost.

import { counted, h, prose } from "../../dom.ts";
import type { Exploration } from "../../engine/protocol.ts";

const MAX_TICKS = 10;

export function explorationView({ facts, bars }: Exploration) {
  const terms: HTMLElement[] = [];
  for (const [name, value] of facts) {
    if (name) terms.push(h("div", {}, h("dt", {}, name)));
    terms.at(-1)?.append(h("dd", {}, value));
  }
  const tallest = Math.max(...bars.map(({ states }) => states));
  const [peak, every] = [
    bars.findIndex(({ states }) => states === tallest),
    Math.ceil(bars.length / MAX_TICKS),
  ];
  const columns = bars.map(({ costs: [from, to], states, wins }, index) => {
    const words = `cost ${from === to ? from : `${from} to ${to}`}: ${counted(states, "position")}`;
    const figure =
      (index === peak || (bars.length <= 16 && tallest < 1000)) && h("b", {}, states.toLocaleString("en"));
    const bar = h("div", { class: wins ? "bar wins" : "bar" }, figure);
    bar.style.height = `${(100 * states) / tallest}%`;
    const tick = h("small", {}, wins ? `★${from}` : index % every === 0 && String(from));
    return h("li", { title: words, "aria-label": words }, bar, tick);
  });
  const caption = `positions by their least cost from the start.${bars.some(({ wins }) => wins) ? " ★ marks that of a shortest solution." : ""}`;
  return [
    h("dl", { class: "facts" }, ...terms),
    bars.length > 0 &&
      h(
        "figure",
        {},
        h("ol", { class: "plot", "aria-label": "Positions by cost" }, ...columns),
        h("figcaption", {}, prose(caption)),
      ),
  ];
}
