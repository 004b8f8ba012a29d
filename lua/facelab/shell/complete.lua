-- TAB. Values are looked up with rawget alone, so no code of the user's ever runs.
local manual = require "facelab.manual"
local step = require "facelab.fit.step"
local types = require "facelab.types"
local util = require "facelab.util"

local complete = {}

local KEYWORDS = {
  "function",
  "local",
  "return",
  "then",
  "else",
  "elseif",
  "while",
  "repeat",
  "until",
  "true",
  "false",
}
local PUBLIC = {
  dataset = { "features", "graph", "kind", "subject", "target" },
  model = { "options", "target", "tuned" },
  result = { "baseline", "protocol", "shared_subjects", "varied" },
}
local COLUMN_OPTIONS = util.positions {
  "target",
  "subject",
  "features",
  "x",
  "y",
  "z",
  "colour",
  "match",
  "columns",
  "targets",
  "captions",
}

---The value that a chain of names and numbers, such as result[1].sd, stands for.
---@param path string
---@return any
function complete.resolve(path)
  local value = _G ---@type any
  for key in path:gmatch("[%w_]+") do
    if type(value) ~= "table" then return nil end
    value = rawget(value, math.tointeger(tonumber(key)) or key)
  end
  return value
end

---@param value any
---@return table
local function methods_of(value)
  local metatable = debug.getmetatable(value) or {}
  local index = rawget(metatable, "__index")
  return rawget(metatable, "methods") or type(index) == "table" and index or {}
end

---@param model Model
---@return string[]
local function model_fields(model)
  local fields = {}
  for _, member in ipairs(step.list(model)) do
    fields = util.join(fields, util.keys(step.declaration(member.name).fields or {}))
  end
  return fields
end

---The names that may follow `path` and a dot or a colon.
---@param path string
---@param joint string
---@return string[]
function complete.members(path, joint)
  local value = complete.resolve(path)
  local kind = types.of(value)
  local own = PUBLIC[kind] or type(value) == "table" and util.keys(value) or {}
  if joint == ":" then
    return util.join(
      util.keys(methods_of(value)),
      kind == "table"
          and util.filter(own, function(key) return type(rawget(value, key)) == "function" end)
        or {}
    )
  end
  return util.join(
    own,
    kind == "model" and model_fields(value)
      or kind == "result" and #value == 1 and util.keys(value[1])
      or {}
  )
end

---The entry for the call that the cursor is inside, and how many braces deep it is there.
---@param before string
---@return Entry?, integer
local function enclosing_call(before)
  local text, depth = before:gsub('"[^"]*"', '""'):gsub("'[^']*'", "''"), 0
  text = text:gsub("%b()", "_"):gsub("%b{}", "_")
  for at = #text, 1, -1 do
    local mark = text:sub(at, at)
    depth = depth + (mark == "{" and 1 or 0)
    local head = (mark == "{" or mark == "(") and text:sub(1, at - 1)
    local method, name =
      head and head:match(":([%w_]+)%s*$"), head and head:match("([%a_][%w_.]*)%s*$")
    if method then
      return manual.index["data:" .. method]
        or manual.index["step:" .. method]
        or manual.index["result:" .. method],
        depth
    end
    if name and not text:sub(1, at - 1):find("=%s*$") then
      return manual.index[complete.resolve(name) or 0], depth
    end
  end
  return nil, depth
end

---The columns of the datasets and results that the line mentions, or else of all.
---@param before string
---@return string[]
local function column_names(before)
  local function names_in(variables)
    local names = {}
    for _, variable in ipairs(variables) do
      local value = rawget(_G, variable)
      local holder = types.of(value) == "dataset" and value
        or types.of(value) == "result" and value.held_out
      names = holder
          and util.join(names, util.pluck(holder.columns, "name"), holder.feature_names or {})
        or names
    end
    return names
  end
  local mentioned = names_in(util.split(before:gsub("[^%w_]+", " "), " "))
  return #mentioned > 0 and mentioned or names_in(util.keys(_G))
end

---@param before string up to and with the opening quote
---@return string[]? # nil for a file's path
local function in_string(before)
  local head = before:sub(1, -2)
  local entry, key = enclosing_call(head), head:match("([%w_]+)%s*=%s*{?[^{}=]*$")
  local option = util.find(entry and entry.options or {}, function(each) return each[1] == key end)
  if option and option.choices then return util.map(option.choices, tostring) end
  if head:find("help%s*%(?%s*$") then
    return util.map(manual.entries, function(each) return each.name:match("[^.:]*$") end)
  end
  if
    (option and COLUMN_OPTIONS[key])
    or head:find(":column%s*%(?$")
    or head:find(":by%s*%(?$")
    or head:find(":matrix%s*%(?$")
  then
    return column_names(before)
  end
  return nil
end

---@param before string
---@return string[]?
local function candidates(before)
  if before:gsub('"[^"]*"', ""):gsub("'[^']*'", ""):find("[\"']$") then return in_string(before) end
  local path, joint = before:match("([%a_][%w_.%[%]]*)([.:])$")
  if path then return complete.members(path, joint) end
  if before:find("[)}]:$") then
    return util.join(util.keys(types.metatables.dataset.methods), { "fit", "predict" })
  end
  local entry, depth = enclosing_call(before)
  if entry and entry.options and depth == 1 and before:find("[{,]%s*$") then
    local names = util.map(entry.options, function(option) return option[1] .. " = " end)
    return entry.options[1][1] == "parts" and util.join(names, util.keys(_G)) or names
  end
  return util.join(util.keys(_G), KEYWORDS)
end

---@param before string the line up to the word
---@param word string
---@return string[]? # nil for a file's path
function complete.matches(before, word)
  local names = candidates(before)
  return names
    and util.unique(util.filter(names, function(name) return name:sub(1, #word) == word end))
end

return complete
