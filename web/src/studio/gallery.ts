// Everything that can be opened, as pictures: the user's specs, the built-in puzzles and the manual's examples.

import examples from "virtual:manual";
import starter from "../../../src/cli/new.puzzle?raw";
import { fill, h, iconButton, image, prose } from "../dom.ts";
import { Lane } from "../engine/lane.ts";
import type { BuiltIn } from "../engine/protocol.ts";
import { showDialog } from "./dialog.ts";
import type { Kept, Shelf } from "./shelf.ts";

const GROUPS = { puzzle: "Puzzles", game: "Published games", contest: "Contest problems" };

const lane = new Lane();

export function editedAt({ edited }: Kept) {
  return new Date(edited).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export function showGallery(builtIns: BuiltIn[], shelf: Shelf, open: (text: string, key?: string) => void) {
  const painters = new Map<Element, () => Promise<void>>();
  const watcher = new IntersectionObserver((entries) => {
    for (const { target } of entries.filter(({ isIntersecting }) => isIntersecting)) {
      watcher.unobserve(target);
      void painters.get(target)?.();
    }
  });

  /** A card is painted once it comes into view. With `isTitled`, it then takes the spec's own title. */
  function card(
    text: string,
    name: string,
    remark: string,
    { isTitled = true, key = undefined as string | undefined } = {},
  ) {
    const [cover, title] = [h("span", { class: "cover" }), h("b", {}, name)];
    const onclick = () => {
      dialog.close();
      open(text, key);
    };
    const element = h(
      "button",
      { type: "button", class: "card", onclick },
      cover,
      title,
      h("small", {}, prose(remark)),
    );
    painters.set(element, async () => {
      const { value } = await lane.call("cover", text, {});
      fill(cover, [value?.svg ? image(value.svg) : h("pre", { "aria-hidden": "true" }, text.slice(0, 500))]);
      if (isTitled && value?.title) title.textContent = value.title;
    });
    watcher.observe(element);
    return element;
  }

  function own(kept: Kept) {
    const remark = kept.key === shelf.openKey ? "Open now" : editedAt(kept);
    const remove = () => {
      if (!confirm("Delete this spec from the browser? That cannot be undone.")) return;
      shelf.remove(kept.key);
      element.remove();
    };
    const element = h(
      "div",
      { class: "own" },
      card(kept.text, "Untitled", remark, kept),
      iconButton("Delete this spec", "remove", remove),
    );
    return element;
  }

  const section = (name: string, cards: Node[]) =>
    h("section", { "aria-label": name }, h("h3", {}, name), h("div", { class: "cards" }, ...cards));
  const fresh = card(starter, "New spec", "A small game to change", { isTitled: false });
  const groups = Object.entries(GROUPS).map(([group, name]) => {
    const members = builtIns.filter((each) => each.group === group);
    return section(
      name,
      members.map(({ text, name: id, shows }) => {
        const element = card(text, id, shows);
        element.dataset.name = id;
        return element;
      }),
    );
  });
  const manual = examples.map(({ text, heading, page }) => card(text, heading, page, { isTitled: false }));
  const dialog = showDialog(
    "Gallery",
    section("Your specs", [fresh, ...shelf.list().map(own)]),
    ...groups,
    section("From the manual", manual),
  );
  dialog.addEventListener("close", () => {
    watcher.disconnect();
    lane.stop();
  });
}
