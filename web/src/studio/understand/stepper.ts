// Controls that go through some steps, by hand or by themselves.

import { fill, h, icon, iconButton } from "../../dom.ts";

export class Stepper {
  readonly element: HTMLElement;
  #slider: HTMLInputElement;
  #count = h("output");
  #toggle = iconButton("Play through", "play", () => (this.#timer ? this.pause() : this.#play()));
  #timer?: ReturnType<typeof setInterval>;
  #pace: number;
  #onStep: (step: number, isNext: boolean) => void;
  #step = 0;

  /** `pace` is the milliseconds that a step takes when they are played through. */
  constructor(label: string, pace: number, onStep: (step: number, isNext: boolean) => void) {
    [this.#pace, this.#onStep] = [pace, onStep];
    const oninput = () => this.go(this.#slider.valueAsNumber);
    this.#slider = h("input", { type: "range", min: 0, max: 0, value: 0, "aria-label": label, oninput });
    this.element = h(
      "div",
      { class: "steps" },
      iconButton("Step back", "back", () => this.go(this.#step - 1)),
      this.#toggle,
      iconButton("Step forward", "forward", () => this.go(this.#step + 1)),
      this.#slider,
      this.#count,
    );
  }

  reset(first: number, last: number) {
    Object.assign(this.#slider, { min: first, max: last });
    this.go((this.#step = first));
  }

  go(step: number) {
    this.pause();
    this.#show(step);
  }

  pause() {
    clearInterval(this.#timer);
    this.#timer = undefined;
    fill(this.#toggle, [icon("play")]).ariaPressed = "false";
  }

  #play() {
    const last = Number(this.#slider.max);
    if (this.#step === last) this.#show(Number(this.#slider.min));
    fill(this.#toggle, [icon("pause")]).ariaPressed = "true";
    this.#timer = setInterval(
      () => (this.#step < last ? this.#show(this.#step + 1) : this.pause()),
      this.#pace,
    );
  }

  #show(step: number) {
    const before = this.#step;
    this.#slider.valueAsNumber = step;
    this.#step = this.#slider.valueAsNumber;
    this.#count.value = `${this.#step} / ${this.#slider.max}`;
    this.#onStep(this.#step, this.#step === before + 1);
  }
}
