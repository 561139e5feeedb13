// Three algorithms side by side on one level, visit by visit.

import { counted, fill, h, prose, svg } from "../../dom.ts";
import type { Atlas, Tour } from "../../engine/protocol.ts";
import type { Session } from "../session.ts";
import { type Layout, choicesTo } from "./graph.ts";
import { Stepper } from "./stepper.ts";
import { Viewer } from "./viewer.ts";

const ALGORITHMS = [
  ["BFS", "visits each position once, the nearest first."],
  ["Backtracking", "tries every path that repeats no position."],
  ["DFS", "tries every path."],
];

/** The graph, in which a position is the larger the more often it has been visited. */
function heatMap(layout: Layout) {
  const dots = layout.graph.map((_, node) =>
    svg("circle", { transform: `translate(${layout.at(node).join(" ")})` }),
  );
  const ring = svg("circle", { class: "ring", r: 14 });
  const viewBox = `0 0 ${layout.width} ${layout.height}`;
  const element = svg(
    "svg",
    { class: "heat", viewBox, "aria-hidden": "true" },
    layout.edges()[0],
    ...dots,
    ring,
  );
  function show(visits: number[]) {
    const counts = dots.map(() => 0);
    for (const node of visits) counts[node] = (counts[node] ?? 0) + 1;
    dots.forEach((dot, node) => {
      const count = counts[node] ?? 0;
      dot.setAttribute("r", String(count ? Math.min(14, 5 + 1.2 * Math.log2(count)) : 3));
      dot.classList.toggle("visited", count > 0);
    });
    ring.setAttribute("transform", `translate(${layout.at(visits.at(-1) ?? 0).join(" ")})`);
  }
  return { element, show };
}

function runner(session: Session, atlas: Atlas, tour: Tour, [name, does]: string[], layout?: Layout) {
  const [viewer, map, now] = [new Viewer(session), layout && heatMap(layout), h("p", { class: "now" })];
  const element = h(
    "article",
    { "aria-label": name },
    h("h3", {}, name),
    h("p", { class: "does" }, prose(does ?? "")),
    h(
      "p",
      { class: "total" },
      h("b", {}, tour.count.toLocaleString("en")),
      tour.count === 1 ? " visit" : " visits",
    ),
    h("p", {}, `to ${counted(tour.distinct, "position")}; ${tour.finding}`),
    viewer.element,
    map?.element,
    now,
  );
  let shown: number | undefined;
  function show(step: number) {
    const visits = tour.visits.slice(0, step);
    const node = visits.at(-1) ?? 0;
    if (node !== shown) viewer.show(choicesTo(atlas, (shown = node)));
    map?.show(visits);
    const times = visits.filter((each) => each === node).length;
    const novelty = times === 1 ? "a new position" : `here ${times} times now`;
    fill(now, [step > tour.count ? "Done" : `Visit ${visits.length}: ${novelty}`]);
  }
  return { element, show };
}

export function raceView(session: Session, atlas: Atlas, layout?: Layout) {
  const runners = atlas.tours.map((tour, nth) => runner(session, atlas, tour, ALGORITHMS[nth] ?? [], layout));
  const stepper = new Stepper("Visit", 180, (step) => runners.forEach(({ show }) => show(step)));
  stepper.reset(1, Math.max(1, ...atlas.tours.map(({ visits }) => visits.length)));
  const row = h("div", { class: "race" }, ...runners.map(({ element }) => element));
  return { parts: [stepper.element, row], pause: () => stepper.pause() };
}
