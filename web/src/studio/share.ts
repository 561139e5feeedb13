// The ways to hand a spec on: links, a game in one file, and animations.

import { button, fill, h, messageOf, note } from "../dom.ts";
import { Lane } from "../engine/lane.ts";
import { makeLink } from "../link.ts";
import { showDialog } from "./dialog.ts";
import { gamePage } from "./download.ts";
import { saveFile } from "./files.ts";
import type { Session } from "./session.ts";

const lane = new Lane();

export function showShare(session: Session, engine: Uint8Array<ArrayBuffer>) {
  const { text, level, title } = session;
  const status = h("div", { class: "progress", role: "status" });
  const complain = (error: unknown) => fill(status, [note("bad", messageOf(error))]);

  function link(mode: "edit" | "play", label: string) {
    const input = h("input", { readonly: true, onfocus: () => input.select() });
    makeLink(mode, text).then((address) => (input.value = address), complain);
    async function copy() {
      input.select();
      try {
        await navigator.clipboard.writeText(input.value);
        fill(status, [note("good", "Copied.")]);
      } catch {
        fill(status, [
          note("plain", "The browser does not let the page copy. The link is selected for you."),
        ]);
      }
    }
    return h(
      "div",
      { class: "link" },
      h("label", {}, label, input),
      button("Copy", undefined, () => void copy(), { "aria-label": `Copy: ${label}` }),
    );
  }

  async function download() {
    fill(status, ["Packing…"]);
    saveFile(title, "html", await gamePage(text, engine), "text/html");
    status.replaceChildren();
  }

  async function animate(gif: boolean) {
    const answer = session.answers.of(level);
    fill(status, ["Drawing…"]);
    const { file, failure } = await lane.stop().call(
      "export",
      text,
      { level, choices: answer?.solution?.choices ?? [], gif },
      {
        onNews: (news) => fill(status, [`Drawing… ${news.status}`]),
      },
    );
    if (failure) complain(failure);
    if (!file) return;
    saveFile(title, gif ? "gif" : "svg", file, gif ? "image/gif" : "image/svg+xml");
    fill(status, [
      !answer?.solution &&
        note("plain", "No solution of this level is known, so the picture shows only its start."),
    ]);
  }

  const section = (name: string, words: string, ...parts: (Node | false)[]) =>
    h("section", {}, h("h3", {}, name), h("p", {}, words), ...parts);
  const lack = session.inspection?.outline === null ? "the spec has errors" : session.lack;
  const playable = () => [
    section(
      "A file",
      "One page with the whole game, which plays offline.",
      button("Download game", "save", () => void download().catch(complain)),
    ),
    section(
      "An animation",
      `The shortest solution of “${session.sound?.outline.levels[level]?.name}”.`,
      h(
        "div",
        { class: "actions" },
        button("Save GIF", "save", () => void animate(true)),
        button("Save SVG", "save", () => void animate(false)),
      ),
    ),
  ];
  const dialog = showDialog(
    "Share",
    section(
      "A link",
      "It holds the whole spec. Nothing is uploaded.",
      !lack && link("play", "Link to just the game"),
      link("edit", "Link to the editor"),
    ),
    ...(lack ? [note("plain", `There is no game to share, since ${lack}.`)] : playable()),
    status,
  );
  dialog.addEventListener("close", () => lane.stop());
}
