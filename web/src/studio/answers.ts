// Solves each level of the spec as it now is, in the background.

import { counted } from "../dom.ts";
import { Lane } from "../engine/lane.ts";
import type { Answer } from "../engine/protocol.ts";

/** Every level gets a short turn first, so that a hard one holds up no easy one. */
const TURN_SECONDS = [0.3, 20];
const MAX_TOOLTIP = 5000;

export interface Standing {
  /** While it is busy, this is the answer for an earlier version, if any. */
  answer?: Answer;
  isBusy: boolean;
  /** The positions visited so far, once the search has taken a while. */
  states?: number;
}

export class Answers {
  standings: Standing[] = [];
  #lane = new Lane();
  #text = "";
  #onChange: (level: number) => void;

  constructor(onChange: (level: number) => void) {
    this.#onChange = onChange;
  }

  /** A level's answer, unless it is still being sought. */
  of(level: number) {
    const standing = this.standings[level];
    return standing?.isBusy ? undefined : standing?.answer;
  }

  /** Begins anew, with the level that is on show. */
  solve(text: string, count: number, first: number) {
    const old = this.standings.length === count ? this.standings : [];
    this.#text = text;
    this.standings = Array.from({ length: count }, (_, level) => ({
      answer: old[level]?.answer,
      isBusy: true,
    }));
    this.#lane.stop();
    void this.#run(
      this.standings.map((_, nth) => (first + nth) % count),
      TURN_SECONDS,
    );
  }

  /** Searches one level for as long as it takes. */
  persist(level: number) {
    this.stop();
    this.#set(level, { isBusy: true, states: 0 });
    void this.#run([level], [null]);
  }

  stop() {
    this.#lane.stop();
    this.standings.forEach(({ isBusy, states }, level) => {
      const summary = states
        ? `undecided (stopped after ${counted(states, "position")})`
        : "undecided (stopped)";
      if (isBusy)
        this.#set(level, { isBusy: false, answer: { status: "undecided", summary, timedOut: true } });
    });
  }

  async #run(levels: number[], turns: (number | null)[]) {
    const standings = this.standings;
    for (const seconds of turns) {
      for (const level of levels.filter((each) => standings[each]?.isBusy)) {
        const { value, failure } = await this.#lane.call(
          "solve",
          this.#text,
          { level, seconds },
          {
            onNews: ({ progress }) => progress && this.#set(level, { isBusy: true, states: progress.states }),
          },
        );
        if (standings !== this.standings || !(value || failure)) return;
        if (value?.timedOut && seconds !== turns.at(-1))
          this.#set(level, { isBusy: true, states: value.states });
        else
          this.#set(level, {
            isBusy: false,
            answer: value ?? { status: "undecided", summary: failure ?? "" },
          });
      }
    }
  }

  #set(level: number, standing: Standing) {
    this.standings[level] = standing;
    this.#onChange(level);
  }
}

/** A standing in a few words, with the solution as a tooltip. A sign says what its colour does. */
export function badge({ answer, isBusy }: Standing) {
  if (!answer) return { text: "searching…", tone: "busy", title: "" };
  const words = answer.status === "undecided" ? "undecided" : answer.summary.replace(/ within .*/, "");
  const isWrong = answer.held === false || answer.status === "fault";
  const [sign, tone] = isWrong ? ["✗ ", "bad"] : answer.held ? ["✓ ", "good"] : ["", "plain"];
  const title = (answer.solution?.path ?? answer.summary).slice(0, MAX_TOOLTIP);
  return { text: sign + words, tone: isBusy ? `${tone} busy` : tone, title };
}
