-- The functions that the prompt adds to the globals.
local brief = require "facelab.show.brief"
local core = require "facelab.core"
local errors = require "facelab.shell.errors"
local manual = require "facelab.manual"
local memo = require "facelab.fit.memo"
local paths = require "facelab.io.paths"
local report = require "facelab.show.report"
local screen = require "facelab.show.screen"
local types = require "facelab.types"
local util = require "facelab.util"

local commands = { globals = {} }

---The statements that ran without error, as Lua.
---@type string[]
commands.transcript = {}

---The globals as they were before the user's first line.
commands.initial = {}

---@param name string
---@param usage string
---@param summary string
---@param action function
local function command(name, usage, summary, action)
  commands.globals[name] = action
  manual.add(action, { name = name, usage = usage, summary = "At the prompt: " .. summary })
end

---@param bytes number
---@return string
local function size_text(bytes)
  return bytes >= 1e9 and ("%.1f GB"):format(bytes / 1e9)
    or bytes >= 1e6 and ("%.1f MB"):format(bytes / 1e6)
    or bytes >= 1e3 and ("%.0f kB"):format(bytes / 1e3)
    or ""
end

command("who", "who()", "lists your variables, with their sizes.", function()
  local names = util.filter(
    util.keys(_G),
    function(name) return rawget(_G, name) ~= commands.initial[name] and name ~= "_" end
  )
  local listing = report.new(
    { "name", "value", "size" },
    util.map(names, function(name)
      local value = rawget(_G, name)
      local size = type(value) == "string" and #value or memo.weigh(value, 6)
      return {
        name = name,
        value = types.of(value) == "table"
            and "table: " .. util.count(math.max(rawlen(value), #util.keys(value)), "item")
          or brief(value),
        size = size_text(size),
      }
    end)
  )
  screen.page(
    #names > 0 and report.text(listing, util.copy(screen.current(), { rows = math.huge }))
      or "There are no variables yet."
  )
end)

command(
  "traceback",
  "traceback()",
  "shows the calls that led to the last error.",
  function() screen.page(errors.traceback or "There has been no error.") end
)

command(
  "save_script",
  "save_script(path)",
  "writes the lines that ran without error as a script that replays them.",
  function(path)
    core.write_file(
      paths.expand(path, "save_script"),
      table.concat(commands.transcript, "\n") .. "\n"
    )
  end
)

command(
  "tour",
  "tour()",
  "walks through a whole study on simulated faces.",
  function() require("facelab.shell.tour")() end
)

return commands
