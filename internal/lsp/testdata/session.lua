-- Types a script without saving it, ignores its finding, undoes that, and applies the fix.
local function await(what, condition)
  assert(vim.wait(60000, condition, 10), "no " .. what)
end

local function findings(count)
  await(count .. " findings", function() return #vim.diagnostic.get(0) == count end)
  return vim.diagnostic.get(0)
end

local function apply(title)
  local before = vim.b.changedtick
  vim.api.nvim_win_set_cursor(0, { 6, 0 })
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find(title, 1, true) end })
  await(title, function() return vim.b.changedtick ~= before end)
end

local ok, failure = pcall(function()
  await("server", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)
  local typed = vim.split(vim.env.TYPED, "\n", { trimempty = true })
  vim.api.nvim_buf_set_lines(0, 0, -1, true, typed)
  local finding = findings(1)[1]
  print(("finding: %s on line %d\n"):format(finding.code, finding.lnum + 1))

  apply("ignore late-filter")
  findings(0)
  print("ignored: " .. vim.fn.getline(6) .. "\n")

  vim.api.nvim_buf_set_lines(0, 0, -1, true, typed)
  findings(1)
  apply("fix late-filter")
  findings(0)
  vim.cmd("write")
end)
print(failure or "")
vim.cmd(ok and "quitall!" or "cquit!")
