-- Ways to split rows, all of which keep a subject's rows, and identical rows, together.
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local halves = require "facelab.evaluate.halves"
local matrix = require "facelab.matrix"
local types = require "facelab.types"
local util = require "facelab.util"

---@alias Split {train: Matrix, test: Matrix}

local folds = {}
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

---@param data Dataset
---@param scheme any a count, "lopo" or an fl.halves
---@param seed integer
---@return Split[]
function folds.make(data, scheme, seed)
  if scheme == "lopo" then return leave_one_person_out(data) end
  if type(scheme) == "string" then
    util.fail('folds must be a count, "lopo" or fl.halves{...}, not "%s"', scheme)
  end
  return types.of(scheme) == "halves" and halves.splits(data, folds.groups(data), scheme, seed)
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
