-- Which metrics suit which target, and which way is better.
local core = require "facelab.core"
local hints = require "facelab.hints"
local target = require "facelab.fit.target"
local util = require "facelab.util"

---@class Outcomes the rows that have both a label and a prediction
---@field truth Matrix
---@field predicted Matrix
---@field scores Matrix
---@field classes Matrix
---@field positive? number
---@field rows Matrix their places among all the rows

local metrics = {}

---`needs` is "order" or "two" classes; `within` is the error that counts as a hit. One that is
---`labelled` takes a regressor's answer as the nearest label.
local METRICS = {
  { "mae", title = "MAE", needs = "order", lower = true },
  { "rmse", title = "RMSE", needs = "order", lower = true },
  { "one_off", title = "one-off accuracy", needs = "order", within = 1 },
  { "cs5", title = "cumulative score at 5", needs = "order", within = 5 },
  { "accuracy", title = "accuracy", labelled = true },
  { "balanced_accuracy", title = "balanced accuracy", labelled = true },
  { "tpr", title = "true positive rate", needs = "two", labelled = true },
  { "tnr", title = "true negative rate", needs = "two", labelled = true },
  { "auc", title = "AUC", needs = "two" },
  { "kendall", title = "Kendall's tau-b", needs = "order" },
  { "spearman", title = "Spearman's rho", needs = "order" },
  { "kappa", title = "quadratic-weighted kappa", needs = "order" },
}

---@type string[]
metrics.NAMES = util.pluck(METRICS, 1)
for _, metric in ipairs(METRICS) do
  METRICS[metric[1]] = metric
end

---@param own Target
---@return string[]
function metrics.suited_to(own)
  local has = {
    order = own.kind == "ordinal" or not own.levels or #own.classes <= 2,
    two = own.positive ~= nil,
  }
  return util.filter(
    metrics.NAMES,
    function(name) return not METRICS[name].needs or has[METRICS[name].needs] end
  )
end

---The metrics that a table shows, the usual one first.
---@param own Target
---@return string[]
function metrics.shown_for(own)
  if own.kind == "ordinal" then
    return { "mae", "rmse", #own.classes > 20 and "cs5" or "accuracy" }
  end
  return own.positive and { "accuracy", "tpr", "tnr", "auc" } or { "accuracy", "balanced_accuracy" }
end

---The metric named, if it suits the target; or else the usual one.
---@param name? string
---@param own Target
---@return string
function metrics.check(name, own)
  local suited = metrics.suited_to(own)
  if name ~= nil and not util.positions(suited)[name] then
    util.fail(
      "there is no metric '%s' for the target '%s'%s",
      tostring(name),
      own.name,
      hints.suggest(name, suited)
    )
  end
  return name or metrics.shown_for(own)[1]
end

---With its unit, for an axis.
---@param name string
---@param own Target
---@return string
function metrics.title(name, own)
  local unit = (own.edges or own.levels) and own.name .. " groups"
    or own.name:lower() == "age" and "years"
    or own.name
  return METRICS[name].title .. (METRICS[name].lower and (" (%s)"):format(unit) or "")
end

---@param own Target
---@param truth Matrix
---@param answers Matrix predictions and scores
---@param among? Matrix 0 for a row to leave out
---@return Outcomes
function metrics.outcomes(own, truth, answers, among)
  local predicted = answers:columns(1)
  local rows = (truth:present() * predicted:present() * (among or 1)):which()
  return {
    truth = core.gather_rows(truth, rows),
    predicted = core.gather_rows(predicted, rows),
    scores = core.gather_rows(answers:columns(2), rows),
    classes = own.classes,
    positive = own.positive,
    rows = rows,
  }
end

---@param outcomes Outcomes
---@return Outcomes
function metrics.as_labels(outcomes)
  return util.copy(outcomes, { predicted = (target.nearest(outcomes.classes, outcomes.predicted)) })
end

---The core's name for a metric, and the outcomes with its tolerance.
---@param name string
---@param outcomes Outcomes
---@return string, table
function metrics.request(name, outcomes)
  if METRICS[name].labelled then return name, metrics.as_labels(outcomes) end
  local within = METRICS[name].within
  return within and "within" or name,
    within and util.copy(outcomes, { tolerance = within }) or outcomes
end

---@param name string
---@param outcomes Outcomes
---@return number|false # false where it is undefined
function metrics.score(name, outcomes)
  local value = core.metric(metrics.request(name, outcomes))
  return value == value and value
end

---The place of the best value, the earliest if they tie.
---@param name string
---@param values (number|false)[]
---@return integer?
function metrics.best(name, values)
  local sign, best = METRICS[name].lower and -1 or 1, nil
  for k, value in ipairs(values) do
    if value and (not best or sign * (value - values[best]) > 1e-12 * math.abs(value)) then
      best = k
    end
  end
  return best
end

return metrics
