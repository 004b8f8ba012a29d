-- Any value as a tree that JSON can hold, plus named arrays; and back. docs/formats.md describes the tree.
local core = require "facelab.core"
local step = require "facelab.fit.step"
local types = require "facelab.types"
local util = require "facelab.util"

local flatten = {}

local LONG_TEXT, LARGEST_PLAIN = 4096, 99999999999999 -- CJSON keeps 14 digits
local SPECIAL = { inf = math.huge, ["-inf"] = -math.huge, nan = 0 / 0, ["-nan"] = 0 / 0 }

---@param value any
---@return boolean
local function is_text(value)
  return type(value) == "string"
    and #value < LONG_TEXT
    and utf8.len(value) ~= nil
    and not value:find("\0", 1, true)
end

---A fold forgets what it was cut from.
---@param value table
---@return table
local function stored_form(value)
  if types.of(value) == "dataset" and value.whole then
    value = util.copy(value)
    value.whole, value.positions = nil, nil
  end
  return value
end

---@param list any[]
---@return integer? # the length that its strings share, if they are pixels
local function pixel_size(list)
  local size, binary = nil, false
  for _, item in ipairs(list) do
    if item ~= false and (type(item) ~= "string" or #item ~= (size or #item)) then return nil end
    size, binary = item and #item or size, binary or (item and not is_text(item))
  end
  return binary and size or nil
end

---@param root any
---@return table tree
---@return table[] arrays
function flatten.encode(root)
  local queue, numbers, arrays, objects = {}, {}, {}, {}

  local function add_array(value, hint)
    arrays[#arrays + 1] =
      { name = ("%d_%s"):format(#arrays + 1, hint:gsub("[^%w_]", "_"):sub(1, 40)), value = value }
    return arrays[#arrays].name
  end

  local function encode(value, hint)
    local kind = types.of(value)
    if kind == "boolean" or is_text(value) then return value end
    if kind == "string" then return { bytes = add_array(value, hint) } end
    if math.type(value) == "float" then return { float = util.exact(value) } end
    if kind == "number" then
      return value >= -LARGEST_PLAIN and value <= LARGEST_PLAIN and value
        or { integer = tostring(value) }
    end
    if kind ~= "matrix" and type(value) ~= "table" then
      util.fail("'%s' is a %s, which cannot be saved", hint, kind)
    end
    if not numbers[value] then
      queue[#queue + 1] = kind ~= "matrix" and { value, hint } or nil
      numbers[value] = kind == "matrix" and { array = add_array(value, hint) }
        or { object = #queue }
    end
    return numbers[value]
  end

  local function encode_items(value, hint, object)
    local items = {}
    while rawget(value, #items + 1) ~= nil do
      items[#items + 1] = rawget(value, #items + 1)
    end
    local size = pixel_size(items)
    if size then
      object.pixels, object.size =
        add_array(table.concat(util.filter(items, function(item) return item end)), "pixels"), size
      items = util.map(items, function(item) return item ~= false end)
    end
    object.items = items[1] ~= nil and util.map(items, function(item) return encode(item, hint) end)
      or nil
    return #items
  end

  local tree = { value = encode(root, "value") }
  for number, entry in ipairs(queue) do -- the queue grows meanwhile, so depth costs no stack
    local value, object = stored_form(entry[1]), { type = types.of(entry[1]) }
    local count, fields, others = encode_items(value, entry[2], object), {}, {}
    for _, key in ipairs(util.filter(util.keys(value), is_text)) do
      fields[key] = encode(value[key], key)
    end
    for key, item in next, value do
      if not is_text(key) and not (math.type(key) == "integer" and key >= 1 and key <= count) then
        others[#others + 1] = { encode(key, entry[2]), encode(item, entry[2]) }
      end
    end
    object.fields, object.pairs = next(fields) and fields, others[1] and others
    objects[number] = object
  end
  tree.objects = objects[1] and objects
  return tree, arrays
end

---@param object table
---@param items any[]
---@param pixels string
---@return any[]
local function cut_pixels(object, items, pixels)
  local at, size = 0, math.tointeger(object.size)
  return util.map(items, function(present)
    at = at + (present and size or 0)
    return present and pixels:sub(at - size + 1, at)
  end)
end

---@param tree table
---@param arrays table<string, any>
---@return any
function flatten.decode(tree, arrays)
  local tables = util.map(tree.objects or {}, function() return {} end)
  local function decode(node)
    if type(node) == "boolean" or type(node) == "string" then return node end
    if type(node) == "number" then return math.tointeger(node) or node end
    return node.float
        and (SPECIAL[node.float] or tonumber(node.float .. (node.float:find("[.e]") and "" or ".0")))
      or node.integer and tonumber(node.integer)
      or node.object and tables[node.object]
      or arrays[node.array or node.bytes]
      or util.fail("it is damaged: a part is missing")
  end
  for number, object in ipairs(tree.objects or {}) do
    local made, items = tables[number], util.map(object.items or {}, decode)
    table.move(
      object.pixels and cut_pixels(object, items, arrays[object.pixels]) or items,
      1,
      #items,
      1,
      made
    )
    for key, node in pairs(object.fields or {}) do
      made[key] = decode(node)
    end
    for _, pair in ipairs(object.pairs or {}) do
      made[decode(pair[1])] = decode(pair[2])
    end
    if (object.type == "step" or object.type == "model") and made.name then
      step.declaration(made.name)
    end
    if object.type ~= "table" then
      setmetatable(
        made,
        object.type ~= "matrix" and types.metatables[object.type]
          or util.fail("it is damaged: a type is unknown")
      )
    end
  end
  return decode(tree.value)
end

---For another process of this same program.
---@param value any
---@return string
function flatten.to_string(value)
  local tree, arrays = flatten.encode(value)
  local parts = { string.pack("s", require("cjson").encode(tree)) }
  for _, array in ipairs(arrays) do
    local is_bytes = type(array.value) == "string"
    local rows, cols = -1, -1
    if not is_bytes then
      rows, cols = array.value:shape()
    end
    parts[#parts + 1] = string.pack(
      "sjjs",
      array.name,
      rows,
      cols,
      is_bytes and array.value or core.pack(array.value)
    )
  end
  return table.concat(parts)
end

---@param text string
---@return any
function flatten.from_string(text)
  local json, at = string.unpack("s", text)
  local arrays = {}
  while at <= #text do
    local name, rows, cols, bytes
    name, rows, cols, bytes, at = string.unpack("sjjs", text, at)
    arrays[name] = rows < 0 and bytes or core.unpack(bytes, rows, cols)
  end
  return flatten.decode(require("cjson").decode(json), arrays)
end

return flatten
