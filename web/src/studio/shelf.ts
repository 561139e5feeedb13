// Keeps the user's specs in the browser, each under a key of its own.
//
// What is opened is only looked at until it is edited, and then becomes a new spec. No tab ever
// writes over a version that it has not seen: it goes on in a copy.

const SPEC = "puzzle-run.1.spec.";
/** In local storage, the key of the spec that was edited last. */
const LAST = "puzzle-run.1.last";
/** In session storage, what this tab has open: a key, or else the text of what is only looked at. */
const [OPEN_KEY, OPEN_TEXT] = ["puzzle-run.1.open-key", "puzzle-run.1.open-text"];

export interface Kept {
  key: string;
  text: string;
  /** When it was last edited, in milliseconds since 1970. */
  edited: number;
}

export type Trouble = "full" | "blocked";

/** Even reading storage throws where it is blocked. */
function tried<T>(work: () => T) {
  try {
    return work();
  } catch {
    return undefined;
  }
}

export class Shelf {
  /** Hears whether all is stored, after each change. */
  onStored: (trouble: Trouble | undefined) => void = () => {};
  onCopied = () => {};

  #key?: string;
  /** What was stored under that key when this tab last read or wrote it. */
  #seen?: string | null;
  /** The last edit in this tab of the spec that is open. */
  #edit?: Kept;
  /** The specs that could not be stored. They last as long as the page. */
  #unstored = new Map<string, Kept>();

  constructor() {
    addEventListener("storage", ({ key, newValue }) => {
      if (key === this.#key && newValue !== null && this.#edit) this.save(this.#edit.text);
    });
    addEventListener("beforeunload", (event) => this.#unstored.size > 0 && event.preventDefault());
  }

  get openKey() {
    return this.#key;
  }

  get isBlocked() {
    return tried(() => localStorage.length) === undefined;
  }

  /** What this tab had open before a reload, or else what was edited last. */
  resume(): { text: string; key?: string } | undefined {
    const text = tried(() => sessionStorage.getItem(OPEN_TEXT));
    if (typeof text === "string") return { text };
    const keys = [tried(() => sessionStorage.getItem(OPEN_KEY)), tried(() => localStorage.getItem(LAST))];
    return keys.map((key) => (key ? this.#read(key) : undefined)).find(Boolean) ?? this.list()[0];
  }

  /** The one edited last comes first. */
  list() {
    const stored = tried(() => Object.keys(localStorage)) ?? [];
    const keys = new Set([...stored.filter((key) => key.startsWith(SPEC)), ...this.#unstored.keys()]);
    return [...keys].flatMap((key) => this.#read(key) ?? []).sort((a, b) => b.edited - a.edited);
  }

  /** Notes what is now open, and gives its text, which another tab may have changed since it was listed. */
  open(text: string, key?: string) {
    [this.#key, this.#edit] = [key, undefined];
    this.#seen = key && tried(() => localStorage.getItem(key));
    this.#remember(key ? OPEN_KEY : OPEN_TEXT, key ?? text);
    return (key ? this.#read(key)?.text : undefined) ?? text;
  }

  save(text: string) {
    const stored = tried(() => this.#key && localStorage.getItem(this.#key));
    const isOvertaken = Boolean(stored) && stored !== this.#seen;
    if (!this.#key || isOvertaken) {
      if (this.#key) this.#unstored.delete(this.#key);
      this.#key = SPEC + crypto.getRandomValues(new Uint32Array(2)).join("-");
      this.#remember(OPEN_KEY, this.#key);
    }
    const isEdit = text !== this.#edit?.text;
    this.#edit = { key: this.#key, text, edited: isEdit ? Date.now() : (this.#edit?.edited ?? 0) };
    this.#unstored.set(this.#key, this.#edit);
    this.#store();
    if (isEdit) tried(() => localStorage.setItem(LAST, this.#key ?? ""));
    if (isOvertaken) this.onCopied();
  }

  remove(key: string) {
    tried(() => localStorage.removeItem(key));
    this.#unstored.delete(key);
    if (key === this.#key) this.#key = this.#edit = undefined;
    this.#store();
  }

  #store() {
    for (const { key, text, edited } of this.#unstored.values()) {
      const json = JSON.stringify({ text, edited });
      tried(() => {
        localStorage.setItem(key, json);
        this.#unstored.delete(key);
        if (key === this.#key) this.#seen = json;
      });
    }
    this.onStored(this.#unstored.size === 0 ? undefined : this.isBlocked ? "blocked" : "full");
  }

  #remember(item: string, value: string) {
    tried(() => {
      [OPEN_KEY, OPEN_TEXT].forEach((each) => sessionStorage.removeItem(each));
      sessionStorage.setItem(item, value);
    });
  }

  /** An entry that is damaged is shown as it is, so that what is left of it can be rescued. */
  #read(key: string): Kept | undefined {
    const json = tried(() => localStorage.getItem(key));
    if (this.#unstored.has(key) || !json) return this.#unstored.get(key);
    const { text, edited } = tried(() => JSON.parse(json)) ?? {};
    return { key, text: typeof text === "string" ? text : json, edited: Number(edited) || 0 };
  }
}
