// Steps through a shortest solution.

import { button, fill, h, note } from "../../dom.ts";
import type { Answer } from "../../engine/protocol.ts";
import type { Session } from "../session.ts";
import { Stepper } from "./stepper.ts";
import { Viewer } from "./viewer.ts";

/** The most moves that get a button. The slider reaches them all. */
const MAX_LABELS = 500;

export function solutionView(session: Session) {
  const [element, viewer] = [h("div"), new Viewer(session)];
  const labels = h("div", { class: "path", role: "group", "aria-label": "The solution's moves" });
  let shown: Answer | undefined;
  const stepper = new Stepper("Move", 520, (step, isNext) => {
    viewer.show(shown?.solution?.choices.slice(0, step) ?? [], isNext);
    [...labels.children].forEach((each, index) => (each.ariaCurrent = String(index + 1 === step)));
  });

  function show(answer: Answer | undefined) {
    shown = answer;
    stepper.pause();
    const solution = answer?.solution;
    if (!solution)
      return fill(element, [
        note("plain", answer ? `Nothing to step through: ${answer.summary}.` : "Searching…"),
      ]);
    const moves = solution.labels.slice(0, MAX_LABELS);
    fill(
      labels,
      moves.map((label, index) =>
        button(label || "·", undefined, () => stepper.go(index + 1), { tabindex: -1 }),
      ),
    );
    stepper.reset(0, solution.labels.length);
    return fill(element, [viewer.element, stepper.element, labels]);
  }
  return { element, show, pause: () => stepper.pause() };
}
