// New levels, which arrive as pictures. A click adds one to the spec.

import { type Tone, button, coalesced, fill, h, icon, image, note } from "../dom.ts";
import { Lane } from "../engine/lane.ts";
import type { Generated, Order } from "../engine/protocol.ts";
import type { Editor } from "./editor.ts";
import { type Choices, OrderForm } from "./order.ts";
import type { Panel, Session } from "./session.ts";

export function generatePanel(session: Session, editor: Editor, others: () => Choices["others"]): Panel {
  const lane = new Lane();
  const [status, results] = [
    h("div", { class: "progress", role: "status" }),
    h("div", { class: "cards", "aria-label": "Generated levels", role: "group" }),
  ];
  const stop = button("Stop", "stop", () => finish("plain", "Stopped."), { hidden: true });
  const footer = h(
    "div",
    { class: "actions" },
    h("button", { class: "primary" }, icon("generate"), "Generate"),
    stop,
    status,
  );
  const form = new OrderForm(footer, (order) => void generate(order));
  let cards = new Map<string, HTMLButtonElement>();

  function finish(tone: Tone, text: string) {
    lane.stop();
    stop.hidden = true;
    // The engine names the fields as the command line does.
    fill(status, [text && note(tone, text.replaceAll(/(?<=[\s`])--(?=[a-z])/g, ""))]);
  }

  function card({ svg, answer, difficulty, params, text }: Generated) {
    const facts = [difficulty, ...Object.entries(params).map((pair) => pair.join(" = "))].filter(Boolean);
    return h(
      "button",
      { type: "button", class: "card", onclick: () => session.text.includes(text) || editor.append(text) },
      h("span", { class: "cover" }, svg && image(svg)),
      h("b", {}, answer),
      facts.length > 0 && h("small", {}, facts.join(", ")),
      h("small", { class: "add" }),
    );
  }

  function markAdded() {
    for (const [text, element] of cards) {
      const isAdded = session.text.includes(text);
      element.ariaDisabled = String(isAdded);
      if (element.lastElementChild)
        element.lastElementChild.textContent = isAdded ? "✓ Added" : "+ Add to the spec";
    }
  }

  function show(levels: Generated[]) {
    const [wasEmpty, focused] = [cards.size === 0, document.activeElement];
    cards = new Map(levels.map((level) => [level.text, cards.get(level.text) ?? card(level)]));
    fill(results, [...cards.values()]);
    markAdded();
    if (focused instanceof HTMLElement && results.contains(focused)) focused.focus();
    if (wasEmpty && cards.size > 0) footer.scrollIntoView({ block: "start" });
  }

  async function generate(order: Order) {
    show([]);
    stop.hidden = false;
    fill(status, ["Searching…"]);
    const { value, failure } = await lane.stop().call("generate", session.text, order, {
      onNews: (news) => (news.levels ? show(news.levels) : fill(status, [news.status])),
    });
    if (failure) finish("bad", failure);
    else if (value) finish(cards.size === order.count ? "good" : "plain", value);
  }

  session.on("inspect", markAdded);
  session.on("open", () => {
    finish("plain", "");
    show([]);
  });
  const update = coalesced(async () => {
    const { sound, painter } = session;
    const { value: parts = [] } = sound ? await painter.call("parts", sound.text, {}) : {};
    form.offer({ levels: sound?.outline.levels.map(({ name }) => name) ?? [], parts, others: others() });
  });
  return { element: h("div", { class: "sheet" }, form.element, results), update };
}
