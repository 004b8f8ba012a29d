-- Errors, lists and text: the small things that every module needs.
local util = {}

local NOTHING = {}

---Raises an error meant for the user. The shell adds the place in their script.
---@param format string
---@param ... any
---@return any # it never does; this lets it end an `or`
function util.fail(format, ...) error(format:format(...), 0) end

---Calls `action`, and puts `label` before the message of any error.
---@param label string
---@param action function
---@param ... any
---@return any, any
function util.blame(label, action, ...)
  local ok, first, second = pcall(action, ...)
  if ok then return first, second end
  local is_plain = type(first) == "string" and not first:find("interrupted!?$")
  error(is_plain and label .. ": " .. first or first, 0)
end

---A value for a `<close>` variable, which runs `action` however its block ends.
---@param action function
---@return table
function util.on_exit(action) return setmetatable({}, { __close = action }) end

---@param source table
---@param changes? table
---@return table
function util.copy(source, changes)
  local copy = {}
  for key, value in next, source do
    copy[key] = value
  end
  for key, value in next, changes or NOTHING do
    copy[key] = value
  end
  return copy
end

---@param list any[]
---@param transform fun(value: any, index: integer): any
---@return any[]
function util.map(list, transform)
  local mapped = {}
  for i, value in ipairs(list) do
    mapped[i] = transform(value, i)
  end
  return mapped
end

---@param list any[]
---@param keep fun(value: any, index: integer): any
---@return any[]
function util.filter(list, keep)
  local kept = {}
  for i, value in ipairs(list) do
    if keep(value, i) then kept[#kept + 1] = value end
  end
  return kept
end

---The first value that passes, and its position.
---@param list any[]
---@param test fun(value: any, index: integer): any
---@return any, integer?
function util.find(list, test)
  for i, value in ipairs(list) do
    if test(value, i) then return value, i end
  end
  return nil
end

---The position of a name: as it is spelt, or else in any letter case.
---@param names string[]
---@param wanted string
---@return integer?
function util.find_name(names, wanted)
  for i = 1, #names do
    if names[i] == wanted then return i end
  end
  wanted = wanted:lower()
  return (select(2, util.find(names, function(name) return name:lower() == wanted end)))
end

---@param a any[]
---@param b any[]
---@return boolean
function util.same(a, b)
  for i = 1, a == b and 0 or math.max(#a, #b) do
    if a[i] ~= b[i] then return false end
  end
  return true
end

---{1, 2, ..., count}
---@param count integer
---@return integer[]
function util.upto(count)
  local numbers = {}
  for k = 1, count do
    numbers[k] = k
  end
  return numbers
end

---@param ... any[]
---@return any[]
function util.join(...)
  local joined = {}
  for _, list in ipairs { ... } do
    table.move(list, 1, #list, #joined + 1, joined)
  end
  return joined
end

---@param list any[]
---@param first integer
---@param last integer
---@return any[]
function util.slice(list, first, last) return table.move(list, first, math.min(last, #list), 1, {}) end

---@param list any[]
---@param field any
---@return any[]
function util.pluck(list, field)
  local values = {}
  for i, item in ipairs(list) do
    values[i] = item[field]
  end
  return values
end

---Each value's first position.
---@param list any[]
---@return table<any, integer>
function util.positions(list)
  local positions = {}
  for i = #list, 1, -1 do
    positions[list[i]] = i
  end
  return positions
end

---@param list any[]
---@return any[]
function util.unique(list)
  local first = util.positions(list)
  return util.filter(list, function(value, i) return first[value] == i end)
end

---The string keys, sorted.
---@param map table
---@return string[]
function util.keys(map)
  local keys = {}
  for key in next, map do
    if type(key) == "string" then keys[#keys + 1] = key end
  end
  table.sort(keys)
  return keys
end

---"prefix1", "prefix2", ...
---@param prefix string
---@param count integer
---@return string[]
function util.numbered(prefix, count)
  local names = {}
  for k = 1, count do
    names[k] = prefix .. k
  end
  return names
end

---@param text string
---@param separator string one character
---@return string[]
function util.split(text, separator)
  local parts = {}
  for part in (text .. separator):gmatch("([^" .. separator .. "]*)[" .. separator .. "]") do
    parts[#parts + 1] = part
  end
  return parts
end

---"1 row", "1,002 rows"
---@param count number
---@param noun string
---@return string
function util.count(count, noun)
  local digits = ("%d"):format(count):reverse():gsub("%d%d%d", "%0,"):reverse():gsub("^,", "")
  return digits .. " " .. noun .. (count == 1 and "" or noun:find("s$") and "es" or "s")
end

---The first few of a list, with the rest counted.
---@param list any[]
---@param most integer
---@return string
function util.some(list, most)
  local shown = table.concat(util.map(util.slice(list, 1, most), tostring), ", ")
  return #list > most and ("%s and %d more"):format(shown, #list - most) or shown
end

---A number with at most `digits` significant digits and a point, whatever the locale.
---@param value number
---@param digits integer
---@return string
function util.number(value, digits)
  if math.type(value) == "integer" then return tostring(value) end
  return (("%." .. digits .. "g"):format(value):gsub(",", "."))
end

---The shortest such text that reads back as the same number.
---@param value number
---@return string
function util.exact(value)
  local short = util.number(value, 15)
  return tonumber(short) == value and short or util.number(value, 17)
end

return util
