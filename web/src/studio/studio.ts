// Puts the studio together, and opens specs in it.

import { button, fill, h, messageOf } from "../dom.ts";
import { Lane } from "../engine/lane.ts";
import { MAX_SPEC_BYTES, TOO_LARGE, isGameLink, readLink } from "../link.ts";
import logo from "../logo.svg";
import { DrawPanel } from "./draw.ts";
import { Editor } from "./editor.ts";
import { filePicker, saveFile } from "./files.ts";
import { editedAt, showGallery } from "./gallery.ts";
import { generatePanel } from "./generate.ts";
import { judgePanel } from "./judge.ts";
import { levelBar } from "./level-bar.ts";
import { messages, say, unsay } from "./messages.ts";
import { playPanel } from "./play.ts";
import { Session } from "./session.ts";
import { showShare } from "./share.ts";
import { Shelf, type Trouble } from "./shelf.ts";
import { Tabs } from "./tabs.ts";
import { understandPanel } from "./understand/panel.ts";
import "./studio.css";
import "./editor.css";
import "./panels.css";

const FIRST = "marble-escape";

export async function showStudio(engine: Uint8Array<ArrayBuffer>) {
  const [session, shelf] = [new Session(), new Shelf()];
  const { value: builtIns, failure: trouble } = await session.language.call("gallery", "", {});
  if (!builtIns) throw new Error(trouble);
  const [title, stored] = [h("h1"), h("span", { class: "stored" })];

  const editor = new Editor(session, (text) => {
    dropLink();
    shelf.save(text);
  });
  const others = () => [
    ...shelf
      .list()
      .filter(({ key }) => key !== shelf.openKey)
      .map((kept) => ({ name: `Your spec of ${editedAt(kept)}`, text: kept.text })),
    ...builtIns,
  ];
  const tabs = new Tabs(session, {
    play: playPanel(session),
    draw: new DrawPanel(session, editor),
    understand: understandPanel(session),
    generate: generatePanel(session, editor, others),
    judge: judgePanel(session),
  });

  /** A reload must not open a link again once the user has gone on from it. */
  function dropLink() {
    if (location.hash) history.replaceState(null, "", location.pathname + location.search);
  }

  function show(text: string, key?: string) {
    // The editor has only one kind of line end, and the engine must count as it does.
    session.open(shelf.open(text, key).replaceAll(/\r\n?/g, "\n"));
    stored.textContent = key ? "Saved in this browser" : "";
    tabs.focus();
  }

  function open(text: string, key?: string, { keepsLink = false } = {}) {
    ["link", "file", "copy", "format", "level"].forEach(unsay);
    if (!keepsLink) dropLink();
    show(text, key);
  }

  /** It tells whether the address has a link that could be opened. */
  async function openLink() {
    const text = await readLink(location.hash).catch((error) => say("link", "bad", messageOf(error)));
    if (text !== undefined) open(text, undefined, { keepsLink: true });
    return text !== undefined;
  }

  async function openFile(file: File) {
    try {
      if (file.size > MAX_SPEC_BYTES) throw new Error(`it has ${TOO_LARGE}.`);
      const bytes = new Uint8Array(await file.arrayBuffer());
      const { value, failure } = await session.language.call(
        "decode",
        "",
        { name: file.name },
        { file: bytes },
      );
      if (value === undefined) throw new Error(failure);
      open(value);
    } catch (error) {
      say("file", "bad", `The file was not opened: ${messageOf(error)}`);
    }
  }

  const save = () => saveFile(session.title, "puzzle", session.text, "application/octet-stream");

  function tellOfStorage(kind: Trouble | undefined) {
    stored.textContent = kind ? "Not saved" : shelf.openKey ? "Saved in this browser" : "";
    if (!kind) return unsay("storage");
    const advice =
      kind === "full" ? "Delete a spec in the gallery, or save this one to a file." : "Save it to a file.";
    const text = `The browser's storage is ${kind}, so your work will be gone when this page closes. ${advice}`;
    say("storage", "bad", text, button("Save to a file", undefined, save));
  }

  const picker = filePicker((file) => void openFile(file));
  const header = h(
    "header",
    { class: "top" },
    h("span", { class: "brand" }, h("img", { src: logo, alt: "" }), h("span", {}, "puzzle-run")),
    title,
    stored,
    button("Gallery", "gallery", () => showGallery(builtIns, shelf, open)),
    button("Open", "open", () => picker.click(), { title: "Open a spec from a file" }),
    button("Save", "save", save, { title: "Save the spec to a file" }),
    button("Share", "share", () => showShare(session, engine), { class: "primary" }),
    picker,
  );
  const bench = h(
    "section",
    { class: "bench", "aria-label": "Level" },
    levelBar(session, editor, () => tabs.focus()),
    tabs.stage,
  );

  session.on("subject", () => {
    title.textContent = session.sound || session.inspection ? session.title : "";
    document.title = `${session.title} · puzzle-run studio`;
  });
  shelf.onStored = tellOfStorage;
  shelf.onCopied = () =>
    say(
      "copy",
      "plain",
      "Another tab has changed this spec, so this tab goes on in a copy. The gallery has both.",
    );
  Lane.onWarning = (text) =>
    say("bug", "bad", `${text}. Earlier answers may be wrong; please report this spec.`);
  addEventListener("hashchange", () => (isGameLink(location.hash) ? location.reload() : void openLink()));
  addEventListener("keydown", (event) => {
    if (event.key !== "s" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save();
  });

  if (!(await openLink())) {
    const resumed = shelf.resume();
    show(resumed?.text ?? builtIns.find(({ name }) => name === FIRST)?.text ?? "", resumed?.key);
  }
  fill(document.body, [header, messages, h("main", { class: "studio" }, editor.element, tabs.list, bench)]);
  tabs.choose("play");
  if (shelf.isBlocked) tellOfStorage("blocked");
}
