// The levels with their answers, and under them what more there is to say of the one on show.

import { button, counted, fill, h, iconButton, prose } from "../dom.ts";
import { LevelRow } from "../game/levels.ts";
import { badge } from "./answers.ts";
import type { Editor } from "./editor.ts";
import { say } from "./messages.ts";
import type { Session } from "./session.ts";

export function levelBar(session: Session, editor: Editor, onChosen: () => void) {
  const row = new LevelRow((level) => {
    session.choose(level);
    onChosen();
  });
  const words = h("span", { class: "words" });
  const stop = button("Stop", "stop", () => session.answers.stop());
  const persist = button("Search on", "play", () => session.answers.persist(session.level));
  const mend = button("Expect this", undefined, () => {
    const change = session.answers.of(session.level)?.mend;
    if (change && session.text === session.sound?.text) editor.change([change]);
  });

  function remark(level: number) {
    const standing = session.answers.standings[level];
    if (!standing) return;
    const { text, tone, title } = badge(standing);
    row.remark(level, text, tone, title);
  }

  function describe() {
    const { standings } = session.answers;
    const { answer, isBusy, states } = standings[session.level] ?? {};
    const isOld = session.sound && session.inspection && !session.inspection.outline;
    const text = isOld
      ? "The spec has errors, so this is its last version that had none."
      : answer
        ? [
            answer.fault?.message ??
              (answer.solution ? `Shortest solution: ${answer.summary}` : answer.summary),
            answer.held === false && "not as expected",
            answer.output && `output: ${answer.output}`,
            answer.states && `${counted(answer.states, "position")} searched`,
          ]
            .filter(Boolean)
            .join(" · ")
        : isBusy
          ? `Searching… ${states ? counted(states, "position") : ""}`
          : "";
    fill(words, [prose(text)]).title = text;
    stop.hidden = !standings.some((each) => each.isBusy && each.states !== undefined);
    persist.hidden = Boolean(isOld || isBusy || !answer?.timedOut);
    mend.hidden = Boolean(isOld || !answer?.mend);
  }

  async function addLevel() {
    const { text, level, sound } = session;
    const { value, failure } = await session.language.call("newLevel", text, { level });
    if (failure) say("level", "bad", `No level can be added while the spec has an error: ${failure}`);
    if (!value || text !== session.text) return;
    editor.append(value);
    session.choose(sound?.outline.levels.length ?? 0);
  }

  session.on("subject", () => {
    row.show(session.sound?.outline.levels.map(({ name }) => name) ?? [], session.level);
    session.answers.standings.forEach((_, level) => remark(level));
    describe();
  });
  session.on("inspect", describe);
  session.on("answer", (level) => {
    remark(level);
    describe();
  });
  return h(
    "div",
    { class: "level-bar" },
    h(
      "div",
      { class: "level-row" },
      row.element,
      iconButton("Add a level", "plus", () => void addLevel()),
    ),
    h("div", { class: "verdict" }, words, mend, persist, stop),
  );
}
