-- Steps that make features fit for the methods.
local column = require "facelab.data.column"
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local inputs = require "facelab.fit.inputs"
local labels = require "facelab.data.labels"
local matrix = require "facelab.matrix"
local step = require "facelab.fit.step"
local util = require "facelab.util"

step.declare("scale", {
  summary = "Gives each feature mean 0 and standard deviation 1. A constant feature becomes 0.",
  equation = "(x - mean) / sd, with the population's sd",
  input = "features",
  learns = "rows",
  example = "print((fl.simulate.ordinal() | fl.scale()):matrix():std())",
  fields = {
    mean = function(model) return model.state.mean:list() end,
    deviation = function(model) return model.state.deviation:list() end,
  },
  fit = function(data)
    local mean, deviation = matrix.statistics(data.features, "mean", "std")
    return { mean = mean, deviation = deviation }
  end,
  apply = function(state, data)
    return {
      features = core.standardise(data.features, state.mean, state.deviation),
      feature_names = data.feature_names,
    }
  end,
})

step.declare("sqrt", {
  summary = "Takes each feature's square root, keeping its sign. It evens out counts and energies such as LBP, HOG and BIF.",
  input = "features",
  example = "print(fl.dataset{features = {{4, -9}}} | fl.sqrt())",
  apply = function(_, data) return { features = core.map(data.features, "signed_sqrt") } end,
})

step.declare("impute", {
  summary = "Fills each missing feature with its column's mean or median on the training rows; 0 if it has none.",
  input = "features",
  missing = true,
  learns = "rows",
  options = { { "with", default = "mean", choices = { "mean", "median" }, doc = "The statistic." } },
  example = "print(fl.dataset{features = {{1, 2}, {false, 4}, {5, 6}}} | fl.impute())",
  fit = function(data, options)
    local typical = options.with == "median" and core.quantiles(data.features, 0.5)
      or matrix.statistics(data.features, "mean")
    return { values = typical:fill(0) }
  end,
  apply = function(state, data)
    return { features = data.features:fill(state.values), feature_names = data.feature_names }
  end,
})

local MOST_LEVELS = 1000

---By default, the text columns that say something about a row without naming it.
---@param data Dataset
---@param names? string[]
---@return Column[]
local function columns_to_encode(data, names)
  local function has_role(each) return each.was_target or each.name == data.subject end
  if not names then
    return util.filter(data.columns, function(each)
      local distinct = #each.values:distinct()
      local names_rows = each.name:lower() == "file"
        or each.name == "row index"
        or (distinct > 20 and 2 * distinct > #data)
      return each.levels and not has_role(each) and not names_rows
    end)
  end
  return util.map(names, function(name)
    local each = dataset.column(data, name)
    if has_role(each) then
      util.fail(
        "'%s' is the subject or has been the target, so it cannot become a feature",
        each.name
      )
    end
    return each
  end)
end

step.declare("encode", {
  summary = "Adds a feature of 0 and 1 for each value of some text columns.",
  details = "A value that is missing, or was not among the training rows, is 0 in all of them. The features are named column=value.",
  input = "any",
  learns = "rows",
  options = {
    {
      "columns",
      type = "table",
      doc = "Their names. By default every text column but the target, the subject, file names and others that differ in most rows.",
    },
  },
  example = 'print(fl.simulate.ordinal{features = 2} | fl.encode{columns = {"gender"}})',
  fit = function(data, options)
    local columns = util.map(columns_to_encode(data, options.columns), function(each)
      local _, levels = column.distinct(labels.tidy(column.as_text(each)))
      if #levels > MOST_LEVELS then
        util.fail("'%s' has %d values, past the limit of %d", each.name, #levels, MOST_LEVELS)
      end
      return { name = each.name, levels = levels }
    end)
    return { columns = columns, names = data.feature_names, unnamed = data.unnamed }
  end,
  apply = function(state, data)
    local matched = inputs.match({ input_names = state.names, unnamed = state.unnamed }, data)
    local parts, names = { matched.features }, util.copy(matched.feature_names)
    for _, known in ipairs(state.columns) do
      local values =
        column.in_terms_of(labels.respell(dataset.column(data, known.name), known.levels), known)
      parts[#parts + 1] = column.indicators(values, matrix.range(1, #known.levels))
      for _, level in ipairs(known.levels) do
        names[#names + 1] = known.name .. "=" .. level
      end
    end
    return { features = core.join(parts), feature_names = names }
  end,
})
