-- fl.evaluate: every candidate, refitted whole in every fold.
local axes = require "facelab.fit.axes"
local checkpoint = require "facelab.evaluate.checkpoint"
local cluster = require "facelab.cluster"
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local fit = require "facelab.fit.fit"
local folds = require "facelab.evaluate.folds"
local leaks = require "facelab.evaluate.leaks"
local manual = require "facelab.manual"
local matrix = require "facelab.matrix"
local memo = require "facelab.fit.memo"
local options = require "facelab.options"
local progress = require "facelab.progress"
local result = require "facelab.evaluate.result"
local step = require "facelab.fit.step"
local target = require "facelab.fit.target"
local train = require "facelab.fit.train"
local types = require "facelab.types"
local util = require "facelab.util"

---One row of the result, before it is run.
---@class Candidate
---@field method string
---@field what table a pipeline with no fl.vary left, or a fitted model
---@field labelled number
---@field values table<string, any> of its varied options

local OPTIONS = {
  {
    "folds",
    type = "integer|string|halves",
    min = 2,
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

---@param what any
---@return string
local function name_of(what)
  if not step.is(what) and types.of(what) ~= "model" then return "what it was given" end
  return table.concat(
    util.map(what[1] and what or { what }, function(each) return each.name:match("[^.]*$") end),
    " | "
  )
end

---@param what any
---@return {[1]: string, [2]: table}[]
local function methods_of(what)
  local methods = {}
  if types.of(what) ~= "table" then what = { what or false } end
  for k, entry in ipairs(what) do
    methods[k] = types.of(entry) == "table" and { tostring(entry[1]), entry[2] }
      or { name_of(entry), entry }
  end
  for _, name in ipairs(util.keys(what)) do
    methods[#methods + 1] = { name, what[name] }
  end
  if #methods == 0 then util.fail("fl.evaluate was given no pipeline") end
  for _, method in ipairs(methods) do
    local name, each = method[1], method[2]
    if not step.is(each) and types.of(each) ~= "model" then
      util.fail(
        "fl.evaluate: %s is %s; write fl.evaluate(pipeline, data)",
        name,
        types.describe(each or nil)
      )
    elseif not step.predicts(each) then
      util.fail(
        "fl.evaluate: %s does not end with a learner, such as fl.train.ohrank() or fl.train.svm()",
        name
      )
    end
  end
  return methods
end

---@param methods table[]
---@param labelled any
---@return Candidate[] candidates
---@return string[] varied the names of the varied options
local function candidates_of(methods, labelled)
  if types.of(labelled) == "axis" and labelled.kind == "tune" then
    util.fail("fl.evaluate: labelled can be varied, but not tuned")
  end
  local candidates, varied = {}, {}
  for _, method in ipairs(methods) do
    local both = { method[2], labelled = labelled }
    local sites = axes.find(both, "vary")
    varied = util.unique(util.join(varied, util.pluck(sites, "name")))
    for _, choice in ipairs(axes.grid(sites)) do
      local resolved = axes.resolve(both, choice)
      candidates[#candidates + 1] = {
        method = method[1],
        what = resolved[1],
        labelled = resolved.labelled,
        values = axes.named(sites, choice),
      }
    end
  end
  return candidates, varied
end

---The splits of every repeat, each with its seed.
---@param data Dataset
---@param test Dataset
---@param wanted table
---@param fixed boolean whether there is one split, of all the data against all the test rows
---@return table[]
local function plan_splits(data, test, wanted, fixed)
  local splits = {}
  for round = 1, wanted.repeats do
    local seed = round == 1 and wanted.seed or dataset.key(wanted.seed, round)
    local own = fixed and { { train = matrix.range(1, #data), test = matrix.range(1, #test) } }
      or folds.make(data, wanted.folds or 5, seed)
    for _, split in ipairs(own) do
      splits[#splits + 1] = util.copy(split, { seed = seed })
    end
  end
  return splits
end

---Refuses what would flatter the score, and notes what might.
---@param plan table
---@param wanted table
---@return table
local function examine(plan, wanted)
  local first, facts =
    plan.candidates[1].what, { shared_subjects = plan.test.subject and 0 or nil, shared_rows = 0 }
  if not (plan.fitted and wanted.training_rows) then
    local lineage = util.unique(util.join(plan.data.lineage, plan.test.lineage))
    leaks.refuse_lineage(
      lineage,
      plan.test,
      plan.fitted and step.code(step.behind(first)) or step.code(plan.methods[1][2])
    )
    facts.unsupervised = leaks.unsupervised(lineage, plan.test)
  end
  local records = plan.fitted and {} or wanted.test and { fit.remember(plan.data, true) } or {}
  for _, candidate in ipairs(plan.fitted and plan.candidates or {}) do
    for _, member in ipairs(util.join(candidate.what.lineage, { candidate.what })) do
      records[#records + 1] = member.seen
    end
  end
  for _, seen in ipairs(records) do
    local repeated = leaks.training_rows(seen, plan.test)
    if repeated > 0 and not wanted.training_rows then
      util.fail(
        "%d of the rows to be scored were trained on, which would flatter the result.\nHold rows out with train, test = data:split(), or pass {training_rows = true}.",
        repeated
      )
    end
    facts.training_rows = facts.training_rows or repeated > 0
  end
  if #records > 0 then
    facts.shared_subjects, facts.shared_rows =
      leaks.shared(plan.fitted and first.seen or records[1], plan.test)
  end
  return facts
end

---Gives the function that runs piece k: one candidate on one split.
---@param plan table
---@param run Run
---@return fun(k: integer): table
local function runner(plan, run)
  local current, training, held_out
  return function(k)
    local split, candidate =
      plan.splits[(k - 1) // #plan.candidates + 1], plan.candidates[(k - 1) % #plan.candidates + 1]
    if split ~= current then
      memo.next_fold()
      current, training = split, dataset.part(plan.data, split.train)
      held_out = plan.fixed and plan.test or dataset.part(plan.test, split.test)
    end
    local _ <close> = progress.stage(
      (
        #plan.splits > 1
          and ("fold %d of %d"):format((k - 1) // #plan.candidates + 1, #plan.splits)
        or ""
      )
        .. (#plan.splits > 1 and #plan.methods > 1 and ", " or "")
        .. (#plan.methods > 1 and candidate.method or "")
    )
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
---@param wanted table
---@return table
local function make_plan(what, data, wanted)
  local plan = { methods = methods_of(what), data = data, test = wanted.test or data }
  local fitted =
    #util.filter(plan.methods, function(method) return types.of(method[2]) == "model" end)
  if fitted > 0 and (fitted < #plan.methods or wanted.folds) then
    util.fail(
      "fl.evaluate: a fitted model is scored as it is, so it takes no folds and cannot be listed with pipelines"
    )
  end
  if wanted.test and wanted.folds then util.fail("fl.evaluate takes folds or test, not both") end
  if #plan.test == 0 then util.fail("fl.evaluate: there are no rows to test on") end
  plan.fitted, plan.fixed = fitted > 0, fitted > 0 or wanted.test ~= nil
  plan.candidates, plan.varied = candidates_of(plan.methods, wanted.labelled)
  plan.target = plan.fitted and plan.candidates[1].what.target or target.of(data)
  for _, candidate in ipairs(plan.fitted and plan.candidates or {}) do
    if
      step.literal { candidate.what.target.name, candidate.what.target.levels }
      ~= step.literal { plan.target.name, plan.target.levels }
    then
      util.fail("fl.evaluate: the models were fitted on different targets")
    end
  end
  plan.truth, plan.levels = target.truth(plan.target, plan.test)
  if plan.truth:count() == 0 then
    util.fail("fl.evaluate: no test row has a value for the target '%s'", plan.target.name)
  end
  plan.splits = plan_splits(data, plan.test, wanted, plan.fixed)
  return plan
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
  local facts = examine(plan, wanted)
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
