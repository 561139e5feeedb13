// The editor's extensions that rest on the engine: highlighting, answers, messages, completion and hover.

import { type CompletionContext, autocompletion } from "@codemirror/autocomplete";
import type { Diagnostic } from "@codemirror/lint";
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType, hoverTooltip } from "@codemirror/view";
import { h, prose } from "../dom.ts";
import type { Inspection, Problem } from "../engine/protocol.ts";
import { badge } from "./answers.ts";
import type { Session } from "./session.ts";

const WORD = /[\p{L}\p{N}_]*/u;

/** Decorations that move with the text until new ones are set. */
function decorations() {
  const effect = StateEffect.define<DecorationSet>();
  const field = StateField.define<DecorationSet>({
    create: () => Decoration.none,
    update: (old, { effects, changes }) => effects.find((each) => each.is(effect))?.value ?? old.map(changes),
    provide: (self) => EditorView.decorations.from(self),
  });
  return { effect, field };
}

const [highlights, answers] = [decorations(), decorations()];

class AnswerWidget extends WidgetType {
  constructor(readonly look: { text: string; tone: string; title: string }) {
    super();
  }

  override eq(other: AnswerWidget) {
    return JSON.stringify(other.look) === JSON.stringify(this.look);
  }

  toDOM() {
    return h("span", { class: `inlay ${this.look.tone}`, title: this.look.title }, this.look.text);
  }
}

export function language(session: Session) {
  const complete = async (context: CompletionContext) => {
    const word = context.matchBefore(WORD);
    const isWanted = context.explicit || word?.text || context.matchBefore(/\./);
    if (!word || !isWanted) return null;
    const { value = [] } = await session.language.call("complete", context.state.doc.toString(), {
      at: context.pos,
    });
    const options = value.map((each) => ({ ...each, info: each.info ? () => prose(each.info) : undefined }));
    return { from: word.from, options, validFor: new RegExp(`^${WORD.source}$`, "u") };
  };
  const hover = hoverTooltip(
    async (view, at) => {
      const { value } = await session.language.call("hover", view.state.doc.toString(), { at });
      if (!value) return null;
      const words = value.words.map((paragraph) => h("p", {}, prose(paragraph)));
      const dom = h("div", { class: "hover" }, value.code && h("pre", {}, value.code), ...words);
      return { pos: value.range.from, end: value.range.to, above: true, create: () => ({ dom }) };
    },
    { hideOnChange: true },
  );
  return [highlights.field, answers.field, autocompletion({ override: [complete], icons: false }), hover];
}

export function highlighting(inspection: Inspection) {
  const spans = inspection.highlights.filter(([from, to]) => from < to);
  const marks = spans.map(([from, to, kind]) =>
    Decoration.mark({ class: `token-${kind.toLowerCase()}` }).range(from, to),
  );
  return highlights.effect.of(Decoration.set(marks, true));
}

/** Each level's answer, at the end of the line that it begins on. */
export function inlays(session: Session, { state: { doc } }: EditorView) {
  const widgets = (session.inspection?.outline?.levels ?? []).flatMap(({ header }, level) => {
    const standing = session.answers.standings[level];
    if (!header || !standing) return [];
    const widget = new AnswerWidget(badge(standing));
    return [Decoration.widget({ widget, side: 1 }).range(doc.lineAt(header.to).to)];
  });
  return answers.effect.of(Decoration.set(widgets, true));
}

/** The spec's errors and warnings, and then what solving has found wrong. */
export function problemsOf({ inspection, answers: found }: Session): Problem[] {
  const solved = (inspection?.outline?.levels ?? []).flatMap(({ name, header }, level): Problem[] => {
    const { fault, held, mend, summary } = found.of(level) ?? {};
    if (fault) return [{ ...fault, message: `${fault.message} (in ${name})` }];
    if (held !== false || !header) return [];
    const message = `the answer is not the one expected: ${summary}`;
    return [{ ...header, severity: "error", message, help: null, fixes: mend ? [mend] : [] }];
  });
  return [...(inspection?.problems ?? []), ...solved];
}

export function diagnostic({ from, to, severity, message, help }: Problem): Diagnostic {
  const renderMessage = () => h("div", {}, prose(message), help && h("p", { class: "help" }, prose(help)));
  return { from, to, severity, message, renderMessage };
}
