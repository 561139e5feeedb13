-- Drives `puzzle-run lsp` through Neovim's own client, set up as the manual says, on a file with
-- CRLF line ends and emoji. `.ci/editors` runs it.

--- Only a test that fails waits this long, in milliseconds.
local PATIENCE = 60000

local SPEC = {
  "// 🦀 Walk to the flag.",
  "tile floor '.'",
  "tile   flag '🏁'",
  "piece crab '🦀'",
  'move walk(d in orthogonal) as "🦶{d.letter}" { step carb d }',
  "win when crab on flag",
  'level "🌊 Shore" """',
  "    🦀.🏁",
  '    """',
}

---@param found any
---@param wanted any
local function expect(found, wanted)
  assert(vim.deep_equal(found, wanted), vim.inspect(found) .. " is not " .. vim.inspect(wanted))
end

---@param what string
---@param holds fun(): boolean
local function await(what, holds)
  assert(vim.wait(PATIENCE, holds, 10), "never happened: " .. what)
end

---@param row integer From 1.
---@return string
local function line(row)
  return vim.api.nvim_buf_get_lines(0, row - 1, row, true)[1]
end

--- Puts the cursor on some text, and gives its column in bytes from 0.
---@param row integer From 1.
---@param text string
---@return integer
local function go_to(row, text)
  local column = assert(line(row):find(text, 1, true)) - 1
  vim.api.nvim_win_set_cursor(0, { row, column })
  return column
end

--- Asks about the place under the cursor.
---@param method vim.lsp.protocol.Method.ClientToServer.Request
---@return any
local function ask(method)
  local client = vim.lsp.get_clients()[1]
  local place = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local params = vim.tbl_extend("force", place, { context = { includeDeclaration = true, triggerKind = 1 } })
  return assert(client:request_sync(method, params, PATIENCE)).result
end

---@param label string
local function await_answer(label)
  await(label, function()
    local hint = vim.lsp.inlay_hint.get({ bufnr = 0 })[1]
    return hint ~= nil and hint.inlay_hint.label == label
  end)
end

dofile("editors/neovim/puzzle.lua")
local path = vim.fn.tempname() .. " é.puzzle"
vim.fn.writefile(vim.split(table.concat(SPEC, "\r\n") .. "\r", "\n"), path)
vim.cmd.edit(vim.fn.fnameescape(path))
expect(vim.bo.fileformat, "dos")

-- A message, on a spec that is broken, and its fix.
await("a message", function()
  return #vim.diagnostic.get(0) == 1
end)
local problem = vim.diagnostic.get(0)[1]
expect({ problem.lnum, problem.col }, { 4, go_to(5, "carb") })
expect(problem.message, "nothing is called `carb`\nhelp: did you mean `crab`?")
assert(vim.iter(ask("textDocument/completion")):any(function(item)
  return item.label == "crab"
end))
vim.lsp.buf.code_action({ apply = true })
await_answer("2 moves")
expect(vim.diagnostic.get(0), {})

-- Hover, references, highlighting and definition, all behind an emoji.
local column = go_to(5, "crab")
assert(ask("textDocument/hover").contents.value:find("`crab` is a single piece", 1, true))
expect(#ask("textDocument/references"), 3)
await("highlighting", function()
  local token = (vim.lsp.semantic_tokens.get_at_pos() or {})[1]
  return token ~= nil and token.type == "type" and token.start_col == column and token.end_col == column + 4
end)
vim.lsp.buf.definition()
await("the jump", function()
  return vim.deep_equal(vim.api.nvim_win_get_cursor(0), { 4, 6 })
end)

-- A rename, an edit of the level, and formatting.
vim.lsp.buf.rename("krabbe")
await("the rename", function()
  return line(6) == "win when krabbe on flag"
end)
vim.api.nvim_buf_set_lines(0, 7, 8, true, { "    🦀...🏁" })
await_answer("4 moves")
vim.lsp.buf.format({ timeout_ms = PATIENCE })
vim.cmd.write({ mods = { silent = true } })

local wanted = table.concat(SPEC, "\r\n"):gsub("c[ar][ar]b", "krabbe"):gsub("tile   flag", "tile flag ")
expect(vim.fn.readblob(path), wanted:gsub("🦀%.", "🦀...") .. "\r\n")
print("Neovim and the language server agree.\n")
