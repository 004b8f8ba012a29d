-- fl.evaluate: every candidate, refitted whole in every fold.
local checkpoint = require "facelab.evaluate.checkpoint"
local cluster = require "facelab.cluster"
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local folds = require "facelab.evaluate.folds"
local leaks = require "facelab.evaluate.leaks"
local make_plan = require "facelab.evaluate.plan"
local manual = require "facelab.manual"
local memo = require "facelab.fit.memo"
local options = require "facelab.options"
local progress = require "facelab.progress"
local result = require "facelab.evaluate.result"
local step = require "facelab.fit.step"
local train = require "facelab.fit.train"
local types = require "facelab.types"
local util = require "facelab.util"

local OPTIONS = {
  {
    "folds",
    type = "integer|string|halves",
    min = 2,
    takes = 'a whole number from 2, "lopo" or fl.halves{...}',
    doc = 'How many folds (5 by default), "lopo" to leave one person out, or fl.halves{...}.',
  },
  { "test", type = "dataset", doc = "Rows to test on, after training on all of the data." },
  {
    "repeats",
    default = 1,
    min = 1,
    max = 10000,
    doc = "How often to run it all, with other folds and seeds.",
  },
  {
    "labelled",
    default = 1,
    type = "number",
    above = 0,
    doc = "The share of training rows that keep their label or, above 1, their count. It may be an fl.vary.",
  },
  train.TUNE_OPTION,
  options.SEED,
  {
    "checkpoint",
    type = "string",
    doc = "A folder for finished fits, so that a killed run resumes. They are used only while the data and pipeline are unchanged.",
  },
  {
    "training_rows",
    default = false,
    doc = "Lets a fitted model be scored on rows that it was trained on. The result is marked.",
  },
}

---"fold 2 of 5, PLO", without what goes without saying.
---@param plan table
---@param fold integer
---@param candidate Candidate
---@return string
local function label_of(plan, fold, candidate)
  local parts = { #plan.splits > 1 and ("fold %d of %d"):format(fold, #plan.splits) or nil }
  parts[#parts + 1] = #plan.methods > 1 and candidate.method or nil
  return table.concat(parts, ", ")
end

---Gives the function that runs piece k: one candidate on one split.
---@param plan table
---@param run Run
---@return fun(k: integer): table
local function runner(plan, run)
  local current, training, held_out
  return function(k)
    local fold = (k - 1) // #plan.candidates + 1
    local split, candidate = plan.splits[fold], plan.candidates[(k - 1) % #plan.candidates + 1]
    if split ~= current then
      memo.next_fold()
      current, training = split, dataset.part(plan.data, split.train)
      held_out = plan.fixed and plan.test or dataset.part(plan.test, split.test)
    end
    local _ <close> = progress.stage(label_of(plan, fold, candidate))
    local started, model = core.clock(), candidate.what
    if not plan.fitted then
      local _ <close> = progress.stage("", 1, 2)
      model = train.tuned(
        model,
        folds.unlabel(training, candidate.labelled, split.seed),
        util.copy(run, { seed = split.seed, scoring = true })
      )
    end
    local _ <close> = progress.stage("", 2, 2)
    return {
      answers = train.answers(model, held_out, plan.target),
      tuned = model.tuned,
      seconds = core.clock() - started,
    }
  end
end

---@param plan table
---@param run Run
---@return integer[]
local function piece_keys(plan, run)
  local keys, setting =
    {},
    dataset.key(
      checkpoint.key_of(plan.data),
      checkpoint.key_of(plan.test),
      step.literal(run.tune),
      core.version
    )
  for _, split in ipairs(plan.splits) do
    local rows = dataset.key(setting, split.train, split.test, split.seed)
    for _, candidate in ipairs(plan.candidates) do
      keys[#keys + 1] = dataset.key(
        rows,
        plan.fitted and candidate.what.key or step.code(candidate.what, true),
        candidate.labelled
      )
    end
  end
  return keys
end

---@param what any
---@param data Dataset
---@param given? table
---@return Result
local function evaluate(what, data, given)
  if types.of(what) == "dataset" then
    util.fail("the pipeline comes first: fl.evaluate(pipeline, data)")
  end
  types.expect(data, "dataset", "fl.evaluate")
  local wanted = options.check("fl.evaluate", OPTIONS, given, true)
  for name, value in pairs(wanted) do
    if name ~= "labelled" and types.of(value) == "axis" then
      util.fail("fl.evaluate: of its own options only labelled can be varied, not %s", name)
    end
  end
  local plan, run = make_plan(what, data, wanted), train.run(wanted)
  local facts = leaks.examine(plan, wanted)
  local _ <close> = memo.scope(#plan.candidates > 1)
  local _ <close> = progress.stage("evaluate")
  local run_piece = runner(plan, run)
  if wanted.checkpoint then
    run_piece = checkpoint.around(wanted.checkpoint, piece_keys(plan, run), run_piece)
  end
  return result.new(plan, wanted, facts, cluster.map(#plan.splits * #plan.candidates, run_piece))
end

manual.add(evaluate, {
  name = "fl.evaluate",
  usage = "fl.evaluate(what, data, {options})",
  summary = "Scores pipelines on held-out rows, refitting the whole of each inside every fold.",
  details = [[
what is a pipeline, a table of named pipelines (taken in name order; a list of {name, pipeline} keeps its own), or a fitted model. Folds are balanced on the target while a subject's rows, and identical rows, stay together. Scoring rows whose labels a step has already seen is refused.
result[i] has method, the varied options, n, failed, seconds, tuned and the metrics, pooled over the held-out predictions; .mean and .sd hold them over folds. A result of one row has these as its own fields, and result.baseline holds the scores of always guessing. An undefined metric is false.
Metrics: mae, rmse, one_off, cs5, kendall, spearman and kappa for ordered labels; accuracy and balanced_accuracy; tpr, tnr and auc for two classes.]],
  options = OPTIONS,
  example = [[
dims = fl.vary{2, 4, 8}
result = fl.evaluate({
  PLO = fl.scale() | fl.select.plo{dims = dims} | fl.train.ohrank(),
  LAR = fl.scale() | fl.select.lar{dims = dims} | fl.train.ohrank(),
}, fl.simulate.ordinal())
print(result)]],
})

return evaluate
