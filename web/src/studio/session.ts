// What all the parts of the studio share: the text, its last sound version, and the level on show.

import { coalesced } from "../dom.ts";
import { Lane } from "../engine/lane.ts";
import type { Inspection, Outline } from "../engine/protocol.ts";
import { Answers } from "./answers.ts";

/** A version of the spec that has no error. */
export interface Sound {
  text: string;
  outline: Outline;
}

/** One of the tabs beside the editor. */
export interface Panel {
  element: HTMLElement;
  /** It is on show, and the sound version or the level may have changed. */
  update(): void;
  /** It is no longer on show. */
  hide?(): void;
  focus?(): void;
}

/**
 * `open`: another spec has been opened. `inspect`: the text has been checked. `subject`: there is
 * another sound version, or another level is on show. `answer`: a level's standing has changed.
 */
type Happening = "open" | "inspect" | "subject" | "answer";

export class Session {
  text = "";
  /** Of the text as it is now, once it has been checked. */
  inspection?: Inspection;
  sound?: Sound;
  level = 0;
  readonly answers = new Answers((level) => this.#emit("answer", level));
  /** For quick questions about the text, and for pictures. */
  readonly language = new Lane();
  readonly painter = new Lane();
  #listeners: [Happening, (level: number) => void][] = [];

  on(happening: Happening, listener: (level: number) => void) {
    this.#listeners.push([happening, listener]);
  }

  get title() {
    return this.sound?.outline.title ?? "Untitled";
  }

  /** Why no level can be shown, if none can. */
  get lack() {
    if (this.sound) return this.sound.outline.levels.length === 0 ? "this spec has no level yet" : undefined;
    return this.inspection ? "the spec has errors, which the editor shows" : "checking the spec…";
  }

  open(text: string) {
    [this.sound, this.level] = [undefined, 0];
    this.answers.solve(text, 0, 0);
    this.edit(text);
    this.#emit("open");
    this.#emit("subject");
  }

  edit(text: string) {
    [this.text, this.inspection] = [text, undefined];
    this.#inspect();
  }

  /** A level that the text has only just gained is shown once that has been checked. */
  choose(level: number) {
    if (level === this.level) return;
    this.level = level;
    if (this.sound?.outline.levels[level]) this.#emit("subject");
  }

  #inspect = coalesced(async () => {
    const text = this.text;
    const { value, failure = "" } = await this.language.call("inspect", text, {});
    if (text !== this.text) return;
    const problem = { from: 0, to: 0, severity: "error" as const, message: failure, help: null, fixes: [] };
    const { outline } = (this.inspection = value ?? { outline: null, problems: [problem], highlights: [] });
    const isNew = outline && text !== this.sound?.text;
    if (isNew) {
      this.sound = { text, outline };
      this.level = Math.max(0, Math.min(this.level, outline.levels.length - 1));
      this.answers.solve(text, outline.levels.length, this.level);
    }
    this.#emit("inspect");
    if (isNew || !this.sound) this.#emit("subject");
  });

  #emit(happening: Happening, level = this.level) {
    for (const [wanted, listener] of this.#listeners) if (wanted === happening) listener(level);
  }
}
