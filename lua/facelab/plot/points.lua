-- Pictures of a dataset's rows, and of plain numbers and functions.
local column = require "facelab.data.column"
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local labels = require "facelab.data.labels"
local matrix = require "facelab.matrix"
local report = require "facelab.show.report"
local types = require "facelab.types"
local util = require "facelab.util"

local points = { of_dataset = {}, of_numbers = {} }
local FEW, MOST_LABELLED, MOST_CLASSES, GREY = 12, 26, 1000, 7

---@param each {levels: string[]?}
---@return table[]?
function points.level_ticks(each)
  return each.levels
      and #each.levels <= 20
      and util.map(each.levels, function(level, k) return { level, k } end)
    or nil
end

---A quantity cut at its quartiles, for where there is no colour bar.
---@param shade Column
---@return Column
local function in_quarters(shade)
  local edges = core
    .matrix(util.map({ 0.25, 0.5, 0.75 }, function(share) return shade.values:quantile(share) end))
    :distinct()
  local bounds = util.join({ shade.values:min() }, edges:list(), { shade.values:max() })
  local levels = util.map(
    util.slice(bounds, 2, #bounds),
    function(high, k) return ("%s to %s"):format(report.cell(bounds[k]), report.cell(high)) end
  )
  return { name = shade.name, values = core.locate(shade.values, edges) + 1, levels = levels }
end

---Blue to red, as places in the palette.
local WARMING = { 1, 6, 5, 2 }

---@param places Matrix
---@param shade? Column
---@param as_classes boolean
---@param as_text boolean
---@return Series[]
---@return Scale? bar
local function coloured(places, shade, as_classes, as_text)
  if not shade or shade.values:count() == 0 then return { { style = "points", data = places } } end
  local missing = shade.values:present():eq(0):which()
  local series = {
    #missing > 0
        and { style = "points", data = places:take(missing), colour = GREY, label = "unlabelled" }
      or nil,
  }
  if not as_classes and not as_text then
    series[#series + 1] = {
      style = "shaded",
      data = core.join({ places, shade.values }):take(shade.values:present():which()),
    }
    return series, { label = shade.name, ticks = points.level_ticks(shade) }
  end
  local groups = as_classes and shade or in_quarters(shade)
  local values, names = column.distinct(groups)
  for k, value in ipairs(values:list()) do
    local label = groups.levels and as_classes and names[k] or shade.name .. " " .. names[k]
    series[#series + 1] = {
      style = "points",
      data = places:take(groups.values:eq(value):which()),
      colour = as_classes and k or WARMING[k],
      label = #values <= MOST_LABELLED and label or nil,
    }
  end
  return series
end

---One feature alone is spread out at random on the other axis.
---@param data Dataset
---@param wanted table
---@param count integer
---@return Column[]
local function axes_of(data, wanted, count)
  if #data.feature_names == 0 and not wanted.x then
    util.fail("there are no features to draw; name columns with x and y")
  end
  return util.map(util.slice({ "x", "y", "z" }, 1, count), function(axis, k)
    local name = wanted[axis] or data.feature_names[k]
    core.seed(k)
    return name and dataset.column(data, name)
      or { name = "(spread at random)", values = core.random(#data, 1) }
  end)
end

---Whether to give each value a colour of its own, not a place on a colour bar.
---@param data Dataset
---@param shade Column
---@return boolean
local function has_classes(data, shade)
  local count = #shade.values:distinct()
  if shade.name == data.target then return data.kind == "class" and count <= MOST_CLASSES end
  return not shade.ordered and count <= (shade.levels and MOST_CLASSES or FEW)
end

---@param count integer
---@return fun(data: Dataset, wanted: table): table
local function scatter(count)
  return function(data, wanted)
    local axes = axes_of(data, wanted, count)
    local shade = wanted.colour and labels.tidy(dataset.column(data, wanted.colour))
      or dataset.find_column(data, data.target)
    local as_classes = shade ~= nil and has_classes(data, shade)
    local places = core.join(util.pluck(axes, "values"))
    local series, bar = coloured(places, shade, as_classes, wanted.as_text)
    local scales = util.map(
      axes,
      function(axis) return { label = axis.name, ticks = points.level_ticks(axis) } end
    )
    return {
      x = scales[1],
      y = scales[2],
      z = scales[3],
      shade = bar,
      series = series,
      places = places,
    }
  end
end
points.of_dataset.scatter, points.of_dataset.scatter3d = scatter(2), scatter(3)

---Rows with more than two features are drawn on their principal components.
function points.of_dataset.graph(data, wanted)
  local edges = (data.graph or util.fail("the data has no graph; write data | fl.graph()")).edges
  if #data.feature_names > 2 and not wanted.x then
    local model = core.project("kpca", dataset.keep(data, data.usable).features, { dims = 2 })
    local features = core.expand(model, data.features)
    data = dataset.derive(
      data,
      { features = features, feature_names = util.numbered("pca", features:width()) }
    )
  end
  local panel = points.of_dataset.scatter(data, wanted)
  table.insert(panel.series, 1, {
    style = "edges",
    data = core.join { panel.places:take(edges:columns(1)), panel.places:take(edges:columns(2)) },
  })
  return panel
end

---@param values Matrix
---@param name string
---@param bins? integer
---@return table
local function histogram(values, name, bins)
  values = values:take(values:abs():lt(math.huge):which())
  if #values == 0 then util.fail("'%s' has no values to count", name) end
  local least, span, whole =
    values:min(), values:max() - values:min(), values:eq(values:round()):min() == 1
  local count = bins or math.min(math.ceil(2 * #values ^ (1 / 3)), 60)
  local width = span > 0 and span / count or 1
  if whole and not bins then
    least, width = least - 0.5, math.ceil((span + 1) / count)
    count = math.ceil((span + 1) / width)
  end
  local counts = core.tabulate {
    down = core.locate(values, matrix.range(1, count - 1) * width + least) + 1,
    rows = count,
  }
  local data = core.join {
    (matrix.range(1, count) - 0.5) * width + least,
    counts,
    core.filled(count, 1, width),
  }
  return {
    x = { label = name },
    y = { label = "rows", range = { 0, 1.05 * counts:max() } },
    series = { { style = "bars", data = data } },
  }
end

function points.of_dataset.histogram(data, wanted)
  local each = labels.tidy(wanted.x and dataset.column(data, wanted.x) or dataset.target(data))
  local panel = histogram(each.values, each.name, wanted.bins)
  panel.x.ticks = points.level_ticks(each)
  return panel
end

---Named sets of points from a list, a list of pairs, {x =, y =}, a matrix, a function, or a table of those.
---@param value any
---@param wanted table
---@return {label: string?, data: Matrix}[]
local function sets_of(value, wanted)
  if type(value) == "function" then
    local from, to = table.unpack(wanted.range or { -5, 5 })
    local x = matrix.range(0, 400) * (to - from) / 400 + from
    return {
      {
        data = core.join {
          x,
          core.matrix(util.map(x:list(), function(at) return value(at + 0.0) or false end)),
        },
      },
    }
  end
  if types.of(value) == "table" and value.y then
    return {
      {
        data = core.join { core.matrix(value.x or matrix.range(1, #value.y)), core.matrix(value.y) },
      },
    }
  end
  if types.of(value) == "table" and (value[1] == nil or type(value[1]) == "function") then
    return util.map(
      value[1] and util.upto(#value) or util.keys(value),
      function(key) return { label = tostring(key), data = sets_of(value[key], wanted)[1].data } end
    )
  end
  local values = matrix.new(value)
  if #values == 1 then values = values:transpose() end
  if values:width() == 1 then
    return { { data = core.join { matrix.range(1, #values), values } } }
  end
  return util.map(
    matrix.range(2, values:width()):list(),
    function(j)
      return { label = values:width() > 2 and "column " .. j or nil, data = values:columns { 1, j } }
    end
  )
end

---@param style? string by default a line where x rises, and points where it does not
---@return fun(value: any, wanted: table): table
local function numbers_as(style)
  return function(value, wanted)
    return {
      x = { label = "x" },
      y = { label = "y" },
      series = util.map(sets_of(value, wanted), function(set, k)
        local x = set.data:columns(1)
        local rising = #x < 2 or x:slice(2, #x):gt(x:slice(1, #x - 1)):min() == 1
        local own = style or rising and "line" or "points"
        return util.copy(set, { style = own == "line" and #x <= 40 and "curve" or own, colour = k })
      end),
    }
  end
end
points.of_numbers.numbers, points.of_numbers.curve, points.of_numbers.scatter =
  numbers_as(), numbers_as("line"), numbers_as("points")

function points.of_numbers.histogram(value, wanted)
  return histogram(sets_of(value, wanted)[1].data:columns(2), "value", wanted.bins)
end

function points.of_numbers.bars(value, wanted)
  local names = types.of(value) == "table" and value[1] == nil and util.keys(value)
  local data = sets_of(
    names and util.map(names, function(name) return value[name] end) or value,
    wanted
  )[1].data
  local heights = data:columns(2)
  return {
    x = { ticks = names and points.level_ticks { levels = names } or nil },
    y = {
      label = "value",
      range = { math.min(1.05 * heights:min(), 0), math.max(1.05 * heights:max(), 1e-9) },
    },
    series = { { style = "bars", data = core.join { data, core.filled(#data, 1, 0.8) } } },
  }
end

return points
