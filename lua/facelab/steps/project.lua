-- Projections. The linear ones are the kernel ones with a linear kernel.
local column = require "facelab.data.column"
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local kernel = require "facelab.steps.kernel"
local matrix = require "facelab.matrix"
local step = require "facelab.fit.step"
local util = require "facelab.util"

local MOST_CLASSES = 2000

---@param name string
---@param declaration table its `solve` gives the model and the training scores
local function projection(name, declaration)
  local function product(scores)
    return {
      features = scores,
      feature_names = util.numbered(name, scores:width()),
      unnamed = false,
    }
  end
  local dims = declaration.every
      and {
        "dims",
        type = "integer",
        min = 1,
        doc = "How many components; by default all that exist.",
      }
    or { "dims", default = 100, min = 1, doc = "How many components; at most all that exist." }
  step.declare(
    "project." .. name,
    util.copy({
      input = "features",
      learns = "labels",
      nested = true,
      reduces = true,
      example = ("fl.plot(fl.simulate.rings() | fl.project.%s{dims = 2})"):format(name),
      fields = {
        eigenvalues = function(model)
          return model.state.eigenvalues:slice(1, model.options.dims):list()
        end,
      },
      fit = function(data, options)
        local state, scores = declaration.solve(data, options)
        options.dims = scores:width()
        return state, product(scores)
      end,
      apply = function(state, data) return product(core.expand(state, data.features)) end,
    }, util.copy(declaration, { options = util.join({ dims }, declaration.options or {}) }))
  )
end

---Each row's class; a continuous target is binned.
---@param data Dataset
---@return Matrix
local function classes_of(data)
  local classes = core.classes(dataset.labels(data), data.kind == "ordinal")
  if classes:max() < 2 then util.fail("it needs at least two classes, and the rows have one") end
  return classes
end

---@param classes Matrix
---@return Matrix
local function indicators(classes)
  if classes:max() > MOST_CLASSES then
    util.fail("the target has %d classes, past the limit of %d", classes:max(), MOST_CLASSES)
  end
  return column.indicators(classes, classes:distinct())
end

---@param values Matrix
---@return Matrix standardised
---@return Matrix mean
---@return Matrix deviation
local function standardise(values)
  local mean, deviation = matrix.statistics(values, "mean", "std")
  return core.standardise(values, mean, deviation), mean, deviation
end

---The label columns side by side, standardised; unordered classes as indicators.
---@param data Dataset
---@param names? string[]
---@return Matrix
local function label_columns(data, names)
  return (
    standardise(core.join(util.map(names or { data.target }, function(name)
      local each = dataset.column(data, name)
      local gap = each.values:present():eq(0):which()[1]
      if gap then util.fail("'%s' is missing in %s", each.name, dataset.name_row(data, gap)) end
      local unordered = each.name == data.target and data.kind == "class"
        or each.levels and not each.ordered
      return unordered and #each.values:distinct() > 2 and indicators(core.classes(each.values))
        or each.values
    end)))
  )
end

---@param features Matrix
---@param job table
---@return table, Matrix
local function discriminant(features, job)
  local state, scores = core.project("kcca", features, job)
  state.eigenvalues = state.eigenvalues / (1 - state.eigenvalues):at_least(1e-16)
  return state, scores
end

local KERNEL = kernel.options("rbf")
local RIDGE = {
  "ridge",
  default = 1,
  type = "number",
  min = 0,
  doc = "Regularisation: more gives smoother directions.",
}
local TARGETS = {
  "targets",
  type = "table",
  doc = "The names of several label columns to use at once; by default the target.",
}

projection("pca", {
  summary = "Principal components: the directions of greatest variance. The eigenvalues are those variances.",
  learns = "rows",
  solve = function(data, options)
    local state, scores = core.project("kpca", data.features, options)
    state.eigenvalues = state.eigenvalues / (#data - 1)
    return state, scores
  end,
})

projection("lda", {
  summary = "Linear discriminants: the directions, one fewer than the classes, that best separate them.",
  details = "It works when features outnumber rows, or a class has no spread. Scores have mean 0 and variance 1 on the training rows.",
  equation = "S_B v = lambda S_W v    (equation 16)",
  every = true,
  options = {
    {
      "ridge",
      type = "number",
      min = 0,
      doc = "Added to the within-class scatter of the standardised features. By default (4 features - rows) / 3, or 0 if that is less, since few rows leave the scatter nearly singular.",
    },
  },
  solve = function(data, options)
    options.ridge = options.ridge or math.max(4 * #data.feature_names - #data, 0) / 3
    local standardised, mean, deviation = standardise(data.features)
    local state, scores =
      discriminant(standardised, util.copy(options, { labels = indicators(classes_of(data)) }))
    state.weights = state.weights * deviation:gt(0) / (deviation + deviation:eq(0))
    state.offset = state.offset - mean:dot(state.weights:transpose())
    return state, scores
  end,
})

projection("kpca", {
  summary = "Kernel principal components (Kempfert et al. 2019, section 3.2).",
  details = "The training scores are sqrt(lambda) v, and new rows are centred with the training means.",
  equation = "H K H v = lambda v,  H = I - 11'/n    (equation 8)",
  learns = "rows",
  options = KERNEL,
  solve = function(data, options)
    return core.project("kpca", data.features, kernel.job(data, options))
  end,
})

projection("skpca", {
  summary = "Supervised kernel PCA: the components that depend most on the labels (Kempfert et al. 2019, section 3.3).",
  details = "Reconstructed from the paper's description. The scores are k(x, X).v.",
  equation = "K H L H K v = lambda K v,  v'K v = 1    (equation 13)",
  options = util.join({
    {
      "link",
      default = "modified",
      choices = { "modified", "indicator", "rbf" },
      doc = "L_ij is [y_i = y_j] exp(-eta gamma |x_i - x_j|^2); or [y_i = y_j], which gives one component fewer than the classes; or an RBF kernel on a numeric target.",
    },
    { "eta", default = 0.1, above = 0, doc = "The modified link's scale." },
  }, KERNEL),
  solve = function(data, options)
    local job, labels = kernel.job(data, options), classes_of(data)
    if options.link == "rbf" then
      if data.kind == "class" and labels:max() > 2 then
        util.fail('link = "rbf" needs an ordinal target')
      end
      job.labels = dataset.labels(data)
      job.link_gamma = kernel.usual_gamma(job.labels)
    else
      job.labels, job.link_gamma =
        labels, options.eta * (options.gamma or kernel.usual_gamma(data.features))
    end
    return core.project("skpca", data.features, job)
  end,
})

projection("klda", {
  summary = "Kernel discriminants (Kempfert et al. 2019, section 3.4).",
  details = "There is one direction fewer than the classes; the paper's other 99 are null-space noise. Scores have mean 0 and variance 1 on the training rows.",
  equation = "M u = lambda (N + ridge K) u    (equation 21)",
  every = true,
  options = util.join({ RIDGE }, KERNEL),
  solve = function(data, options)
    return discriminant(
      data.features,
      kernel.job(data, options, { labels = indicators(classes_of(data)) })
    )
  end,
})

projection("kpls", {
  summary = "Kernel partial least squares: components that in turn covary most with the labels (Rosipal and Trejo 2001).",
  details = "With a linear kernel the scores are scikit-learn's PLSRegression's, without its scaling of the features. The eigenvalues are squared covariances, in the components' order.",
  options = util.join({ TARGETS }, KERNEL),
  solve = function(data, options)
    return core.project(
      "kpls",
      data.features,
      kernel.job(data, options, { labels = label_columns(data, options.targets) })
    )
  end,
})

projection("kcca", {
  summary = "Kernel canonical correlation with the labels: at most one component for each label column or class.",
  details = "The eigenvalues are squared correlations. With a linear kernel and ridge = 0 it is CCA. Scores have mean 0 and variance 1 on the training rows.",
  equation = "(H K H + ridge I) A = Y, turned by the eigenvectors of Y'K A",
  every = true,
  options = util.join({ TARGETS, RIDGE }, KERNEL),
  solve = function(data, options)
    return core.project(
      "kcca",
      data.features,
      kernel.job(data, options, { labels = label_columns(data, options.targets) })
    )
  end,
})
