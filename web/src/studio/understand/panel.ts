// What there is to understand about the level on show: its solution, its positions, and how they are searched.

import { button, counted, fill, h, note } from "../../dom.ts";
import { Lane } from "../../engine/lane.ts";
import type { Answer } from "../../engine/protocol.ts";
import type { Panel, Session } from "../session.ts";
import { Layout, graphView } from "./graph.ts";
import { explorationView } from "./plot.ts";
import { raceView } from "./race.ts";
import { solutionView } from "./solution.ts";

/** How far the three searches look where no solution says how far to. */
const USUAL_BOUND = 10;

export function understandPanel(session: Session): Panel {
  const [explorer, mapper, solution] = [new Lane(), new Lane(), solutionView(session)];
  const [positions, graph, race] = [h("div"), h("div"), h("div")];
  const bound = h("input", { type: "number", min: 0, max: 1e15, required: true, onchange: () => void map() });
  const section = (name: string, ...parts: Node[]) =>
    h("section", { "aria-label": name }, h("h2", {}, name), ...parts);
  const sections = [
    section("Shortest solution", solution.element),
    section("Positions", positions),
    section("State graph", graph),
    section(
      "Three searches",
      h("label", { class: "inline" }, "Each looks for a solution that costs at most", bound),
      race,
    ),
  ];
  const element = h("div", { class: "sheet" });
  let shown: { text: string; level: number; answer?: Answer } | undefined;
  let pauseRace: (() => void) | undefined;

  /** Says that a lane is at work, with a way to stop it. It gives the words, to be kept up to date. */
  function working(place: HTMLElement, lane: Lane, again: () => Promise<void>) {
    const words = h("span", {}, "Searching…");
    const stop = () => {
      lane.stop();
      fill(place, [
        note(
          "plain",
          "Stopped.",
          button("Begin again", "play", () => void again()),
        ),
      ]);
    };
    fill(place, [h("div", { class: "note busy" }, words, button("Stop", "stop", stop))]);
    return words;
  }

  async function explore() {
    if (!shown) return;
    const words = working(positions, explorer, explore);
    const { value, failure } = await explorer.stop().call(
      "explore",
      shown.text,
      { level: shown.level },
      {
        onNews: ({ progress }) =>
          progress && fill(words, [`Searching… ${counted(progress.states, "position")}`]),
      },
    );
    if (value) fill(positions, explorationView(value));
    else if (failure) fill(positions, [note("plain", failure)]);
  }

  async function map() {
    if (!shown || !bound.reportValidity()) return;
    pauseRace?.();
    working(race, mapper, map);
    const { value: atlas, failure } = await mapper
      .stop()
      .call("atlas", shown.text, { level: shown.level, bound: bound.valueAsNumber });
    if (failure) for (const place of [graph, race]) fill(place, [note("plain", failure)]);
    if (!atlas) return;
    const layout = atlas.graph ? new Layout(atlas, atlas.graph) : undefined;
    const tooLarge = `A graph is drawn for a level of up to ${atlas.mostDrawn} positions, and this one has more.`;
    fill(graph, layout ? graphView(session, atlas, layout) : [note("plain", tooLarge)]);
    const { parts, pause } = raceView(session, atlas, layout);
    pauseRace = pause;
    fill(race, parts);
  }

  function hide() {
    shown = undefined;
    [explorer, mapper].forEach((lane) => lane.stop());
    solution.pause();
    pauseRace?.();
  }

  function showAnswer() {
    const answer = session.answers.of(session.level);
    if (!shown || !answer || answer === shown.answer) return;
    shown.answer = answer;
    solution.show(answer);
    bound.valueAsNumber = Math.min(answer.solution?.cost ?? USUAL_BOUND, Number(bound.max));
    void map();
  }

  function update() {
    const { sound, level, lack } = session;
    if (shown && sound?.text === shown.text && level === shown.level) return;
    hide();
    if (!sound || lack) return void fill(element, [note("plain", lack ?? "")]);
    if (!element.contains(positions)) fill(element, sections);
    shown = { text: sound.text, level };
    solution.show(undefined);
    for (const place of [graph, race]) fill(place, [note("plain", "Waiting for the level's answer…")]);
    showAnswer();
    void explore();
  }

  session.on("answer", showAnswer);
  return { element, update, hide };
}
