-- facelab's objects are plain tables with one of these metatables, which is all that saving records.
local manual = require "facelab.manual"
local util = require "facelab.util"

local types = {}

---@type table<string, table>
types.metatables = {}
local names = {} -- by metatable

---@param value any
---@return string # such as "dataset" or "step"; for any other value, Lua's own type
function types.of(value) return names[getmetatable(value) or false] or type(value) end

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
  names[metatable], metatable.methods, metatable.__name = name, methods, name
  metatable.__index = function(object, key)
    if methods[key] then return methods[key] end
    if metatable.field then return metatable.field(object, key) end
  end
  metatable.__tostring = function(object) return require("facelab.show.display").text(object) end
  metatable.__bor = function(left, right) return require("facelab.fit.pipe")(left, right) end
  types.metatables[name] = metatable
  return methods, metatable
end

---Gives a function that adds a method to a type, and its entry to the manual.
---@param name string of the type
---@param variable string what the manual calls a value of it
---@param prelude string the code that makes one, for the examples
---@return fun(method: string, entry: table, body: function)
function types.documented(name, variable, prelude)
  return function(method, entry, body)
    local function checked(self, ...)
      if types.of(self) ~= name then
        util.fail("write %s:%s(...), with a colon", variable, method)
      end
      return body(self, ...)
    end
    types.metatables[name].methods[method] = checked
    entry.name, entry.example = variable .. ":" .. method, prelude .. "\n" .. entry.example
    manual.add(checked, entry)
  end
end

return types
