-- Learners.
local column = require "facelab.data.column"
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local folds = require "facelab.evaluate.folds"
local graph = require "facelab.steps.graph"
local kernel = require "facelab.steps.kernel"
local step = require "facelab.fit.step"
local util = require "facelab.util"

local C = {
  "C",
  default = 1,
  type = "number",
  min = 1e-12,
  max = 1e12,
  doc = "The cost of an error, against smoothness.",
}

local FIELDS = {
  weights = function(model) return model.state.weights end,
  bias = function(model) return model.state.offset:list() end,
  support = function(model) return model.state.basis and #model.state.basis end,
}

---@param name string
---@param declaration table its `extra` gives what the core needs beside the options and labels
local function learner(name, declaration)
  step.declare(
    "train." .. name,
    util.copy({
      input = "features",
      learns = "labels",
      fields = FIELDS,
      example = ("print(fl.evaluate(fl.scale() | fl.train.%s(), fl.simulate.ordinal()))"):format(
        name
      ),
      fit = function(data, options, run)
        local job =
          kernel.job(data, options, declaration.extra and declaration.extra(data, options, run))
        return core.train(name, data.features, util.copy(job, { labels = dataset.labels(data) }))
      end,
      predict = function(state, data) return { predicted = core.expand(state, data.features) } end,
    }, declaration)
  )
end

---The label at the count of thresholds that a row is above.
---@param state table
---@param data Dataset
---@return Prediction
local function rank(state, data)
  local decisions = core.expand(state, data.features)
  local above = decisions:gt(0):dot(core.filled(decisions:width(), 1, 1))
  return {
    predicted = core.gather_rows(state.labels, above + 1),
    scores = decisions:width() > 0 and decisions or nil,
  }
end

learner("ohrank", {
  summary = "OHRank: one cost-weighted SVM between each two consecutive labels (Li et al. 2015, section III).",
  details = [[
The prediction is the training label at the count of SVMs that answer "above". A target with over 128 values is first binned at quantiles into 32 levels, each standing for its median.
With rho > 0 this is semi-OHRank (equation 21): each SVM is also kept smooth along the neighbour graph, which unlabelled rows join. The paper builds that graph before selection: graph = fl.graph{on = "source"}.]],
  equation = "min |w|^2 / 2 + C sum_i cost_i hinge_i + rho f'L f    (equations 13 and 16)",
  ordinal = true,
  semi = function(options) return options.rho > 0 end,
  options = util.join({
    C,
    {
      "cost",
      default = "gap",
      choices = { "gap", "absolute", "unit" },
      doc = "Between labels k < k', a row labelled l costs l - k above and k' - l below, over the median gap; or the textbook |l - k|, which never predicts the lowest label; or 1.",
    },
    {
      "rho",
      default = 0,
      type = "number",
      min = 0,
      max = 1e12,
      doc = "The weight of smoothness on the graph.",
    },
    graph.OPTION,
  }, kernel.options("rbf")),
  extra = function(data, options)
    return { edges = function() return graph.edges(data, options) end }
  end,
  predict = rank,
})

learner("lsrank", {
  summary = "Ranks as OHRank does, but by ridge regression on a soft step at each threshold. One system serves them all.",
  details = "It is the learner of the example best-age. On many features it does best with a small gamma and a small ridge.",
  equation = "f_k fits clip((l - t_k) / w_k, -1, 1), t_k midway between two labels",
  ordinal = true,
  options = util.join({
    { "ridge", default = 0.1, min = 0, doc = "Regularisation." },
    {
      "softness",
      default = 0.25,
      min = 0,
      max = 1,
      doc = "The share of the rows that lie within w_k of each threshold.",
    },
  }, kernel.options("rbf")),
  predict = rank,
})

---@param data Dataset
---@param weights any
---@return Matrix?
local function row_weights(data, weights)
  if not weights then return nil end
  local labels = dataset.target(data)
  local classes = labels.values:distinct()
  local of_class = #data / (column.tally(labels.values, classes) * #classes)
  if weights ~= "balanced" then
    if type(weights) ~= "table" then
      util.fail('weights must be "balanced" or a table such as {F = 3, M = 1}')
    end
    of_class = core.filled(#classes, 1, 1)
    for label, weight in pairs(weights) do
      local value = column.value_of(labels, label)
        or util.fail("weights: '%s' has no class '%s'", labels.name, label)
      if type(weight) ~= "number" or not (weight > 0 and weight < 1e12) then
        util.fail("weights: that of '%s' must be a number above 0", label)
      end
      of_class = of_class + classes:eq(value) * (weight - 1)
    end
  end
  return core.gather_rows(of_class, core.match(labels.values, classes))
end

learner("svm", {
  summary = "A support vector classifier, as LIBSVM's C-SVC: one class against one, with an unpenalised bias.",
  details = "It converges for any C. Probabilities come from Platt's sigmoid on five-fold decision values, and never fall as the score rises.",
  equation = "min |w|^2 / 2 + C sum_i weight_i max(0, 1 - y_i (w.x_i + b))",
  options = util.join({
    C,
    {
      "weights",
      type = "table|string",
      doc = 'Multiplies C by class, as in {F = 3}; "balanced" makes up for the classes\' sizes.',
    },
    {
      "probability",
      default = true,
      doc = "Whether :fit also calibrates probabilities, which takes five more fits. fl.evaluate never does.",
    },
  }, kernel.options("linear")),
  example = 'print(fl.evaluate(fl.train.svm{kernel = "rbf"}, fl.simulate.rings()))',
  extra = function(data, options, run)
    local calibrating = options.probability and not run.scoring
    return {
      row_weights = row_weights(data, options.weights),
      folds = calibrating and folds.at_most(data, 5, run.seed),
    }
  end,
  predict = function(state, data, _, wanted)
    local decisions, count = core.expand(state, data.features), #state.labels
    local votes = core.count_votes(decisions, count)
    return {
      predicted = core.gather_rows(state.labels, core.winners(votes)),
      scores = count == 2 and decisions or votes,
      probabilities = wanted.probabilities
          and state.sigmoids
          and core.couple(decisions, state.sigmoids, count)
        or nil,
    }
  end,
})

learner("svr", {
  summary = "Support vector regression, as LIBSVM's epsilon-SVR.",
  equation = "min |w|^2 / 2 + C sum_i max(0, |y_i - f(x_i)| - epsilon)",
  ordinal = true,
  options = util.join({
    {
      "C",
      type = "number",
      min = C.min,
      max = C.max,
      doc = C.doc
        .. " By default the target's standard deviation, so that its unit does not matter.",
    },
    { "epsilon", default = 0.1, min = 0, doc = "Errors up to this size cost nothing." },
  }, kernel.options("rbf")),
  extra = function(data, options)
    options.C = options.C or math.min(math.max(dataset.labels(data):std(), C.min), C.max)
  end,
})

learner("ridge", {
  summary = "Ridge regression, linear or with a kernel, with an unpenalised intercept.",
  equation = "min sum_i (y_i - f(x_i))^2 + ridge |w|^2",
  ordinal = true,
  options = util.join(
    { { "ridge", default = 1, type = "number", min = 0, doc = "Regularisation." } },
    kernel.options("linear")
  ),
})
