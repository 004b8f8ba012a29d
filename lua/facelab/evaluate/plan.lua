-- What an evaluation will run: its candidates, and the splits to run them on.
local axes = require "facelab.fit.axes"
local dataset = require "facelab.data.dataset"
local folds = require "facelab.evaluate.folds"
local matrix = require "facelab.matrix"
local step = require "facelab.fit.step"
local target = require "facelab.fit.target"
local types = require "facelab.types"
local util = require "facelab.util"

---One row of the result, before it is run.
---@class Candidate
---@field method string
---@field what table a pipeline with no fl.vary left, or a fitted model
---@field labelled number
---@field values table<string, any> of its varied options

---@param what any
---@return string
local function name_of(what)
  if not step.is(what) and types.of(what) ~= "model" then return "what it was given" end
  return table.concat(
    util.map(step.list(what), function(each) return each.name:match("[^.]*$") end),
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

return make_plan
