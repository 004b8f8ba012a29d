-- Lua's own tables, as code that fits the terminal.
local brief = require "facelab.show.brief"
local screen = require "facelab.show.screen"
local types = require "facelab.types"
local util = require "facelab.util"

local MOST_ITEMS, MOST_DEPTH = 20, 3

---The keys in a steady order, and how many of them are the list's.
---@param value table
---@return any[], integer
local function ordered_keys(value)
  local keys, count = {}, 0
  while rawget(value, count + 1) ~= nil do
    count = count + 1
  end
  for key in next, value do
    if not (math.type(key) == "integer" and key >= 1 and key <= count) then
      keys[#keys + 1] = key
    end
  end
  table.sort(keys, function(a, b)
    if type(a) == type(b) and (type(a) == "number" or type(a) == "string") then return a < b end
    return type(a) < type(b)
  end)
  return util.join(util.upto(count), keys), count
end

---A plain table, on one line if it fits. `budget.items` bounds the whole, however it is nested.
---@param value any
---@param on Screen
---@param path table<table, boolean> the tables that this one is inside
---@param depth integer
---@param budget {items: number}
---@return string
local function nested(value, on, path, depth, budget)
  local metatable = getmetatable(value)
  if
    types.of(value) ~= "table" or (type(metatable) == "table" and rawget(metatable, "__tostring"))
  then
    return math.type(value) == "float" and util.number(value, 7) or brief(value)
  end
  if path[value] then return "<cycle>" end
  local keys, count = ordered_keys(value)
  local bounded, parts, short = on.rows < math.huge, {}, true
  local most = depth >= (bounded and MOST_DEPTH or 30) and 0
    or bounded and (#keys > count and MOST_ITEMS or 5 * MOST_ITEMS)
    or math.huge
  path[value] = true
  for k, key in ipairs(keys) do
    if k > most or budget.items <= 0 then break end
    local label = k <= count and ""
      or (type(key) == "string" and key:find("^[%a_][%w_]*$") and key or "[" .. brief(key) .. "]")
        .. " = "
    parts[k] = label .. nested(rawget(value, key), on, path, depth + 1, budget)
    short = short and k <= count and #parts[k] < 30 and not parts[k]:find("[\n ]")
    budget.items = budget.items - (short and 0.2 or 1)
  end
  path[value] = nil
  parts[#parts + 1] = #parts < #keys and ("… %d more"):format(#keys - #parts) or nil
  local line, indent, width =
    table.concat(parts, ", "), ("  "):rep(depth + 1), math.min(on.width, 100)
  if #line + #indent + 12 <= width and not line:find("\n") then return "{" .. line .. "}" end
  local body = short and screen.wrap(line, width, indent)
    or indent .. table.concat(parts, ",\n" .. indent)
  return "{\n" .. body .. "\n" .. indent:sub(3) .. "}"
end

---@param value table
---@param on Screen
---@return string
return function(value, on)
  return nested(value, on, {}, 0, { items = on.rows < math.huge and 1.5 * on.rows or 1e6 })
end
