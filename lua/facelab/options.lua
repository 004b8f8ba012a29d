-- Option tables, checked against their declarations.
local hints = require "facelab.hints"
local types = require "facelab.types"
local util = require "facelab.util"

---@class Option
---@field [1] string its name
---@field doc? string
---@field default? any
---@field type? string Lua's or facelab's type, or "integer"; several are joined with "|"; else the default's
---@field choices? any[]
---@field takes? string all that in words, where they cannot be worked out
---@field min? number
---@field above? number
---@field max? number
---@field below? number
---@field idle? {[1]: string, [2]: any} an earlier option, and the value of it under which this one does nothing

local options = {}

---@param option Option
---@return string
local function type_of(option)
  return option.type
    or math.type(option.default) == "integer" and "integer"
    or option.default ~= nil and type(option.default)
    or "any"
end

---@param value any
---@return string
local function quoted(value)
  if type(value) == "string" then return ('"%s"'):format(value) end
  return (type(value) == "number" or type(value) == "boolean") and tostring(value)
    or types.describe(value)
end

---What the option takes, in words.
---@param option Option
---@return string
function options.describe(option)
  if option.takes then return option.takes end
  if option.choices then return table.concat(util.map(option.choices, quoted), " or ") end
  local words = {
    integer = "a whole number",
    boolean = "true or false",
    any = "anything",
    table = "a table",
  }
  local text = type_of(option)
    :gsub("%a+", function(name) return words[name] or ("a " .. name) end)
    :gsub("|", " or ")
  for _, bound in ipairs {
    { "min", " from " },
    { "above", " above " },
    { "max", " up to " },
    { "below", " and below " },
  } do
    if option[bound[1]] then text = text .. bound[2] .. option[bound[1]] end
  end
  return text
end

---@param option Option
---@param value number
---@return boolean
local function in_range(option, value)
  return value > (option.above or -math.huge)
    and value < (option.below or math.huge)
    and value >= (option.min or value)
    and value <= (option.max or value)
end

---@param option Option
---@param value any
---@return any # the value, a whole number as an integer; nil if it is not allowed
local function admit(option, value)
  if option.choices then return util.positions(option.choices)[value] and value end
  for name in type_of(option):gmatch("%a+") do
    if type(value) == "number" and (name == "number" or name == "integer") then
      local whole = math.tointeger(value)
      if in_range(option, value) and (whole or name == "number") then return whole or value end
    elseif name == "any" or types.of(value) == name then
      return value
    end
  end
  return nil
end

---@param caller string
---@param option Option
---@param value any
---@return any
function options.check_one(caller, option, value)
  local admitted = admit(option, value)
  if admitted == nil then
    util.fail(
      "%s: %s must be %s, not %s",
      caller,
      option[1],
      options.describe(option),
      quoted(value)
    )
  end
  return admitted
end

---The options given, checked, with the defaults filled in.
---@param caller string
---@param declared Option[]
---@param given? table
---@param with_axes? boolean whether fl.vary and fl.tune are allowed
---@return table
function options.check(caller, declared, given, with_axes)
  local names = util.pluck(declared, 1)
  if given ~= nil and (types.of(given) ~= "table" or given[1] ~= nil) then
    util.fail(
      "%s takes named options%s, and was given %s",
      caller,
      names[1] and (", as in {%s = ...}"):format(names[1]) or "",
      types.of(given) == "table" and "a list" or quoted(given)
    )
  end
  local known, checked = util.positions(names), {}
  for _, name in ipairs(util.keys(given or {})) do
    if not known[name] then
      util.fail("%s has no option '%s'%s", caller, name, hints.suggest(name, names))
    end
  end
  for _, option in ipairs(declared) do
    local value = given and given[option[1]]
    if value == nil then
      value = option.default
    elseif with_axes and types.of(value) == "axis" then
      for _, candidate in ipairs(value.values) do
        options.check_one(caller, option, candidate)
      end
    elseif
      with_axes
      and types.of(value) == "table"
      and value[1]
      and admit(option, value[1])
      and not admit(option, value)
    then
      util.fail(
        "%s: for several values of %s, write fl.vary{...} or fl.tune{...}",
        caller,
        option[1]
      )
    else
      value = options.check_one(caller, option, value)
    end
    if value ~= nil and option.idle and checked[option.idle[1]] == option.idle[2] then
      util.fail(
        "%s: %s does nothing while %s is %s",
        caller,
        option[1],
        option.idle[1],
        quoted(option.idle[2])
      )
    end
    checked[option[1]] = value
  end
  return checked
end

---@type Option
options.SEED = { "seed", default = 1, doc = "The same seed gives the same result." }

return options
