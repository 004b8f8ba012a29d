-- Fitting as users ask for it: with tuning, by cross-validation inside the training rows.
local apply = require "facelab.fit.apply"
local axes = require "facelab.fit.axes"
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local fit = require "facelab.fit.fit"
local folds = require "facelab.evaluate.folds"
local manual = require "facelab.manual"
local memo = require "facelab.fit.memo"
local metrics = require "facelab.evaluate.metrics"
local options = require "facelab.options"
local progress = require "facelab.progress"
local step = require "facelab.fit.step"
local target = require "facelab.fit.target"
local types = require "facelab.types"
local util = require "facelab.util"

local train = {}

local TUNE = {
  { "folds", default = 3, min = 2 },
  { "metric", choices = metrics.NAMES },
  { "rows", type = "integer", min = 2 },
}

---@type Option
train.TUNE_OPTION = {
  "tune",
  type = "table",
  doc = "How fl.tune chooses: {folds = 3, metric = the target's usual one, rows = a random subsample's size}.",
}

---@param wanted {seed: integer, tune: table?}
---@return Run
function train.run(wanted)
  return { seed = wanted.seed, tune = options.check("tune", TUNE, wanted.tune) }
end

---A model's predictions on `test`, with the scores of the positive class of `own` if there are two.
---@param fitted Model
---@param test Dataset
---@param own Target
---@return Matrix # two columns: the predictions and the scores
function train.answers(fitted, test, own)
  local prediction = apply.predict(fitted, test)
  local one_class = #fitted.target.classes == 1
    and prediction.predicted:eq(own.positive or 0) * 2 - 1
  return core.join {
    prediction.predicted,
    target.scores_for(fitted.target, prediction, own.positive) or one_class or prediction.predicted,
  }
end

---Each candidate's pooled score over the inner folds.
---@param candidates table[]
---@param data Dataset
---@param run Run
---@param metric string
---@return (number|false)[]
local function cross_validate(candidates, data, run, metric)
  local own, splits =
    target.of(data), util.blame("tune", folds.k_fold, data, run.tune.folds, run.seed, true)
  local answers, truths = util.map(candidates, function() return {} end), {}
  for f, split in ipairs(splits) do
    local inner, held_out = dataset.part(data, split.train), dataset.part(data, split.test)
    truths[f] = dataset.labels(held_out)
    for k, candidate in ipairs(candidates) do
      local _ <close> = progress.stage(
        "tuning",
        (f - 1) * #candidates + k,
        #splits * #candidates + #candidates // 2 + 1
      )
      answers[k][f] = train.answers(
        fit.pipeline(candidate, inner, util.copy(run, { scoring = true })),
        held_out,
        own
      )
    end
  end
  local truth = core.join(truths, true)
  return util.map(
    answers,
    function(parts)
      return metrics.score(metric, metrics.outcomes(own, truth, core.join(parts, true)))
    end
  )
end

---@param what table
---@param sites Site[]
---@param data Dataset
---@param run Run
---@return table<Axis, any>
local function choose(what, sites, data, run)
  if not step.predicts(what) then
    util.fail(
      "fl.tune chooses %s by predicting, so the pipeline must end with a learner",
      sites[1].name
    )
  end
  local own, choices = target.of(data), axes.grid(sites)
  local metric = metrics.check(run.tune.metric, own)
  if #choices == 1 then return choices[1] end
  if run.tune.rows and run.tune.rows < #data then
    core.seed(run.seed)
    data = dataset.part(data, core.sample(#data, run.tune.rows))
  end
  local candidates = util.map(choices, function(choice) return axes.resolve(what, choice) end)
  return choices[metrics.best(metric, cross_validate(candidates, data, run, metric)) or 1]
end

---Tunes what is to be tuned, then fits.
---@param what table
---@param data Dataset
---@param run Run
---@param wants_output? boolean
---@return Model, Dataset
function train.tuned(what, data, run, wants_output)
  local varied, sites = axes.find(what, "vary")[1], axes.find(what, "tune")
  if varied then
    util.fail(
      "%s is an fl.vary, which only fl.evaluate takes; give one value, or use fl.tune",
      varied.name
    )
  end
  local _ <close> = memo.scope(#sites > 0)
  if #sites == 0 then return fit.pipeline(what, data, run, wants_output) end
  local choice = choose(what, sites, data, run)
  local fitted, output = fit.pipeline(axes.resolve(what, choice), data, run, wants_output)
  fitted.tuned = axes.named(sites, choice)
  return fitted, output
end

local FIT = { options.SEED, train.TUNE_OPTION }

---@param what table
---@param data Dataset
---@param given? table
---@return Model
function train.fit(what, data, given)
  if not step.is(what) then util.fail("write step:fit(data), with a colon") end
  types.expect(data, "dataset", "step:fit")
  local run = train.run(options.check("step:fit", FIT, given))
  local _ <close> = progress.stage("fit")
  return (train.tuned(what, data, run))
end

manual.add(step.fit, {
  name = "step:fit",
  usage = "step:fit(data, {options})",
  summary = "Fits a step or a pipeline, and gives its model.",
  details = [[
Steps join with | into a pipeline. data | step fits the step and transforms the data; data | model only transforms; model | model chains two.
In a pipeline's model, model[i] is the i-th step's. model.options holds the options as resolved, a selector's model.selected and model.names its picks in order, and a projection's model.eigenvalues its spectrum.]],
  options = FIT,
  example = "model = (fl.scale() | fl.select.plo{dims = 4} | fl.train.ohrank()):fit(fl.simulate.ordinal())\nprint(model[2])",
})

return train
