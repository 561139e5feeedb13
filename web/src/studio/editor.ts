// The text of the spec, with the list of its problems.

import { acceptCompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, redo, undo } from "@codemirror/commands";
import { lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, EditorState, Transaction } from "@codemirror/state";
import {
  EditorView,
  type ViewUpdate,
  activateHover,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { button, counted, fill, h, icon, iconButton, prose } from "../dom.ts";
import type { Change, Problem } from "../engine/protocol.ts";
import { diagnostic, highlighting, inlays, language, problemsOf } from "./language.ts";
import { say, unsay } from "./messages.ts";
import type { Session } from "./session.ts";

const MAX_LISTED = 30;

/** For a change that was not typed: whether it is undone together with the one before. */
const joins = Annotation.define<boolean>();

export class Editor {
  readonly element: HTMLElement;
  #view = new EditorView();
  #session: Session;
  #onEdit: (text: string) => void;
  #problems = h("ul", { class: "problems", "aria-label": "Problems" });
  #summary = h("span", { class: "summary", role: "status" });
  #listed = "";
  #isRefreshDue = false;

  constructor(session: Session, onEdit: (text: string) => void) {
    [this.#session, this.#onEdit] = [session, onEdit];
    const tools = h(
      "div",
      { class: "editor-tools" },
      this.#summary,
      iconButton("Undo the last edit", "undo", () => this.undo()),
      iconButton("Redo the last edit", "redo", () => this.redo()),
      button("Format", undefined, () => void this.#format(), { title: "Shift-Alt-F" }),
    );
    this.element = h(
      "section",
      { class: "editor", id: "panel-write", "aria-label": "Write" },
      this.#view.dom,
      this.#problems,
      tools,
    );
    session.on("open", () => {
      this.#listed = "";
      this.#view.setState(this.#state(session.text));
    });
    session.on("inspect", () => {
      if (session.inspection) this.#view.dispatch({ effects: highlighting(session.inspection) });
      this.#refresh();
    });
    session.on("answer", () => {
      if (!this.#isRefreshDue) setTimeout(() => this.#refresh(), 30);
      this.#isRefreshDue = true;
    });
  }

  /** Changes that give the same `stroke`, which is the time at which it began, are undone as one. */
  change(changes: Change[], stroke = { time: Date.now(), isBegun: false }) {
    if (changes.length === 0) return;
    this.#view.dispatch({
      changes,
      annotations: [joins.of(stroke.isBegun), Transaction.time.of(stroke.time)],
    });
    stroke.isBegun = true;
  }

  /** Adds a declaration at the end, after a blank line. */
  append(declaration: string) {
    const { text } = this.#session;
    const gap = text.endsWith("\n\n") ? "" : text.endsWith("\n") ? "\n" : "\n\n";
    this.change([{ from: text.length, to: text.length, insert: gap + declaration }]);
    this.reveal(text.length + gap.length);
  }

  reveal(at: number) {
    this.#view.dispatch({
      effects: EditorView.scrollIntoView(Math.min(at, this.#view.state.doc.length), { y: "center" }),
    });
  }

  undo() {
    undo(this.#view);
  }

  redo() {
    redo(this.#view);
  }

  #state(doc: string) {
    const ownKeys = [
      { key: "Tab", run: acceptCompletion },
      { key: "Shift-Alt-f", run: () => Boolean(this.#format()) },
      {
        key: "F1",
        run: (view: EditorView) => (activateHover(view, view.state.selection.main.head, 1), true),
      },
    ];
    return EditorState.create({
      doc,
      extensions: [
        lineNumbers(),
        highlightActiveLine(),
        highlightActiveLineGutter(),
        highlightSpecialChars(),
        EditorView.lineWrapping,
        history({ joinToEvent: (transaction, isAdjacent) => transaction.annotation(joins) ?? isAdjacent }),
        language(this.#session),
        keymap.of([...ownKeys, ...defaultKeymap, ...historyKeymap, ...searchKeymap, ...lintKeymap]),
        EditorState.languageData.of(() => [{ commentTokens: { line: "//" } }]),
        EditorView.contentAttributes.of({ "aria-label": "Spec" }),
        EditorView.updateListener.of((update) => this.#hear(update)),
      ],
    });
  }

  #hear({ docChanged, state, transactions }: ViewUpdate) {
    if (docChanged) {
      this.#session.edit(state.doc.toString());
      this.#onEdit(this.#session.text);
    } else if (transactions.some((each) => each.isUserEvent("select"))) {
      // The level that the cursor is in goes on show.
      const [{ head }, levels] = [state.selection.main, this.#session.inspection?.outline?.levels ?? []];
      const level = levels.findLastIndex(({ header }) => header && header.from <= head);
      const from = levels[level]?.header?.from;
      if (from !== undefined && !state.sliceDoc(from, head + 1).includes("\n\n")) this.#session.choose(level);
    }
  }

  async #format() {
    const { text, language: lane } = this.#session;
    const { value, failure } = await lane.call("format", text, {});
    if (failure) say("format", "bad", `The spec was not formatted: ${failure}`);
    else unsay("format");
    if (value && text === this.#session.text) this.change(value);
  }

  #refresh() {
    this.#isRefreshDue = false;
    const session = this.#session;
    if (!session.inspection) return;
    const problems = problemsOf(session);
    this.#view.dispatch({ effects: inlays(session, this.#view) });
    // Setting the same again would close an open tooltip, and take the focus from a button.
    const listed = JSON.stringify([problems, problems.length > 0 && session.text]);
    if (listed === this.#listed) return;
    this.#listed = listed;
    const hadItems = this.#problems.childElementCount;
    this.#view.dispatch(setDiagnostics(this.#view.state, problems.map(diagnostic)));
    fill(
      this.#problems,
      problems.slice(0, MAX_LISTED).map((problem) => this.#item(problem, session.text)),
    );
    // The list takes its room from the text, and must not cover the line that is being typed.
    if (this.#view.hasFocus && this.#problems.childElementCount > hadItems)
      this.#view.dispatch({ scrollIntoView: true });
    const errors = problems.filter(({ severity }) => severity === "error").length;
    const counts = [
      errors && counted(errors, "error"),
      problems.length - errors && counted(problems.length - errors, "warning"),
    ];
    this.#summary.className = `summary ${errors ? "bad" : ""}`;
    fill(this.#summary, [
      icon(problems.length ? "bad" : "good"),
      counts.filter(Boolean).join(", ") || "No problems",
    ]);
  }

  #item({ from, severity, message, help, fixes }: Problem, text: string) {
    const ifCurrent = (act: () => void) => () => {
      if (text === this.#session.text) act();
      this.#view.focus();
    };
    const goThere = ifCurrent(() =>
      this.#view.dispatch({ selection: { anchor: from }, scrollIntoView: true }),
    );
    const place = `${severity === "error" ? "Error" : "Warning"}, line ${this.#view.state.doc.lineAt(from).number}`;
    return h(
      "li",
      { class: severity },
      button(place, undefined, goThere, { class: "place" }),
      h("div", {}, prose(message), help && h("p", { class: "help" }, prose(help))),
      ...fixes.map((fix) =>
        button(
          `Write ${fix.insert}`,
          undefined,
          ifCurrent(() => this.change([fix])),
        ),
      ),
    );
  }
}
