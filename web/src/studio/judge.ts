// Answers a judge's input, or the levels of a file, under the spec's rules.

import { type Tone, button, counted, fill, h, icon, messageOf, note } from "../dom.ts";
import { Lane } from "../engine/lane.ts";
import type { News } from "../engine/protocol.ts";
import { filePicker, saveFile } from "./files.ts";
import type { Panel, Session } from "./session.ts";

const MAX_FILE_BYTES = 128 << 20;
/** More output than this is only in the file that can be saved. */
const MAX_SHOWN = 200_000;
const MAX_REMARKS = 20;

export function judgePanel(session: Session): Panel {
  const lane = new Lane();
  let file: File | undefined;
  let printed = "";
  let hadInput: boolean | undefined;

  const option = (value: string, label: string) => h("option", { value }, label);
  const format = h("select", {}, option("cases", "A judge's input"), option("levels", "A level file"));
  const search = h("select", {}, option("auto", "With bounds"), option("bfs", "Breadth-first"));
  const input = h("textarea", {
    rows: 9,
    wrap: "off",
    spellcheck: "false",
    autocapitalize: "off",
    oninput: () => take(undefined),
  });
  const output = h("pre", { class: "output", tabindex: 0, role: "region", "aria-label": "Output" });
  const [status, remarks] = [h("div", { class: "progress", role: "status" }), h("div")];
  const stop = button("Stop", "stop", () => finish("plain", "Stopped."), { hidden: true });
  const save = button(
    "Save the output",
    "save",
    () => saveFile(session.title, "txt", printed, "text/plain"),
    { hidden: true },
  );
  const picker = filePicker((picked) => {
    take(picked);
    void run();
  });

  function take(picked: File | undefined) {
    file = picked;
    if (file) input.value = "";
    input.placeholder = file
      ? `${file.name} is open. Type or paste here to put it away.`
      : "Paste it here, or open a file.";
  }

  function finish(tone: Tone, text: string) {
    lane.stop();
    stop.hidden = true;
    fill(status, [text && note(tone, text)]);
  }

  function clear() {
    [printed, save.hidden] = ["", true];
    [output, remarks].forEach((part) => part.replaceChildren());
  }

  function hear({ progress, output: text, remark }: News) {
    if (progress) fill(status, [`Searching… ${counted(progress.states, "position")}`]);
    if (remark && remarks.childElementCount < MAX_REMARKS)
      remarks.append(h("pre", { class: "output remark" }, remark));
    if (!text) return;
    const room = MAX_SHOWN - printed.length;
    if (room >= 0)
      output.append(text.slice(0, room), text.length > room ? "\n… Save the output to see all of it." : "");
    [printed, save.hidden] = [printed + text, false];
  }

  async function run() {
    clear();
    if (file && file.size > MAX_FILE_BYTES)
      return finish("bad", `The file is past the limit of ${MAX_FILE_BYTES >> 20} MiB.`);
    let bytes;
    try {
      bytes = new Uint8Array(await (file ?? new Blob([input.value])).arrayBuffer());
    } catch (error) {
      return finish("bad", `The file cannot be read, so open it again. ${messageOf(error)}`);
    }
    stop.hidden = false;
    fill(status, ["Searching…"]);
    const began = performance.now();
    const asked = {
      name: file?.name ?? "input",
      cases: format.value === "cases",
      breadthFirst: search.value === "bfs",
    };
    const { value, failure } = await lane
      .stop()
      .call("judge", session.text, asked, { file: bytes, onNews: hear });
    if (value?.error) {
      remarks.prepend(h("pre", { class: "output error" }, value.error));
      finish("bad", `A mistake ended the work, after ${value.answered}.`);
    } else if (value) {
      finish("good", `Done: ${value.answered} in ${((performance.now() - began) / 1000).toFixed(2)} s.`);
    } else if (failure) {
      finish("bad", failure);
    }
  }

  take(undefined);
  session.on("open", () => {
    finish("plain", "");
    clear();
  });
  const onsubmit = (event: SubmitEvent) => {
    event.preventDefault();
    void run();
  };
  const form = h(
    "form",
    { class: "order", onsubmit },
    h(
      "fieldset",
      {},
      h("legend", {}, "Solve with this spec's rules"),
      h("label", {}, "Read", format),
      h("label", {}, "Search", search),
    ),
    h("label", {}, "Input", input),
    h(
      "div",
      { class: "actions" },
      h("button", { class: "primary" }, icon("judge"), "Solve"),
      button("Open a file", "open", () => picker.click()),
      picker,
      stop,
      status,
    ),
  );
  return {
    element: h("div", { class: "sheet" }, form, remarks, output, save),
    update() {
      const hasInput = session.sound?.outline.hasInput;
      if (hasInput !== hadInput) format.value = hasInput ? "cases" : "levels";
      hadInput = hasInput;
    },
  };
}
