-- The result of an evaluation: its rows of scores, and the held-out predictions behind them.
local core = require "facelab.core"
local folds = require "facelab.evaluate.folds"
local matrix = require "facelab.matrix"
local metrics = require "facelab.evaluate.metrics"
local step = require "facelab.fit.step"
local types = require "facelab.types"
local util = require "facelab.util"

---@class Result
---@field target Target
---@field varied string[]
---@field protocol string
---@field baseline table<string, number|false>
---@field held_out {rows: Matrix, fold: Matrix, truth: Matrix, groups: Matrix, columns: Column[], answers: Matrix[]}
---@field [any] any

local _, metatable = types.define("result")
local _, row_metatable = types.define("row")
local result = {}

---A result of one row has that row's fields.
function metatable.field(self, key)
  local only = rawlen(self) == 1 and type(key) == "string" and rawget(self, 1)
  if only then return only[key] end
  if util.positions(metrics.NAMES)[key] then
    util.fail(
      "this result has %s; write result[i].%s or result:best().%s",
      util.count(rawlen(self), "row"),
      key,
      key
    )
  end
  return nil
end

---@param fields table
---@return table
function result.row(fields) return setmetatable(fields, row_metatable) end

---The outcomes of one row of the result.
---@param self Result
---@param i integer
---@param among? Matrix
---@return Outcomes
function result.outcomes(self, i, among)
  return metrics.outcomes(self.target, self.held_out.truth, self.held_out.answers[i], among)
end

---@param own Target
---@param outcomes Outcomes
---@return table
function result.scores(own, outcomes)
  local scores = { n = #outcomes.rows } ---@type table<string, number|false>
  for _, name in ipairs(metrics.suited_to(own)) do
    scores[name] = metrics.score(name, outcomes)
  end
  return scores
end

---The pooled scores, with their mean and sample deviation over the folds.
---@param own Target
---@param truths Matrix[]
---@param answers Matrix[]
---@param averaged boolean whether the mean over folds is the score
---@return table
local function score_folds(own, truths, answers, averaged)
  local row =
    result.scores(own, metrics.outcomes(own, core.join(truths, true), core.join(answers, true)))
  local each = #truths == 1 and { row }
    or util.map(
      truths,
      function(truth, f) return result.scores(own, metrics.outcomes(own, truth, answers[f])) end
    )
  local names, mean, sd = metrics.suited_to(own), {}, {}
  local by_fold = util.map(each, function(scores)
    return util.map(names, function(name) return scores[name] end)
  end)
  local counts, means, spreads = matrix.statistics(by_fold, "count", "mean", "std")
  for j, name in ipairs(names) do
    local count = counts:get(1, j)
    mean[name], sd[name] =
      means:get(1, j), count > 1 and spreads:get(1, j) * math.sqrt(count / (count - 1))
  end
  return util.copy(util.copy(row, averaged and mean or nil), { mean = mean, sd = sd })
end

---For each tuned option, what each fold chose.
---@param pieces table[]
---@return table<string, any[]>?
local function choices_of(pieces)
  if not pieces[1].tuned then return nil end
  local choices = {}
  for name in pairs(pieces[1].tuned) do
    choices[name] = util.pluck(util.pluck(pieces, "tuned"), name)
  end
  return choices
end

---@param plan table
---@param wanted table
---@return string
local function protocol_of(plan, wanted)
  local scheme = plan.fixed and "a test set"
    or wanted.folds == "lopo" and ("leave one person out (%d folds)"):format(
      #plan.splits // wanted.repeats
    )
    or types.of(wanted.folds) == "halves" and ("alternating halves of %s"):format(
      util.count(#plan.splits[1].train, "row")
    )
    or ("%d%s folds"):format(wanted.folds or 5, plan.data.subject and " subject-disjoint" or "")
  return scheme .. (wanted.repeats > 1 and (", %d times"):format(wanted.repeats) or "")
end

---The scores of always answering with the data's median, or its commonest class. A guess made afresh
---in each fold would lean away from the rows held out, and fall below chance.
---@param own Target
---@param truths Matrix[]
---@param averaged boolean
---@return table
local function baseline_of(own, truths, averaged)
  local guesses = util.map(
    truths,
    function(truth) return core.filled(#truth, 1, 0) + { { own.guess, 0 } } end
  )
  return score_folds(own, truths, guesses, averaged)
end

---@param plan table
---@param wanted table
---@param facts table
---@param pieces table[] split by split, then candidate by candidate
---@return Result
function result.new(plan, wanted, facts, pieces)
  local own, averaged =
    util.copy(plan.target, { levels = plan.levels }), types.of(wanted.folds) == "halves"
  local truths = util.map(
    plan.splits,
    function(split) return core.gather_rows(plan.truth, split.test) end
  )
  local held_out = {
    rows = core.join(util.pluck(plan.splits, "test"), true),
    fold = core.join(
      util.map(plan.splits, function(split, f) return core.filled(#split.test, 1, f) end),
      true
    ),
    truth = core.join(truths, true),
    groups = folds.groups(plan.test),
    columns = plan.test.columns,
    answers = {},
  }
  local self = util.copy(
    facts,
    { target = own, varied = plan.varied, held_out = held_out, synthetic = plan.test.synthetic }
  )
  self.protocol, self.baseline =
    protocol_of(plan, wanted), baseline_of(plan.target, truths, averaged)
  for i, candidate in ipairs(plan.candidates) do
    local mine = util.map(
      plan.splits,
      function(_, f) return pieces[(f - 1) * #plan.candidates + i] end
    )
    local row = score_folds(own, truths, util.pluck(mine, "answers"), averaged)
    held_out.answers[i] = core.join(util.pluck(mine, "answers"), true)
    row.method, row.index, row.failed, row.tuned =
      candidate.method, i, held_out.truth:count() - row.n, choices_of(mine)
    row.seconds, row.pipeline =
      core.matrix(util.pluck(mine, "seconds")):sum(),
      not plan.fitted and step.code(candidate.what) or nil
    self[i] = result.row(util.copy(row, candidate.values))
  end
  return setmetatable(self, metatable)
end

return result
