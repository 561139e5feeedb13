// Makes elements. Text is only ever put in as text, so nothing that a spec holds can become markup.

type Child = Node | string | false | null | undefined;
type Attribute = string | number | boolean | null | undefined;
type Listeners = {
  [Name in keyof HTMLElementEventMap as `on${Name}`]?: (event: HTMLElementEventMap[Name]) => void;
};
type Attributes = Listeners & { [name: string]: Attribute | ((event: never) => void) };

const SVG = "http://www.w3.org/2000/svg";

/** Each is drawn with lines, in a square of 24. */
const ICONS = {
  arrow: "M12 19V5M6 11l6-6 6 6",
  back: "M15 5l-7 7 7 7",
  bad: "M12 3l10 18H2zM12 10v5M12 18v.01",
  close: "M6 6l12 12M18 6L6 18",
  draw: "M4 20l1-5L16 4l4 4L9 19zM13 7l4 4",
  first: "M17 5l-7 7 7 7M6 5v14",
  forward: "M9 5l7 7-7 7",
  gallery: "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
  generate: "M4 4h16v16H4zM8.5 8.5v.01M15.5 8.5v.01M12 12v.01M8.5 15.5v.01M15.5 15.5v.01",
  good: "M4 13l5 5L20 7",
  hint: "M9 17v-2a6 6 0 1 1 6 0v2zM10 21h4",
  judge: "M4 6l6 6-6 6M13 18h7",
  last: "M7 5l7 7-7 7M18 5v14",
  list: "M9 6h11M9 12h11M9 18h11M4 6v.01M4 12v.01M4 18v.01",
  minus: "M5 12h14",
  open: "M3 19V5h6l2 3h10v11z",
  pause: "M8 5v14M16 5v14",
  plain: "M12 3a9 9 0 1 0 .01 0M12 11v5M12 8v.01",
  play: "M7 4l13 8-13 8z",
  plus: "M12 5v14M5 12h14",
  redo: "M15 4l5 5-5 5M20 9H9.5a5.5 5.5 0 0 0 0 11H13",
  remove: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  restart: "M4 12a8 8 0 1 0 3-6.2L4 9M4 4v5h5",
  save: "M12 4v11M7 10l5 5 5-5M4 20h16",
  share: "M12 15V3M8 7l4-4 4 4M5 12v8h14v-8",
  stop: "M6 6h12v12H6z",
  understand: "M5 20v-6M10 20V4M15 20V9M20 20v-4",
  undo: "M9 4L4 9l5 5M4 9h10.5a5.5 5.5 0 0 1 0 11H11",
  write: "M8 7l-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14",
};

export type Icon = keyof typeof ICONS;
export type Tone = "good" | "bad" | "plain";

function build<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), value as EventListener);
    else if (value === true) element.setAttribute(name, "");
    else if (value || value === 0 || value === "") element.setAttribute(name, String(value));
  }
  return fill(element, children);
}

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
) {
  return build(document.createElement(tag), attributes, children);
}

export function svg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
) {
  return build(document.createElementNS(SVG, tag), attributes, children);
}

/** Replaces an element's children. */
export function fill<E extends Element>(element: E, children: Child[]): E {
  element.replaceChildren();
  for (const child of children) if (child) element.append(child);
  return element;
}

export function icon(name: Icon) {
  return svg(
    "svg",
    { class: "icon", viewBox: "0 0 24 24", "aria-hidden": "true" },
    svg("path", { d: ICONS[name] }),
  );
}

export function button(
  label: string,
  picture: Icon | undefined,
  onclick: () => void,
  attributes: Attributes = {},
) {
  return h(
    "button",
    { type: "button", onclick, ...attributes },
    picture && icon(picture),
    h("span", {}, label),
  );
}

export function iconButton(label: string, picture: Icon, onclick: () => void) {
  return h(
    "button",
    { type: "button", class: "square", title: label, "aria-label": label, onclick },
    icon(picture),
  );
}

/** A picture from the engine. In an image, no SVG can run or fetch anything. */
export function image(source: string, alt = "") {
  return h("img", { src: `data:image/svg+xml,${encodeURIComponent(source)}`, alt, draggable: "false" });
}

/** A message, in which the engine marks code with backticks. */
export function prose(text: string) {
  const parts = text.replace(/^[a-z]/, (first) => first.toUpperCase()).split(/`([^`]+)`/);
  return h("span", {}, ...parts.map((part, index) => (index % 2 ? h("code", {}, part) : part)));
}

export function note(tone: Tone, text: string, ...actions: Child[]) {
  return h("div", { class: `note ${tone}` }, icon(tone), prose(text), ...actions);
}

/** Makes a row of buttons one stop for Tab, within which the arrows move. */
export function rove(row: HTMLElement) {
  row.addEventListener("keydown", (event) => {
    const buttons = [...row.querySelectorAll("button")].filter((each) => each.offsetParent);
    const at = buttons.findIndex((each) => each === event.target);
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: -1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    buttons.at(to % buttons.length)?.focus();
  });
  return row;
}

/** Puts a message in place of the whole page. */
export function splash(heading: string, text: string, studio?: string) {
  const link = studio && h("a", { href: studio }, "Go to the studio");
  const message = h("p", { role: "alert" }, prose(text));
  fill(document.body, [h("main", { class: "splash" }, h("h1", {}, heading), message, link)]);
}

export function messageOf(error: unknown) {
  return error instanceof Error ? error.message : String(error);
}

export function counted(count: number, noun: string) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Runs `work` when asked, but never twice at once: all who ask meanwhile are served by one more run. */
export function coalesced(work: () => Promise<void>) {
  let [isRunning, isWanted] = [false, false];
  const run = () => {
    isWanted = isRunning;
    if (isRunning) return;
    isRunning = true;
    void work().finally(() => {
      isRunning = false;
      if (isWanted) run();
    });
  };
  return run;
}
