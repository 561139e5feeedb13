import { h, iconButton } from "../dom.ts";

/** Shows a modal dialog, which leaves the page when it closes. */
export function showDialog(title: string, ...parts: Node[]) {
  const header = h(
    "header",
    {},
    h("h2", {}, title),
    iconButton("Close", "close", () => dialog.close()),
  );
  const dialog: HTMLDialogElement = h(
    "dialog",
    { class: title.toLowerCase(), "aria-label": title, onclose: () => dialog.remove() },
    header,
    h("div", { class: "sheet" }, ...parts),
  );
  dialog.addEventListener("pointerdown", ({ target }) => target === dialog && dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
