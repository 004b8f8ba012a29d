-- Finished pieces of an evaluation, kept on disk: one small file each, named by all that it depends on.
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local flab = require "facelab.io.flab"
local progress = require "facelab.progress"
local util = require "facelab.util"

local checkpoint = {}

---Stands for a dataset's rows, features, columns and roles.
---@param data Dataset
---@return integer
function checkpoint.key_of(data)
  local key = dataset.key(data.key, data.target, data.subject, data.kind, data.positive)
  for _, each in ipairs(data.columns) do
    key = dataset.key(key, each.name, each.values, table.concat(each.levels or {}, "\0"))
  end
  return key
end

---Wraps `compute` so that each piece is read from `folder` if it is there, and written there if not.
---@param folder string
---@param keys integer[] one for each piece
---@param compute fun(k: integer): table
---@return fun(k: integer): table
function checkpoint.around(folder, keys, compute)
  if core.file_kind(folder) == "file" then
    util.fail("checkpoint: %s is a file, and a folder is needed", folder)
  end
  core.make_folder(folder)
  local names = util.map(keys, function(key) return ("%014x.flab"):format(key) end)
  local present = util.filter(
    core.list_folder(folder),
    function(name) return name:find("^%x+%.flab$") end
  )
  local kept = util.positions(present)
  local done = #util.filter(names, function(name) return kept[name] end)
  if done > 0 then
    progress.say("checkpoint: %d of %s are done already", done, util.count(#keys, "fit"))
  elseif #present > 0 then
    progress.say(
      "checkpoint: the data or pipeline has changed since %s was written; starting afresh",
      folder
    )
  end
  return function(k)
    local path = folder .. "/" .. names[k]
    if kept[names[k]] then
      local intact, piece = pcall(flab.read, path)
      if intact then return piece end
      if tostring(piece):find("interrupted") then error(piece, 0) end
    end
    local piece = compute(k)
    flab.write(piece, path)
    return piece
  end
end

return checkpoint
