-- The matrix type's methods and operators. Each is one or two calls into C.
local core = require "facelab.core"
local manual = require "facelab.manual"
local types = require "facelab.types"
local util = require "facelab.util"

---@class Matrix
---@field [any] any
---@operator add(any): Matrix
---@operator sub(any): Matrix
---@operator mul(any): Matrix
---@operator div(any): Matrix
---@operator pow(any): Matrix
---@operator unm: Matrix
---@operator len: integer

local Matrix, metatable = types.define("matrix", core.matrix_type)
local matrix = {}

for event, operator in pairs { __add = "+", __sub = "-", __mul = "*", __div = "/", __pow = "^" } do
  metatable[event] = function(left, right) return core.combine(left, operator, right) end
end
for name, operator in pairs {
  eq = "==",
  lt = "<",
  le = "<=",
  at_least = "max",
  at_most = "min",
  fill = "fill",
} do
  Matrix[name] = function(left, right) return core.combine(left, operator, right) end
end
for name, operator in pairs { gt = "<", ge = "<=" } do
  Matrix[name] = function(left, right) return core.combine(right, operator, left) end
end
for _, name in ipairs { "abs", "sqrt", "exp", "log", "cos", "round", "present" } do
  Matrix[name] = function(values) return core.map(values, name) end
end

---One value a column; a number if there is just one.
---@param row Matrix
---@return any
local function per_column(row)
  if select(2, core.shape(row)) == 1 then return core.at(row, 1) end
  return row
end

local STATISTICS = util.positions { "count", "sum", "mean", "std", "min", "max" }

---The named statistics of each column, a row each, from one pass.
---@param values any
---@param ... string
---@return Matrix ...
function matrix.statistics(values, ...)
  local summary = core.summarise(values)
  return table.unpack(
    util.map({ ... }, function(name) return core.gather_rows(summary, STATISTICS[name]) end)
  )
end

for name in pairs(STATISTICS) do
  Matrix[name] = function(values) return per_column((matrix.statistics(values, name))) end
end

function metatable.__unm(values) return values * -1 end
function metatable.__len(values) return (core.shape(values)) end

---matrix[i] is a column's i-th value, or the i-th row as a list.
function metatable.field(values, i)
  if math.type(i) ~= "integer" or i < 1 or i > #values then return nil end
  if values:width() == 1 then return core.at(values, i) end
  return values:row(i)
end

Matrix.shape, Matrix.get, Matrix.transpose, Matrix.dot =
  core.shape, core.at, core.transpose, core.product
Matrix.order = core.order
Matrix.take, Matrix.columns, Matrix.which, Matrix.distinct =
  core.view_rows, core.columns, core.which, core.distinct

---@return integer
function Matrix:width() return (select(2, core.shape(self))) end

---@return any[]
function Matrix:list() return core.list(self) end

---@param i integer
---@return any[]
function Matrix:row(i) return core.list(core.view_rows(self, i)) end

---@param j integer
---@return any[]
function Matrix:column(j) return core.list(core.columns(self, j)) end

---@return any[][]
function Matrix:rows()
  local rows = {}
  for i = 1, #self do
    rows[i] = self:row(i)
  end
  return rows
end

---The same values, row by row, in another shape.
---@param rows integer
---@param cols integer
---@return Matrix
function Matrix:reshape(rows, cols)
  if rows * cols ~= #self * self:width() then
    util.fail("a %d by %d matrix cannot become %s by %s", #self, self:width(), rows, cols)
  end
  return core.unpack(core.pack(self), rows, cols)
end

---@param share number
---@return any
function Matrix:quantile(share) return per_column(core.quantiles(self, share)) end

---@return any
function Matrix:median() return self:quantile(0.5) end

---@param top? integer
---@param bottom? integer
---@param left? integer
---@param right? integer
---@return Matrix
function Matrix:slice(top, bottom, left, right)
  return self
    :take(matrix.range(top or 1, bottom or #self))
    :columns(matrix.range(left or 1, right or self:width()))
end

---A column of the whole numbers from `first` to `last`.
---@param first integer
---@param last integer
---@return Matrix
function matrix.range(first, last) return core.filled(math.max(last - first + 1, 0), 1, first, 1) end

---A column of `count` missing values.
---@param count integer
---@return Matrix
function matrix.missing(count) return core.filled(count, 1, 0 / 0) end

---`values`, made missing where `kept` is 0.
---@param values Matrix
---@param kept Matrix
---@return Matrix
function matrix.only(values, kept) return values * (kept / kept) end

---Puts the rows of `values` at `positions` among `count` rows; the others are missing.
---@param values Matrix
---@param positions Matrix
---@param count integer
---@return Matrix
function matrix.scatter(values, positions, count)
  return core.gather_rows(values, core.match(matrix.range(1, count), positions))
end

---1 where a value is one of `among`.
---@param values Matrix
---@param among any
---@return Matrix
function matrix.among(values, among) return core.match(values, among):present() end

---@param values any
---@return Matrix
function matrix.new(values)
  if types.of(values) == "dataset" then return values:matrix() end
  if types.of(values) ~= "matrix" then types.expect(values, "table", "fl.matrix") end
  return (util.blame("fl.matrix", core.matrix, values))
end

manual.add(matrix.new, {
  name = "fl.matrix",
  usage = "fl.matrix(rows)",
  summary = "An immutable matrix of numbers, from a list of rows, a list (one column) or a dataset.",
  details = [[
The operators + - * / ^ work value by value; a single row, column or number is repeated to fit.
Access: #m, m[i], :shape(), :get(i, j), :row(i), :column(j), :rows(), :list().
Parts: :take(rows), :columns(list), :slice(top, bottom, left, right), :transpose(), :reshape(rows, columns).
Statistics of each column, skipping missing values: :count(), :sum(), :mean(), :std(), :min(), :max(), :median(), :quantile(share). They give one row, or a number for one column.
Functions: :abs(), :sqrt(), :exp(), :log(), :cos(), :round(), :at_least(x), :at_most(x), :fill(x), :distinct(); :order() lists the positions of the values, ascending.
Tests, as 1 or 0: :eq(x), :lt(x), :le(x), :gt(x), :ge(x), :present(); :which() lists where the ones are.
The matrix product is a:dot(b).]],
  example = [[
m = fl.matrix{{1, 2}, {3, 4}, {5, 9}}
centred = m - m:mean()
print(centred:transpose():dot(centred) / #m)]],
})

return matrix
