// Messages at the top of the page, which stay until they are closed or no longer true.

import { type Tone, h, iconButton, note } from "../dom.ts";

export const messages = h("div", { class: "messages", role: "alert" });

const shown = new Map<string, { text: string; element: HTMLElement }>();

/** It takes the place of any earlier one on the same topic. */
export function say(topic: string, tone: Tone, text: string, action?: HTMLElement) {
  if (shown.get(topic)?.text === text) return;
  unsay(topic);
  const element = note(
    tone,
    text,
    action,
    iconButton("Close this message", "close", () => unsay(topic)),
  );
  shown.set(topic, { text, element });
  messages.append(element);
}

export function unsay(topic: string) {
  shown.get(topic)?.element.remove();
  shown.delete(topic);
}
