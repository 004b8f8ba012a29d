-- fl.halves: the alternating protocol.
local column = require "facelab.data.column"
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local manual = require "facelab.manual"
local matrix = require "facelab.matrix"
local options = require "facelab.options"
local types = require "facelab.types"
local util = require "facelab.util"

local halves = {}
local _, metatable = types.define("halves")

---Each row's stratum, and each stratum's share of a half.
---@param data Dataset
---@param ratios table<string, table>
---@return Matrix, number[]
local function strata_of(data, ratios)
  local stratum, shares = core.filled(#data, 1, 0), { 1 }
  for _, name in ipairs(util.keys(ratios)) do
    local each, parts, values, total = dataset.column(data, name), {}, {}, 0
    for label, part in pairs(ratios[name]) do
      local value = column.value_of(each, label) or math.huge
      if each.values:eq(value):max() == 0 then
        util.fail(
          "fl.halves: '%s' has no value '%s'; it has %s",
          each.name,
          label,
          util.some(select(2, column.distinct(each)), 8)
        )
      end
      values[#values + 1], parts[value], total = value, part, total + part
    end
    table.sort(values)
    stratum = stratum * #values + core.match(each.values, values) - 1
    shares = (core.matrix(shares) * {
      util.map(values, function(value) return parts[value] / total end),
    }):list()
  end
  return stratum + 1, shares
end

---@param data Dataset
---@param groups Matrix
---@param wanted table
---@param seed integer
---@return Split[]
function halves.splits(data, groups, wanted, seed)
  local strata, shares = strata_of(data, wanted.ratios or {})
  local matched = wanted.match and dataset.column(data, wanted.match)
    or dataset.find_column(data, "age")
    or dataset.target(data)
  core.seed(seed)
  local half = core.choose_halves(groups, strata, shares, matched.values, wanted.size or #data)
  return util.map({ 1, 2 }, function(k)
    local train = half:eq(k):which()
    if #train == 0 then
      util.fail("fl.halves: there are too few subjects to fill both halves in these ratios")
    end
    return { train = train, test = matrix.among(groups, groups:take(train)):eq(0):which() }
  end)
end

local HALVES = {
  {
    "ratios",
    type = "table",
    doc = "For some columns, the parts of each value in a half, as in {gender = {M = 3, F = 1}}. Rows with other values are only tested on.",
  },
  {
    "size",
    type = "integer",
    min = 1,
    doc = "The most rows in a half; by default as many as the scarcest kind allows.",
  },
  {
    "match",
    type = "string",
    doc = "The column to distribute alike in both halves; by default age, or else the target.",
  },
}

---@param given? table
---@return table
function halves.new(given)
  local wanted = options.check("fl.halves", HALVES, given)
  for name, parts in pairs(wanted.ratios or {}) do
    if type(name) ~= "string" or type(parts) ~= "table" or not next(parts) then
      util.fail("fl.halves: ratios is written as in {gender = {M = 3, F = 1}}")
    end
    for _, part in pairs(parts) do
      options.check_one("fl.halves", { "each ratio", type = "number", above = 0 }, part)
    end
  end
  return setmetatable(wanted, metatable)
end

manual.add(halves.new, {
  name = "fl.halves",
  summary = "For fl.evaluate's folds: the alternating protocol of Kempfert et al. 2019, section 5.2.",
  details = "Two halves of one size and make-up share no subject. Each is trained on in turn, and tested on every row of the other subjects. The result is the mean of the two alternations.",
  options = HALVES,
  example = 'people = fl.simulate.ordinal():with{target = "gender"}\nprint(fl.evaluate(fl.train.svm(), people, {folds = fl.halves{ratios = {gender = {M = 3, F = 1}}}}))',
})

return halves
