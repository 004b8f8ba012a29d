-- Errors as users see them: a line or two, with the place in their code and the name that they may have meant.
local complete = require "facelab.shell.complete"
local core = require "facelab.core"
local hints = require "facelab.hints"
local manual = require "facelab.manual"
local screen = require "facelab.show.screen"
local util = require "facelab.util"

local errors = {}

---@type string? of the last error
errors.traceback = nil

---@param message string
---@param source? string what was typed
---@return string
local function suggestion(message, source)
  local kind, name = message:match("nil value %((%a+) '([%w_]+)'%)")
  if not name then return "" end
  local owner, joint = (source or ""):match("([%a_][%w_.]*)([.:])" .. name .. "%f[^%w_]")
  local nearest = hints.nearest(
    name,
    kind == "global" and util.keys(_G) or owner and complete.members(owner, joint) or {}
  )
  if nearest then
    return ("; did you mean %s?"):format(kind ~= "global" and owner .. joint .. nearest or nearest)
  end
  if kind == "method" then
    local methods = owner and complete.members(owner, joint) or {}
    return methods[1] and ("; %s has %s"):format(owner, util.some(methods, 24)) or ""
  end
  local names = util.join(
    { "fl.extract", "fl.select", "fl.project", "fl.train", "fl.simulate" },
    util.pluck(manual.entries, "name")
  )
  local endings = util.map(names, function(each) return each:match("[^.:]*$") end)
  nearest = hints.nearest(name, endings)
  return nearest and ("; did you mean %s?"):format(names[util.positions(endings)[nearest]]) or ""
end

---The innermost place that is in a user's file.
---@param traceback string
---@return string?
local function users_place(traceback)
  for place in traceback:gmatch("\n\t([^\n]-:%d+): in ") do
    if not place:find("^%[facelab%]") then return not place:find("^prompt:") and place or nil end
  end
  return nil
end

---@param failure {[1]: any, [2]: string} from console.protect
---@param source? string
---@return string
function errors.explain(failure, source)
  if type(failure) ~= "table" then return "interrupted" end
  local message = tostring(failure[1])
  errors.traceback = message .. "\n" .. failure[2]
  message = message:gsub("^prompt:%d+: ", ""):gsub("%[facelab%]/[%w/]+%.lua:%d+: ", "")
  local place = not message:find("^[^\n]-:%d+: ") and users_place(failure[2])
  local plain =
    message:gsub("attempt to call a nil value %(method ('[%w_]+')%)", "there is no method %1")
  return (place and place .. ": " or "") .. plain .. suggestion(message, source)
end

---@param label string
---@param message string
function errors.report(label, message)
  io.stdout:flush()
  core.hide_progress()
  local lines = util.map(
    util.split(message, "\n"),
    function(line) return (screen.harmless(line:gsub("\t", "  "))) end
  )
  io.stderr:write(
    screen.paint({ colour = screen.has_colour(2) }, "red", label .. ":"),
    " ",
    table.concat(lines, "\n"),
    "\n"
  )
end

return errors
