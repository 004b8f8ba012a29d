-- An annotation column: numbers, or text held as the numbers of its levels.
local core = require "facelab.core"
local matrix = require "facelab.matrix"
local types = require "facelab.types"
local util = require "facelab.util"

---@class Column
---@field name string
---@field values Matrix
---@field levels? string[]
---@field ordered? boolean whether the levels' order means something
---@field declared? boolean whether the file listed the levels, in an order that kind = "ordinal" may adopt
---@field was_target? boolean
---@field ranges? boolean whether its words look like 3-7 or 66+
---@field edges? number[] where data:bin cut the values
---@field stray? string an error, should this mixture of numbers and words be used as numbers

local column = {}

---Numbers a list's texts by first appearance.
---@param name string
---@param list any[]
---@param count integer
---@return Column
local function of_texts(name, list, count)
  local levels, numbers, codes = {}, {}, {}
  for i = 1, count do
    local text = list[i]
      and list[i] ~= ""
      and (type(list[i]) == "number" and util.exact or tostring)(list[i])
    if text and not numbers[text] then
      levels[#levels + 1], numbers[text] = text, #levels + 1
    end
    codes[i] = text and numbers[text] or false
  end
  return { name = name, values = core.matrix(codes), levels = levels }
end

---@param name string
---@param list any a list of `count` numbers or texts, with false for a missing one; or a matrix
---@param count integer
---@return Column
function column.new(name, list, count)
  if (types.of(list) ~= "matrix" and type(list) ~= "table") or #list ~= count then
    util.fail(
      "the column '%s' must be a list of %s, one for each row",
      name,
      util.count(count, "value")
    )
  end
  if types.of(list) == "matrix" then return { name = name, values = list:columns(1) } end
  for i = 1, count do
    local kind = type(list[i])
    if kind == "string" then return of_texts(name, list, count) end
    if kind ~= "number" and list[i] ~= false then
      util.fail(
        "the column '%s' has %s in row %d; use numbers or text, and false for a missing value",
        name,
        types.describe(list[i]),
        i
      )
    end
  end
  return { name = name, values = core.matrix(list) }
end

---@param self Column
---@param rows Matrix may hold missing values
---@return Column
function column.take(self, rows)
  return util.copy(self, { values = core.gather_rows(self.values, rows) })
end

---Values in the column's own terms, as a list.
---@param self {levels: string[]?}
---@param values Matrix
---@return any[]
function column.spell(self, values) return core.list(values, self.levels) end

---The same column over other levels. `rename` gives each old level's new spelling.
---@param self Column
---@param levels string[]
---@param rename? table<string, string>
---@return Column
function column.relevel(self, levels, rename)
  local place = util.positions(levels)
  local codes = util.map(
    self.levels,
    function(level) return place[rename and rename[level] or level] or false end
  )
  return util.copy(self, { values = core.gather_rows(codes, self.values), levels = levels })
end

---The distinct values that occur, ascending, and their spellings.
---@param self Column
---@return Matrix, any[]
function column.distinct(self)
  local values = self.values:distinct()
  return values, column.spell(self, values)
end

---@param self Column
---@return Column
function column.as_text(self)
  if self.levels then return self end
  local values, labels = column.distinct(self)
  return {
    name = self.name,
    values = core.match(self.values, values),
    levels = util.map(labels, util.exact),
  }
end

---The column's values in the numbering of another, matched by spelling. Unknown texts are numbered on from there.
---@param self Column
---@param other {levels: string[]?}
---@return Matrix values
---@return string[]? levels
function column.in_terms_of(self, other)
  if not other.levels and not self.levels then return self.values end
  if not other.levels then
    return core.gather_rows(
      util.map(self.levels, function(level) return tonumber(level) or math.huge end),
      self.values
    )
  end
  self = column.as_text(self)
  local levels = util.unique(util.join(other.levels, self.levels))
  return column.relevel(self, levels).values, levels
end

---The number that stands for a label, if the column has such a one.
---@param self Column
---@param label any
---@return number?
function column.value_of(self, label)
  if not self.levels then return tonumber(label) end
  return util.find_name(self.levels, tostring(label))
end

---One column of 0 and 1 for each of `among`.
---@param values Matrix
---@param among Matrix
---@return Matrix
function column.indicators(values, among) return values:eq(among:transpose()) end

---For each of `among`, how often it occurs.
---@param values Matrix
---@param among Matrix
---@return Matrix
function column.tally(values, among)
  return core.tabulate { down = core.match(values, among), rows = #among }
end

---@param name string
---@param count integer
---@return Column
function column.empty(name, count) return { name = name, values = matrix.missing(count) } end

---@param edges any
---@param caller string
function column.check_edges(edges, caller)
  local list = type(edges) == "table" and edges or {}
  for k = 1, math.max(#list, 1) do
    if type(list[k]) ~= "number" or (list[k] > (list[k - 1] or -math.huge)) == false then
      util.fail("%s needs a list of rising numbers, such as {5, 10, 15}", caller)
    end
  end
end

return column
