// The game, kept in step with the editor.

import { Game } from "../game/game.ts";
import type { Panel, Session } from "./session.ts";

export function playPanel(session: Session): Panel {
  const game = new Game();
  let last: { text: string; level: number } | undefined;
  session.on("open", () => (last = undefined));
  return {
    element: game.element,
    focus: () => game.focus(),
    update() {
      const { sound, level, lack } = session;
      if (!sound || lack) {
        last = undefined;
        return game.close(lack ?? "");
      }
      if (sound.text === last?.text && level === last.level) return;
      const next = sound.outline.levels[level + 1] && (() => session.choose(level + 1));
      game.start({ text: sound.text, level, next }, level === last?.level);
      last = { text: sound.text, level };
    },
  };
}
