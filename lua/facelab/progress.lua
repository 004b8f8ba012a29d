-- Nested stages of long work, and messages, on standard error.
local core = require "facelab.core"

local progress = {}

---Set on every MPI rank but the first.
progress.silent = false

local stack, said = {}, {}

---@param stage table
---@param problem any
local function leave(stage, problem)
  for depth = #stack, stage.depth, -1 do
    stack[depth] = nil
  end
  if stage.depth > 1 then return end
  local seconds = core.end_progress()
  if seconds and not problem then io.stderr:write(("%s: %.1f s\n"):format(stage.label, seconds)) end
  said = {}
end

local STAGE, OUTSIDE = { __close = leave }, { label = "", from = 0, to = 1 }

---Enters a stage that is part `part` of `parts` of the present one. Hold the result in a `<close>` variable.
---@param label string
---@param part? integer
---@param parts? integer
---@return table
function progress.stage(label, part, parts)
  local outer = stack[#stack] or OUTSIDE
  local width = (outer.to - outer.from) / (parts or 1)
  local from = outer.from + width * ((part or 1) - 1)
  local is_new = label ~= ""
    and not (", " .. outer.label .. ","):find(", " .. label .. ",", 1, true)
  label = not is_new and outer.label or outer.label == "" and label or outer.label .. ", " .. label
  stack[#stack + 1] =
    setmetatable({ label = label, from = from, to = from + width, depth = #stack + 1 }, STAGE)
  if not progress.silent then core.progress(label, from, from + width) end
  return stack[#stack]
end

---{action(first), ..., action(last)}, each as an equal part of the present stage.
---@param first integer
---@param last integer
---@param action fun(k: integer): any
---@return any[]
function progress.map(first, last, action)
  local values = {}
  for k = first, last do
    local _ <close> = progress.stage("", k - first + 1, last - first + 1)
    values[#values + 1] = action(k)
  end
  return values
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
