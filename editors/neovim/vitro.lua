-- Sets up nvim-dap for kernels. Load it from init.lua, after nvim-dap, with dofile().
-- vim.g.vitro_command names the command, if it is not "vitro" on PATH.
local dap = require("dap")

vim.filetype.add({ extension = { cl = "opencl" } }) -- Neovim takes .cl for Lisp

dap.adapters.vitro = {
  type = "executable",
  command = vim.g.vitro_command or "vitro",
  args = { "debug", "--dap" },
}

-- A call, so that the question is asked when a session starts.
local function ask_for_command(config)
  local words = require("dap.utils").splitstr(vim.fn.input("Host program and arguments: ", "", "file"))
  return { type = "vitro", request = "launch", name = config.name, program = table.remove(words, 1), args = words }
end

dap.configurations.opencl = {
  setmetatable({ type = "vitro", request = "launch", name = "Debug a program's kernels" }, { __call = ask_for_command }),
  { type = "vitro", request = "attach", name = "Attach to a process", pid = require("dap.utils").pick_process },
}
