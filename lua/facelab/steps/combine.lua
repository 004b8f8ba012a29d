-- Steps made of other pipelines.
local apply = require "facelab.fit.apply"
local cluster = require "facelab.cluster"
local column = require "facelab.data.column"
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local fit = require "facelab.fit.fit"
local kernel = require "facelab.steps.kernel"
local matrix = require "facelab.matrix"
local progress = require "facelab.progress"
local step = require "facelab.fit.step"
local target = require "facelab.fit.target"
local types = require "facelab.types"
local util = require "facelab.util"

local PARTS =
  { "parts", type = "table", doc = "The pipelines, which are written as the list itself." }

---@param predicting boolean
---@return fun(given: table): table
local function parser(predicting)
  return function(given)
    if types.of(given) ~= "table" or #given == 0 then
      util.fail("it takes a list of pipelines, in braces")
    end
    local named = { parts = util.slice(given, 1, #given) }
    for k, part in ipairs(named.parts) do
      if not step.is(part) then
        util.fail("part %d is %s, not a step or pipeline", k, types.describe(part))
      end
      if step.predicts(part) ~= predicting then
        util.fail("part %d must %send with a learner", k, predicting and "" or "not ")
      end
    end
    for _, key in ipairs(util.keys(given)) do
      named[key] = given[key]
    end
    return named
  end
end

---@param options table
---@return table[]
local function unparse(options)
  local written = util.copy(options, options.parts)
  written.parts = nil
  return { written }
end

---Makes the data a part of itself, so that what the branches share is computed once.
---@param data Dataset
---@return Dataset
local function shared(data) return data.whole and data or dataset.part(data, matrix.range(1, #data)) end

---@param options table
---@return number[]
local function shares_of(options)
  local weights, total = options.weights or util.map(options.parts, function() return 1 end), 0
  for _, weight in ipairs(weights) do
    total = total + (type(weight) == "number" and weight >= 0 and weight or 0 / 0)
  end
  if #weights ~= #options.parts or not (total > 0 and total < math.huge) then
    util.fail(
      "weights must be %s, none below 0 and not all 0",
      util.count(#options.parts, "number")
    )
  end
  return util.map(weights, function(weight) return weight / total end)
end

---A name that an earlier part has used gets its part's number.
---@param outputs Dataset[]
---@param factors? number[]
---@return Product
local function side_by_side(outputs, factors)
  local names, seen, usable = {}, {}, nil
  for k, output in ipairs(outputs) do
    if #output.feature_names == 0 then
      util.fail("part %d gives no features; end it with a descriptor", k)
    end
    if #output ~= #outputs[1] then
      util.fail("part %d changes the rows; put that step before fl.concat", k)
    end
    for _, name in ipairs(output.feature_names) do
      names[#names + 1] = seen[name] and ("%d:%s"):format(k, name) or name
      seen[name] = true
    end
    usable = output.usable and output.usable * (usable or 1) or usable
  end
  return {
    features = core.join(util.pluck(outputs, "features"), false, factors),
    feature_names = names,
    usable = usable or false,
    unnamed = false,
  }
end

step.declare("concat", {
  summary = "Runs several pipelines on the same rows, and puts their features side by side.",
  usage = "fl.concat{pipeline, pipeline, ..., options}",
  details = "Under an RBF kernel each part counts by its total variance, so weights make it a weighted product of the parts' kernels.",
  input = "any",
  learns = function(options)
    local learns = false
    for _, each in ipairs(util.join(table.unpack(util.map(options.parts, step.list)))) do
      learns = learns == "labels" and learns or step.property(each, "learns") or learns
    end
    return learns or "rows"
  end,
  semi = true,
  parse = parser(false),
  unparse = unparse,
  options = {
    PARTS,
    {
      "weights",
      type = "table",
      doc = "One for each part, which is scaled to that share of the total variance. By default nothing is scaled.",
    },
  },
  example = "print(fl.simulate.faces{subjects = 3} | fl.align() | fl.concat{fl.extract.lbp(), fl.extract.hog()})",
  fit = function(data, options, run)
    local outputs = {}
    local parts = progress.map(1, #options.parts, function(k)
      local fitted
      fitted, outputs[k] = fit.pipeline(options.parts[k], shared(data), run, true)
      return fitted
    end)
    if #outputs[1] ~= #data then
      util.fail("its parts change the rows; put that step before fl.concat")
    end
    local factors = options.weights
      and util.map(
        shares_of(options),
        function(share, k) return math.sqrt(share * kernel.usual_gamma(outputs[k].features)) end
      )
    return { parts = parts, factors = factors }, side_by_side(outputs, factors)
  end,
  apply = function(state, data)
    return side_by_side(
      progress.map(1, #state.parts, function(k) return apply.transform(state.parts[k], data) end),
      state.factors
    )
  end,
})

---A weighted vote. With two classes, the members' mean score settles a tie and orders the rows.
---@param state table
---@param predictions Prediction[]
---@param weights number[] they sum to 1
---@return Prediction
local function vote(state, predictions, weights)
  local classes, votes, lean = state.classes, core.matrix(0), core.matrix(0)
  for k, prediction in ipairs(predictions) do
    votes = column.indicators(prediction.predicted, classes) * weights[k]
      + votes
      + prediction.predicted * 0
    lean = lean + (target.scores_for(state.parts[k].target, prediction) or 0) * weights[k]
  end
  if #classes ~= 2 then
    return {
      predicted = core.gather_rows(classes, core.winners(votes) + votes:columns(1) * 0),
      scores = votes,
    }
  end
  local margin = votes:dot { -1, 1 } + lean / (lean:abs() + 1) * 1e-6
  return { predicted = core.gather_rows(classes, margin:gt(0) + 1 + margin * 0), scores = margin }
end

---@param state table
---@param data Dataset
---@return Prediction[]
local function ask_parts(state, data)
  return cluster.map(#state.parts, function(k) return apply.predict(state.parts[k], data) end)
end

step.declare("fuse", {
  summary = "Combines the predictions of several pipelines: their weighted mean, or for classes a weighted vote.",
  usage = "fl.fuse{pipeline, pipeline, ..., options}",
  equation = "l = theta l_1 + (1 - theta) l_2, with weights = {theta, 1 - theta}",
  input = "any",
  learns = "labels",
  semi = true,
  parse = parser(true),
  unparse = unparse,
  check = shares_of,
  options = {
    PARTS,
    {
      "weights",
      type = "table",
      doc = "One for each pipeline, scaled to sum to 1; by default equal.",
    },
  },
  example = "print(fl.evaluate(fl.scale() | fl.fuse{fl.train.ohrank(), fl.train.ridge(), weights = {0.7, 0.3}}, fl.simulate.ordinal()))",
  fit = function(data, options, run)
    local parts = progress.map(
      1,
      #options.parts,
      function(k)
        return (fit.pipeline(options.parts[k], shared(data), util.copy(run, { scoring = true })))
      end
    )
    return { parts = parts, classes = data.kind == "class" and dataset.labels(data):distinct() }
  end,
  predict = function(state, data, options)
    local predictions, weights = ask_parts(state, data), shares_of(options)
    if state.classes then return vote(state, predictions, weights) end
    return { predicted = core.join(util.pluck(predictions, "predicted")):dot(weights) }
  end,
})

step.declare("ensemble", {
  summary = "Fits a pipeline on several bootstrap samples, and takes the members' vote or, for an ordinal target, their median.",
  usage = "fl.ensemble(pipeline, {options})",
  details = "Small samples make kernel methods much cheaper (Kempfert et al. 2019, section 8). Under mpirun the members are spread over the ranks.",
  input = "any",
  learns = "labels",
  semi = true,
  parse = function(pipeline, given)
    if not step.is(pipeline) or not step.predicts(pipeline) then
      util.fail("it takes a pipeline that ends with a learner, then options")
    end
    if given ~= nil then types.expect(given, "table", "after the pipeline it") end
    return util.copy(given or {}, { pipeline = pipeline })
  end,
  unparse = function(options)
    local rest = util.copy(options)
    rest.pipeline = nil
    return { options.pipeline, rest }
  end,
  options = {
    { "pipeline", type = "step|pipeline", doc = "Written as the first argument." },
    { "members", default = 5, min = 1, max = 10000, doc = "How many samples." },
    {
      "size",
      default = 1,
      type = "number",
      above = 0,
      doc = "Rows in each sample: a share up to 1, or a count.",
    },
  },
  example = 'print(fl.evaluate(fl.ensemble(fl.train.svm{kernel = "rbf"}, {size = 100}), fl.simulate.rings()))',
  fit = function(data, options, run)
    local size =
      math.max(math.floor((options.size > 1 and options.size or options.size * #data) + 0.5), 1)
    local parts = cluster.map(options.members, function(k)
      core.seed(dataset.key(run.seed, k))
      return (
        fit.pipeline(
          options.pipeline,
          dataset.part(data, core.sample(#data, size, true)),
          util.copy(run, { scoring = true })
        )
      )
    end)
    return { parts = parts, classes = data.kind == "class" and dataset.labels(data):distinct() }
  end,
  predict = function(state, data)
    local predictions = ask_parts(state, data)
    if state.classes then
      return vote(state, predictions, core.filled(#predictions, 1, 1 / #predictions):list())
    end
    return {
      predicted = core
        .quantiles(core.join(util.pluck(predictions, "predicted")):transpose(), 0.5)
        :transpose(),
    }
  end,
})
