-- fl.plot: from a value to its natural picture.
local cluster = require "facelab.cluster"
local faces = require "facelab.plot.faces"
local hints = require "facelab.hints"
local manual = require "facelab.manual"
local models = require "facelab.plot.models"
local options = require "facelab.options"
local output = require "facelab.plot.output"
local paths = require "facelab.io.paths"
local points = require "facelab.plot.points"
local results = require "facelab.plot.results"
local script = require "facelab.plot.script"
local types = require "facelab.types"
local util = require "facelab.util"

local plot = {}
local _, panel_metatable = types.define("panel")

local PANEL = {
  { "kind", type = "string", doc = "One of those above; by default the natural one." },
  { "title", type = "string", doc = "Above the plot." },
  { "xlabel", type = "string", doc = "In place of the usual one." },
  { "ylabel", type = "string", doc = "In place of the usual one." },
  { "x", type = "string|integer", doc = "The column, or the varied option, along this axis." },
  { "y", type = "string|integer", doc = "The same." },
  { "z", type = "string|integer", doc = "The same, for scatter3d." },
  {
    "colour",
    type = "string",
    doc = "The column that colours a dataset's points; by default the target.",
  },
  { "log", choices = { "x", "y", "xy" }, doc = "Axes to draw on a log scale." },
  { "metric", type = "string", doc = "For a result; by default its usual one." },
  { "row", type = "integer|string|row", doc = "Which of a result's rows, or which method." },
  { "range", type = "table", doc = "{from, to} for a function; by default {-5, 5}." },
  { "bins", type = "integer", min = 1, max = 10000, doc = "Of a histogram." },
  {
    "captions",
    type = "table|string",
    doc = "Under the faces: a column's name, or a list such as model:predict gives.",
  },
  {
    "count",
    type = "integer",
    min = 1,
    max = 400,
    doc = "The most faces on a sheet; by default 24.",
  },
  {
    "landmarks",
    type = "boolean",
    doc = "Whether to mark them on the faces; by default on photographs, and not on crops.",
  },
}

local DESTINATION = {
  {
    "file",
    type = "string",
    doc = "A .png, .svg or .pdf, or a .gp script that holds its data. Without it, the terminal.",
  },
  {
    "terminal",
    choices = output.TERMINALS,
    doc = "By default FACELAB_TERMINAL, or else the best that the terminal speaks.",
  },
  { "width", type = "integer", min = 100, max = 10000, doc = "In pixels." },
  { "height", type = "integer", min = 100, max = 10000, doc = "In pixels." },
}

local OPTIONS = util.join(
  PANEL,
  DESTINATION,
  { { "columns", type = "integer", min = 1, doc = "Panels in a row." } }
)

---The kinds of picture that a value has, and the natural one.
---@param value any
---@param wanted table
---@return table<string, function>, string
local function kinds_of(value, wanted)
  local kind = types.of(value)
  if kind == "result" then return results.kinds, results.natural(value) end
  if kind == "model" then
    return models,
      value.eigenvalues and "spectrum"
        or value.selected and value.names[1]:find("_x%d+_y%d+$") and "locations"
        or "scores"
  end
  if kind == "dataset" then
    local natural = wanted.z and "scatter3d"
      or wanted.x and not wanted.y and "histogram"
      or value.graph and "graph"
      or #value.feature_names == 0 and not wanted.x and "faces"
      or "scatter"
    return util.copy(points.of_dataset, { faces = faces.sheet }), natural
  end
  if kind == "graph" then
    util.fail("plot the dataset that has the graph: fl.plot(data | fl.graph())")
  end
  if kind == "report" then
    util.fail('plot the result itself, as in fl.plot(result, {kind = "confusion"})')
  end
  if kind ~= "table" and kind ~= "matrix" and kind ~= "function" then
    util.fail("there is no picture of %s", types.describe(value))
  end
  return points.of_numbers, "numbers"
end

---@param value any
---@return any
local function is_synthetic(value) return type(value) == "table" and rawget(value, "synthetic") end

---@param value any
---@param wanted table
---@return Panel
local function panel_of(value, wanted)
  local kinds, natural = kinds_of(value, wanted)
  local kind = wanted.kind or natural
  if not kinds[kind] then
    util.fail(
      "%s has no plot of the kind '%s'%s",
      types.describe(value),
      kind,
      hints.suggest(kind, util.keys(kinds))
    )
  end
  if
    type(value) ~= "function"
    and types.of(value) ~= "model"
    and #value == 0
    and (types.of(value) ~= "table" or not next(value))
  then
    util.fail("there is nothing to draw")
  end
  local panel = kinds[kind](value, wanted)
  panel.title = wanted.title or panel.title
  if
    is_synthetic(value)
    and not (panel.title or ""):lower():find("synthetic")
    and not wanted.unmarked
  then
    panel.title = panel.title and panel.title .. " (synthetic data)" or "Synthetic data"
  end
  for _, axis in ipairs { "x", "y" } do
    panel[axis].label = wanted[axis .. "label"] or panel[axis].label
    if (wanted.log or ""):find(axis) then
      panel[axis].log, panel[axis].range = true, nil
    end
  end
  return panel
end

---@param value any
---@param wanted table
---@return {value: any, options: table}[]
local function parts_of(value, wanted)
  local is_list = types.of(value) == "table"
    and type(value[1]) == "table"
    and types.of(value[1]) ~= "table"
  if not is_list and types.of(value) ~= "panel" then
    return { { value = value, options = wanted } }
  end
  local shared = util.copy(wanted)
  shared.title = #value <= 1 and wanted.title or nil
  return util.map(
    is_list and value or { value },
    function(part)
      return types.of(part) == "panel"
          and { value = part.value, options = util.copy(shared, part.options) }
        or { value = part, options = shared }
    end
  )
end

---@param value any
---@param wanted table
---@return Drawing
local function drawing_of(value, wanted)
  local parts = parts_of(value, wanted)
  local synthetic = #util.filter(parts, function(part) return is_synthetic(part.value) end)
    == #parts
  local function panels(as_text)
    return util.map(
      parts,
      function(part)
        return panel_of(
          part.value,
          util.copy(part.options, { as_text = as_text, unmarked = synthetic and #parts > 1 })
        )
      end
    )
  end
  local drawn, columns = panels(false), math.min(wanted.columns or #parts == 4 and 2 or 3, #parts)
  if wanted.colour and not util.find(drawn, function(panel) return panel.places end) then
    util.fail("colour names the column that colours a dataset's points, and this plot has none")
  end
  local layout = {
    rows = math.ceil(#parts / columns),
    columns = columns,
    title = synthetic
        and (wanted.title and wanted.title .. " (synthetic data)" or "Synthetic data")
      or wanted.title,
  }
  return {
    width = wanted.width or #parts > 1 and 480 * columns or 900,
    height = wanted.height or #parts > 1 and 420 * layout.rows or 560,
    needs_pixels = util.find(drawn, function(panel) return panel.needs_pixels end) ~= nil,
    script = function(medium)
      if not medium.as_text then return { { source = script.of(drawn, layout, medium) } } end
      return util.map(panels(true), function(panel, k)
        local heading = #parts > 1 and k == 1 and layout.title
        local titled =
          util.copy(panel, { title = heading and table.concat({ heading, panel.title }, ". ") or nil })
        return { source = script.of({ titled }, layout, medium), lines = panel.lines }
      end)
    end,
  }
end

---@param make fun(): Drawing
---@param wanted table
local function deliver(make, wanted)
  cluster.on_first(function()
    if wanted.file then return output.to_file(make(), paths.expand(wanted.file, "file")) end
    return output.to_terminal(make(), wanted)
  end)
end

---@param value any
---@param given? table
---@param after_lists? table
function plot.plot(value, given, after_lists)
  if types.of(given) == "matrix" or (types.of(given) == "table" and (given or {})[1] ~= nil) then
    if type(value) ~= "table" and type(value) ~= "userdata" or #value ~= #given then
      util.fail("fl.plot(x, y) needs two lists of the same length")
    end
    value, given = { x = value, y = given }, after_lists
  end
  local wanted = options.check("fl.plot", OPTIONS, given)
  util.blame("fl.plot", deliver, function() return drawing_of(value, wanted) end, wanted)
end

manual.add(plot.plot, {
  name = "fl.plot",
  usage = "fl.plot(value, {options})",
  summary = "Draws a value's natural picture with gnuplot, in the terminal or to a file.",
  details = [[
A result: "curve" for one varied option, "heatmap" for two and "bars" for none, or one with named values; also "roc", "cumulative", "predicted" and "confusion". Bands and whiskers are one standard error over the folds.
A dataset: "scatter" of its first two features, coloured by target; "faces", a contact sheet, for images; "graph" if it has one; also "scatter3d" and "histogram".
A model: "spectrum" of a projection; "locations" of a selector's picks on the mean face, or their "scores".
A list of numbers, a list of pairs, two lists as in fl.plot(x, y), a matrix, a function, or a table of those by name: "curve", "scatter", "histogram" or "bars".
A list of datasets, results, models or fl.panel makes one figure of several panels.]],
  options = OPTIONS,
  example = 'fl.plot(fl.simulate.rings())\nfl.plot({sin = math.sin, cos = math.cos}, {file = "waves.svg"})',
})

---@param value any
---@param given? table
---@return table
function plot.panel(value, given)
  return setmetatable(
    { value = value, options = options.check("fl.panel", PANEL, given) },
    panel_metatable
  )
end

manual.add(plot.panel, {
  name = "fl.panel",
  usage = "fl.panel(value, {options})",
  summary = "One panel of a figure, with options of its own: those of fl.plot that say what is drawn.",
  example = 'rings = fl.simulate.rings()\nfl.plot{fl.panel(rings, {title = "Data"}), fl.panel(rings | fl.project.klda(), {title = "KLDA"})}',
})

local RAW = util.join({
  {
    "data",
    type = "table",
    doc = "Matrices or lists of rows by name; the commands read {xy = ...} as $xy.",
  },
}, DESTINATION)

---@param commands string
---@param given? table
function plot.gnuplot(commands, given)
  types.expect(commands, "string", "fl.gnuplot")
  local wanted = options.check("fl.gnuplot", RAW, given)
  local source = script.blocks(wanted.data or {}) .. commands .. "\n"
  deliver(function()
    return {
      width = wanted.width or 900,
      height = wanted.height or 560,
      raw = true,
      script = function() return { { source = source } } end,
    }
  end, wanted)
end

manual.add(plot.gnuplot, {
  name = "fl.gnuplot",
  usage = "fl.gnuplot(commands, {options})",
  summary = "Runs gnuplot commands of your own, and shows or saves their picture. They are run as they are, so never build them from others' text.",
  options = RAW,
  example = 'fl.gnuplot("plot $xy with steps, sqrt(x)", {data = {xy = {{0, 0}, {1, 1}, {4, 2}}}})',
})

return plot
