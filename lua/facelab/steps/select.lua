-- Feature selectors.
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local graph = require "facelab.steps.graph"
local step = require "facelab.fit.step"
local util = require "facelab.util"

local selectors = {}

---@param model Model
---@param field integer
---@return any[]
local function picked(model, field)
  return model.state.picks:slice(1, model.options.dims):column(field)
end

local FIELDS = {
  selected = function(model) return picked(model, 1) end,
  names = function(model) return core.list(picked(model, 1), model.input_names) end,
  merits = function(model) return picked(model, 2) end,
}

---Declares a selector whose `rank` gives a matrix of column numbers and scores, best first.
---@param name string
---@param declaration table
---@return function
function selectors.declare(name, declaration)
  return step.declare(
    "select." .. name,
    util.copy(
      {
        input = "features",
        learns = "labels",
        nested = true,
        reduces = true,
        fields = FIELDS,
        example = ("print(fl.select.%s{dims = 4}:fit(fl.simulate.ordinal() | fl.scale()))"):format(
          name
        ),
        fit = function(data, options, run)
          local picks = declaration.rank(data, options, run)
          options.dims = #picks
          return {
            picks = picks,
            face = data.images and data.images.width and core.mean_crop(data.images),
          }
        end,
        apply = function(state, data)
          local chosen = state.picks:columns(1)
          return {
            features = data.features:columns(chosen),
            feature_names = core.list(chosen, data.feature_names),
          }
        end,
      },
      util.copy(declaration, {
        options = util.join(
          { { "dims", default = 150, min = 1, doc = "How many features to keep; at most all." } },
          declaration.options or {}
        ),
      })
    )
  )
end

---@param name string
---@param declaration table
---@param extra? fun(data: Dataset, options: table): table
local function built_in(name, declaration, extra)
  function declaration.rank(data, options)
    local subjects = dataset.subjects(data)
    local job = util.copy(options, {
      labels = dataset.labels(data),
      subjects = subjects and subjects:fill(-data.ids),
      ordinal = data.kind == "ordinal",
    })
    return core.select(name, data.features, util.copy(job, extra and extra(data, options)))
  end
  selectors.declare(name, declaration)
end

local BINS = {
  "bins",
  default = 10,
  min = 2,
  max = 64,
  doc = "Bins of equal frequency, for mutual information.",
}

---Which terms each variant keeps: w^L, w^R, s^L and s^R.
local TERMS = { PLO = "LRlr", PL = "L", PO = "R", POL = "LR", RL = "l", RO = "r", ROL = "lr" }

built_in("plo", {
  summary = "Picks features that preserve locality and the labels' order, with the least redundancy (Li et al. 2015).",
  details = [[
w^L rewards smoothness on the neighbour graph, and w^R agreement with the labels' order. s^L is the mutual information of two features' bins, and s^R their rank correlation. Features are added greedily; each one's score is J on the set so far, and constant ones come last.
On data with unlabelled rows this is semi-PLO (equation 12): w^L and s^L use every row.]],
  equation = "J = sum_u (w^L_u + eta w^R_u) / sum_{u != v} (s^L_uv + lambda s^R_uv)    (equation 11)",
  ordinal = true,
  semi = true,
  options = {
    {
      "eta",
      default = 10,
      type = "number",
      min = 0,
      doc = "The weight of order against locality.",
    },
    {
      "lambda",
      default = 10,
      type = "number",
      min = 0,
      doc = "The weight of ordinal against local redundancy.",
    },
    BINS,
    {
      "variant",
      default = "PLO",
      choices = { "PLO", "PL", "PO", "POL", "RL", "RO", "ROL" },
      doc = "Fig. 8's ablations: only preserving (P) or only removing the redundancy of (R) locality, order or both.",
    },
    graph.OPTION,
  },
}, function(data, options)
  local terms = TERMS[options.variant]
  return {
    edges = graph.edges(data, options),
    locality = terms:find("L"),
    order = terms:find("R"),
    local_redundancy = terms:find("l"),
    ordinal_redundancy = terms:find("r"),
  }
end)

built_in("laplacian", {
  summary = "Picks the features that vary least between neighbours (He, Cai and Niyogi 2005). It needs no labels.",
  equation = "L = sum_ij A_ij (p_i - p_j)^2 / sum_i D_ii (p_i - mean)^2, ascending    (equation 2)",
  learns = "rows",
  options = { graph.OPTION },
}, function(data, options) return { edges = graph.edges(data, options) } end)

built_in("fisher", {
  summary = "Picks the features whose class means lie furthest apart for their spread.",
  equation = "F = sum_c n_c (mean_c - mean)^2 / sum_c n_c variance_c, descending",
})

built_in("lar", {
  summary = "Picks features in the order that they enter the least-angle regression path (Efron et al. 2004).",
  details = "Features are standardised first, and none is ever dropped. One that the earlier ones span is skipped. The score is its correlation with the residual on entering. When the path ends, the rest follow by their correlation with the label.",
  ordinal = true,
})

built_in("rankboost", {
  summary = "Picks the features that RankBoost's stumps use to put each subject's pictures in order (Freund et al. 2003).",
  details = "Each round takes an unused feature. Pairs lie within a subject if any such pair differs in label, and otherwise anywhere. Stumps split at up to 256 quantiles.",
  equation = "the greatest |r|, r = sum over pairs l_i < l_j of D_ij (h(x_j) - h(x_i))",
  ordinal = true,
})

built_in("adaboost", {
  summary = "Picks the features that boosted decision stumps use (SAMME).",
  details = "Each round takes the unused feature whose stump has the least weighted error; the score is its weighted accuracy. Stumps split at up to 256 quantiles.",
})

built_in("fsed", {
  summary = "FS-ED: picks features by rank agreement plus the expected divergence between labels.",
  details = "Reconstructed from its description, not checked against its source. Densities are Gaussian estimates with Silverman's bandwidth on 64 points.",
  equation = "w^R + sum_{a<b} (l_b - l_a) JS(f_a, f_b) / sum_{a<b} (l_b - l_a), descending",
  ordinal = true,
})

built_in("mrmr", {
  summary = "Picks features of the most relevance and the least redundancy (Peng, Long and Ding 2005).",
  equation = "I(feature; label) - mean over the chosen c of I(feature; c), greedily",
  options = { BINS },
})

return selectors
