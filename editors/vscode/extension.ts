// Starts `puzzle-run lsp` for .puzzle files.

import { window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

export async function activate(): Promise<void> {
  const command = workspace.getConfiguration("puzzle-run").get("path", "puzzle-run");
  const starting = new LanguageClient(
    "puzzle-run",
    { command, args: ["lsp"] },
    { documentSelector: [{ language: "puzzle" }] },
  );
  try {
    await starting.start();
    client = starting;
  } catch {
    void window.showErrorMessage("Cannot run puzzle-run. Put it on the PATH, or set puzzle-run.path.");
  }
}

export async function deactivate(): Promise<void> {
  await client?.stop();
}
