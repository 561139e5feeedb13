-- For Neovim 0.11 or later. Copy this to ~/.config/nvim/plugin/puzzle.lua.

vim.filetype.add({ extension = { puzzle = "puzzle" } })

vim.lsp.config("puzzle-run", {
  cmd = { "puzzle-run", "lsp" },
  filetypes = { "puzzle" },
  ---@param buffer integer
  on_attach = function(_, buffer)
    vim.bo[buffer].commentstring = "// %s"
    vim.lsp.inlay_hint.enable(true, { bufnr = buffer })
  end,
})
vim.lsp.enable("puzzle-run")
