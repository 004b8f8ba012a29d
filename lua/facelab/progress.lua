-- Nested stages of long work, and messages, on standard error.
local core = require "facelab.core"
local util = require "facelab.util"

local progress = {}

---Set on every MPI rank but the first.
progress.silent = false

local stack, said = {}, {}

local function show()
  local labels = util.filter(
    util.unique(util.pluck(stack, "label")),
    function(label) return label ~= "" end
  )
  if not progress.silent then
    core.progress(table.concat(labels, ", "), stack[#stack].from, stack[#stack].to)
  end
end

---Enters a stage that is part `part` of `parts` of the present one. Hold the result in a `<close>` variable.
---@param label string
---@param part? integer
---@param parts? integer
---@return table
function progress.stage(label, part, parts)
  local outer, depth = stack[#stack] or { from = 0, to = 1 }, #stack
  local width = (outer.to - outer.from) / (parts or 1)
  local from = outer.from + width * ((part or 1) - 1)
  stack[depth + 1] = { label = label, from = from, to = from + width }
  show()
  return util.on_exit(function(_, problem)
    stack = util.slice(stack, 1, depth)
    local seconds = depth == 0 and core.end_progress()
    if seconds and not problem then io.stderr:write(("%s: %.1f s\n"):format(label, seconds)) end
    said = depth > 0 and said or {}
  end)
end

---Says something once in each piece of work.
---@param format string
---@param ... any
function progress.say(format, ...)
  local message = format:format(...)
  if said[message] or progress.silent then return end
  said[message] = #stack > 0
  core.hide_progress()
  io.stdout:flush()
  io.stderr:write(message, "\n")
end

---For the prompt, after an error that may have cut the stages' own clean-up short.
function progress.reset()
  stack, said = {}, {}
  core.end_progress()
end

return progress
