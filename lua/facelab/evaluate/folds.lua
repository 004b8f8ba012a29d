-- Ways to split rows, all of which keep a subject's rows, and identical rows, together.
local column = require "facelab.data.column"
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local manual = require "facelab.manual"
local matrix = require "facelab.matrix"
local options = require "facelab.options"
local types = require "facelab.types"
local util = require "facelab.util"

---@alias Split {train: Matrix, test: Matrix}

local folds = {}
local _, halves_metatable = types.define("halves")

---Each row's group, from 1.
---@param data Dataset
---@return Matrix
function folds.groups(data)
  return core.link_rows(core.join { data.twins, data.ids, dataset.subjects(data) })
end

---@param data Dataset
---@param groups Matrix
---@param shares any
---@param seed integer
---@return Matrix
local function deal(data, groups, shares, seed)
  if (groups:max() or 0) < #shares then
    util.fail(
      "cannot make %d folds from %s: %s stay together, which leaves %s",
      #shares,
      util.count(#data, "row"),
      data.subject and ("the rows of each %s, and identical rows,"):format(data.subject)
        or "identical rows",
      util.count(groups:max() or 0, "group")
    )
  end
  core.seed(seed)
  return core.deal_folds(
    groups,
    dataset.labels(data),
    core.matrix(shares) / core.matrix(shares):sum(),
    data.kind == "ordinal"
  )
end

---Each row's fold, the folds getting these shares of the rows.
---@param data Dataset
---@param shares number[]
---@param seed integer
---@return Matrix
function folds.deal(data, shares, seed) return deal(data, folds.groups(data), shares, seed) end

---Each row's fold, of `count` or as many as there are groups. Subjects are split only if the classes are the subjects.
---@param data Dataset
---@param count integer
---@param seed integer
---@return Matrix
function folds.at_most(data, count, seed)
  local groups = folds.groups(data)
  if groups:max() < 2 * #dataset.labels(data):distinct() then
    groups = core.link_rows(data.twins)
  end
  return deal(data, groups, core.filled(math.min(count, groups:max()), 1, 1), seed)
end

---@param fold Matrix
---@return Split[]
local function splits_of(fold)
  return util.map(
    fold:distinct():list(),
    function(k) return { train = fold:eq(k):eq(0):which(), test = fold:eq(k):which() } end
  )
end

---@param data Dataset
---@param count integer
---@param seed integer
---@param fewer? boolean whether fewer folds will do, where there are fewer groups
---@return Split[]
function folds.k_fold(data, count, seed, fewer)
  local groups = folds.groups(data)
  count = fewer and math.max(math.min(count, groups:max()), 2) or count
  return splits_of(deal(data, groups, core.filled(count, 1, 1), seed))
end

---@param data Dataset
---@return Split[]
local function leave_one_person_out(data)
  if not data.subject then
    util.fail('folds = "lopo" needs a subject column; name it with data:with{subject = "name"}')
  end
  local groups = folds.groups(data)
  if groups:max() < 2 then util.fail('folds = "lopo" needs at least two subjects') end
  return splits_of(groups)
end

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
---@param wanted table
---@param seed integer
---@return Split[]
local function alternate_halves(data, wanted, seed)
  local groups, strata, shares = folds.groups(data), strata_of(data, wanted.ratios or {})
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
function folds.halves(given)
  local wanted = options.check("fl.halves", HALVES, given)
  for name, parts in pairs(wanted.ratios or {}) do
    if type(name) ~= "string" or type(parts) ~= "table" or not next(parts) then
      util.fail("fl.halves: ratios is written as in {gender = {M = 3, F = 1}}")
    end
    for _, part in pairs(parts) do
      options.check_one("fl.halves", { "each ratio", type = "number", above = 0 }, part)
    end
  end
  return setmetatable(wanted, halves_metatable)
end

manual.add(folds.halves, {
  name = "fl.halves",
  summary = "For fl.evaluate's folds: the alternating protocol of Kempfert et al. 2019, section 5.2.",
  details = "Two halves of one size and make-up share no subject. Each is trained on in turn, and tested on every row of the other subjects. The result is the mean of the two alternations.",
  options = HALVES,
  example = 'people = fl.simulate.ordinal():with{target = "gender"}\nprint(fl.evaluate(fl.train.svm(), people, {folds = fl.halves{ratios = {gender = {M = 3, F = 1}}}}))',
})

---@param data Dataset
---@param scheme any a count, "lopo" or an fl.halves
---@param seed integer
---@return Split[]
function folds.make(data, scheme, seed)
  if scheme == "lopo" then return leave_one_person_out(data) end
  if type(scheme) == "string" then
    util.fail('folds must be a count, "lopo" or fl.halves{...}, not "%s"', scheme)
  end
  return types.of(scheme) == "halves" and alternate_halves(data, scheme, seed)
    or folds.k_fold(data, scheme, seed)
end

---@param data Dataset
---@param keep number a share of the labelled rows or, above 1, a count
---@param seed integer
---@return Dataset
function folds.unlabel(data, keep, seed)
  local labels = dataset.target(data)
  local rows = labels.values:present():which()
  local count = math.floor((keep > 1 and keep or keep * #rows) + 0.5)
  if count >= #rows then return data end
  core.seed(seed)
  local shuffled = rows:take(core.sample(#rows, #rows))
  local by_label = shuffled:take(labels.values:take(shuffled):order())
  local kept =
    by_label:take(((matrix.range(1, count) - 0.5) * #rows / math.max(count, 1) + 0.5):round())
  local values = matrix.only(labels.values, matrix.among(matrix.range(1, #data), kept))
  return dataset.put_column(data, util.copy(labels, { values = values }))
end

return folds
