-- facelab's objects are plain tables with one of these metatables, which is all that saving records.
local util = require "facelab.util"

local types = {}

---@type table<string, table>
types.metatables = {}

---@param value any
---@return string # such as "dataset" or "step"; for any other value, Lua's own type
function types.of(value)
  local metatable = getmetatable(value)
  return type(metatable) == "table" and rawget(metatable, "facelab_type") or type(value)
end

---"a dataset", "a number", "nothing"
---@param value any
---@return string
function types.describe(value)
  local name = types.of(value)
  return value == nil and "nothing" or (name:find("^[aeiou]") and "an " or "a ") .. name
end

---Fails unless `value` has the type `wanted`.
---@param value any
---@param wanted string
---@param caller string
function types.expect(value, wanted, caller)
  if types.of(value) ~= wanted then
    util.fail("%s needs a %s, and was given %s", caller, wanted, types.describe(value))
  end
end

---Declares a type. Its methods go in the first table returned.
---@param name string
---@param metatable? table
---@return table methods
---@return table metatable
function types.define(name, metatable)
  local methods = {}
  metatable = metatable or {}
  metatable.facelab_type, metatable.methods, metatable.__name = name, methods, name
  metatable.__index = function(object, key)
    if methods[key] then return methods[key] end
    if metatable.field then return metatable.field(object, key) end
  end
  metatable.__tostring = function(object) return require("facelab.show.display").text(object) end
  metatable.__bor = function(left, right) return require("facelab.fit.pipe")(left, right) end
  types.metatables[name] = metatable
  return methods, metatable
end

return types
