-- The prompt's history: a line of the file for each block. Each is appended with one write, so two
-- shells can share it.
local core = require "facelab.core"
local util = require "facelab.util"

local history = {}
local KEPT_BYTES = 1 << 18

---A folder of facelab's under one of the XDG base folders.
---@param variable string
---@param usual string below the home folder
---@return string
function history.folder(variable, usual)
  local base = os.getenv(variable) or ""
  return (base:find("^/") and base or (os.getenv("HOME") or ".") .. "/" .. usual) .. "/facelab"
end

local folder = history.folder("XDG_STATE_HOME", ".local/state")

---The latest blocks, oldest first.
---@return string[]
function history.read()
  local file <close> = io.open(folder .. "/history", "rb")
  if not file then return {} end
  local start = file:seek("set", math.max(file:seek("end") - KEPT_BYTES, 0))
  local lines = util.split(file:read("a") or "", "\n")
  return util.map(
    util.slice(lines, start > 0 and 2 or 1, #lines - 1),
    function(line) return (line:gsub("\\(.)", { n = "\n", ["\\"] = "\\" })) end
  )
end

---A home folder that cannot be written to leaves the history in memory alone.
---@param block string
function history.append(block)
  local file <close> = pcall(core.make_folder, folder) and io.open(folder .. "/history", "ab")
    or nil
  if not file then return end
  file:setvbuf("no")
  file:write(block:gsub("[\\\n]", { ["\n"] = "\\n", ["\\"] = "\\\\" }) .. "\n")
end

return history
