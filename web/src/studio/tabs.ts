// The tabs, of which one panel is on show. On a narrow screen the editor is one of them.

import { type Icon, button, h, rove } from "../dom.ts";
import type { Panel, Session } from "./session.ts";

type Tab = "write" | "play" | "draw" | "understand" | "generate" | "judge";

export class Tabs {
  readonly list = rove(h("nav", { class: "tabs", role: "tablist", "aria-label": "Tools" }));
  readonly stage = h("div", { class: "stage", role: "tabpanel" });
  #panels: Record<Exclude<Tab, "write">, Panel>;
  #current: Exclude<Tab, "write"> = "play";

  constructor(session: Session, panels: Record<Exclude<Tab, "write">, Panel>) {
    this.#panels = panels;
    for (const tab of ["write", ...Object.keys(panels)] as (Tab & Icon)[]) {
      const label = tab.charAt(0).toUpperCase() + tab.slice(1);
      this.list.append(button(label, tab, () => this.choose(tab), { role: "tab", id: `tab-${tab}` }));
    }
    this.stage.append(...Object.values(panels).map(({ element }) => element));
    session.on("subject", () => panels[this.#current].update());
    matchMedia("(width < 900px)").addEventListener("change", () => this.choose(this.#current));
  }

  choose(tab: Tab) {
    document.body.dataset.tab = tab;
    for (const each of this.list.querySelectorAll("button")) {
      each.ariaSelected = String(each.id === `tab-${tab}`);
      each.tabIndex = each.id === `tab-${tab}` ? 0 : -1;
    }
    if (tab === "write") return;
    if (tab !== this.#current) this.#panels[this.#current].hide?.();
    this.#current = tab;
    this.stage.setAttribute("aria-labelledby", `tab-${tab}`);
    for (const [name, { element }] of Object.entries(this.#panels)) element.hidden = name !== tab;
    this.#panels[tab].update();
    this.focus();
  }

  focus() {
    this.#panels[this.#current].focus?.();
  }
}
