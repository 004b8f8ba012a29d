-- fl.save: datasets and tables to the formats that other programs read.
local cluster = require "facelab.cluster"
local column = require "facelab.data.column"
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local flab = require "facelab.io.flab"
local manual = require "facelab.manual"
local paths = require "facelab.io.paths"
local progress = require "facelab.progress"
local report = require "facelab.show.report"
local types = require "facelab.types"
local typeset = require "facelab.io.typeset"
local util = require "facelab.util"

---@param path string
---@param columns Column[]
---@param features? Matrix
---@param names? string[]
local function write_csv(path, columns, features, names)
  local headings = util.map(names or {}, function(name) return { name = name } end)
  core.write_csv(
    path,
    core.join(util.join(util.pluck(columns, "values"), { features })),
    util.join(columns, headings)
  )
end

---@param data Dataset
---@param rename fun(name: string): string
---@return table[]
local function arrays_of(data, rename)
  local arrays, taken =
    { { name = "X", value = data.features } }, { X = true, feature_names = true }
  arrays[2] = not data.unnamed and { name = "feature_names", value = data.feature_names } or nil
  for _, each in ipairs(data.columns) do
    local name = rename(each.name)
    while taken[name] do
      name = name .. "_"
    end
    taken[name] = true
    arrays[#arrays + 1] = {
      name = name,
      value = each.levels and column.spell(each, each.values) or each.values,
      vector = true,
    }
    for _, role in ipairs { "target", "subject" } do
      arrays[#arrays + 1] = data[role] == each.name and { name = role .. "_name", value = { name } }
        or nil
    end
  end
  local target = data.target and dataset.target(data)
  local function describe(name, texts)
    arrays[#arrays + 1] = texts and { name = name, value = texts } or nil
  end
  describe("target_kind", target and { data.kind })
  describe("target_order", target and target.ordered and target.levels)
  describe("target_positive", type(data.positive) == "string" and { data.positive })
  describe("target_positive", type(data.positive) == "number" and { util.exact(data.positive) })
  return arrays
end

local DATASET_WRITERS = {
  csv = function(data, path) write_csv(path, data.columns, data.features, data.feature_names) end,
  npz = function(data, path)
    core.write_arrays(path, "zip", arrays_of(data, function(name) return (name:gsub("/", "_")) end))
  end,
  mat = function(data, path)
    core.write_arrays(
      path,
      "mat",
      arrays_of(
        data,
        function(name) return (name:gsub("[^%w_]", "_"):gsub("^%A", "x%0"):sub(1, 60)) end
      )
    )
  end,
}

---@param value any
---@return number|string|false
local function csv_cell(value)
  if type(value) == "number" or type(value) == "string" then return value end
  return value and report.cell(value) or false
end

local TABLE_WRITERS = {
  csv = function(grid, path)
    write_csv(
      path,
      util.map(report.headings(grid), function(heading, j)
        local cells = util.map(grid, function(line) return csv_cell(line[grid.fields[j]]) end)
        return column.new(heading, cells, #grid)
      end)
    )
  end,
  md = function(grid, path) core.write_file(path, typeset.markdown(grid)) end,
  tex = function(grid, path) core.write_file(path, typeset.latex(grid)) end,
}

---A result, a matrix, or a list such as model:predict gives, as a table.
---@param value any
---@return Report?
local function as_table(value)
  local kind = types.of(value)
  if kind == "result" then return value:table() end
  if kind == "report" then return value end
  if kind == "matrix" then return report.new(util.upto(value:width()), value:rows()) end
  if kind ~= "table" or #value == 0 then return nil end
  local first = util.find(value, function(line) return line end)
  if type(first) ~= "table" then
    return report.new(
      { "row", "value" },
      util.map(value, function(item, i) return { row = i, value = item } end)
    )
  end
  if types.of(first) ~= "table" and types.of(first) ~= "row" then return nil end
  local fields, seen = {}, {}
  for i, line in ipairs(value) do
    if line and type(line) ~= "table" then
      util.fail("fl.save: row %d is %s, and the others are tables", i, types.describe(line))
    end
    for field in pairs(line or {}) do
      fields[#fields + 1], seen[field] = not seen[field] and field or nil, true
    end
  end
  table.sort(fields, function(a, b) return type(a) == type(b) and a < b or type(a) < type(b) end)
  return report.new(fields, util.map(value, function(line) return line or {} end))
end

---@param value any
---@param path string
local function write(value, path)
  local extension = paths.extension(path)
  if extension == "flab" then return flab.write(value, path) end
  local is_dataset = types.of(value) == "dataset"
  local subject = is_dataset and value or as_table(value)
  local writers = is_dataset and DATASET_WRITERS or subject and TABLE_WRITERS or {}
  if not writers[extension] then
    util.fail(
      "fl.save: %s can be saved as .%s, and not as %s",
      types.describe(value),
      table.concat(util.join({ "flab" }, util.keys(writers)), ", ."),
      path
    )
  end
  return writers[extension](subject, path)
end

---@param value any
---@param path string
local function save(value, path)
  if type(value) == "string" and type(path) ~= "string" then
    util.fail("the value comes first: fl.save(value, path)")
  end
  if value == nil then util.fail("fl.save was given nothing to save") end
  path = paths.expand(path, "fl.save")
  local _ <close> = progress.stage("save")
  cluster.on_first(function() write(value, path) end)
end

manual.add(save, {
  name = "fl.save",
  usage = "fl.save(value, path)",
  summary = "Writes a file, in the format that its extension names.",
  details = [[
.flab holds anything but functions, tables of things included, and fl.load gives it back whole. Photographs that are still files are saved as their paths.
A dataset's features and columns also go to .csv, .npz and .mat. A result, a table such as result:predictions(), a matrix or a list goes to .csv, .md and .tex.
The file is replaced only once the new one is complete. Numbers in .csv read back exactly, and text stays text in a spreadsheet and in LaTeX.]],
  example = 'model = fl.train.ridge():fit(fl.simulate.ordinal())\nfl.save({model = model, note = "a first try"}, "work.flab")\nprint(fl.load("work.flab").model)',
})

return save
