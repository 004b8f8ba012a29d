-- How each kind of value prints.
local analyse = require "facelab.evaluate.analyse"
local brief = require "facelab.show.brief"
local column = require "facelab.data.column"
local dataset = require "facelab.data.dataset"
local manual = require "facelab.manual"
local metrics = require "facelab.evaluate.metrics"
local report = require "facelab.show.report"
local screen = require "facelab.show.screen"
local step = require "facelab.fit.step"
local types = require "facelab.types"
local util = require "facelab.util"

local display = {}
local SAMPLE_ROWS, SAMPLE_COLUMNS = 6, 16

---@param data Dataset
---@return string
local function target_line(data)
  local labels = dataset.target(data)
  local values, names = column.distinct(labels)
  local range = data.kind == "ordinal"
      and #names > 0
      and ("%s to %s (%s)"):format(
        report.cell(names[1]),
        report.cell(names[#names]),
        util.count(#values, "value")
      )
    or util.some(names, 6)
  local positive, unlabelled =
    data.positive or #names == 2 and names[2], #data - labels.values:count()
  return ("%s, %s: %s%s%s"):format(
    labels.name,
    data.kind,
    range,
    positive and "; positive " .. positive or "",
    unlabelled > 0 and ("; %d unlabelled"):format(unlabelled) or ""
  )
end

---@param data Dataset
---@return string[][]
local function dataset_facts(data)
  local others = util.filter(
    util.pluck(data.columns, "name"),
    function(name) return name ~= data.target and name ~= data.subject end
  )
  local facts = {
    {
      "target",
      data.target and target_line(data) or "none; name one with data:with{target = ...}",
    },
  }
  local function add(label, text) facts[#facts + 1] = text and { label, text } or nil end
  add(
    "subject",
    data.subject and ("%s (%d)"):format(data.subject, #dataset.subjects(data):distinct())
  )
  add("annotations", others[1] and util.some(others, 8))
  add("made by", data.lineage[1] and table.concat(util.pluck(data.lineage, "name"), " | "))
  add(
    "unusable",
    data.usable
      and data.usable:min() == 0
      and util.count(#data - data.usable:sum(), "row") .. " with no face"
  )
  add("graph", data.graph and brief(data.graph):sub(8))
  return facts
end

---The first and last rows and columns of a matrix, after some annotation columns.
---@param values Matrix
---@param names? string[]
---@param columns Column[]
---@param most number rows
---@param widest number columns of the matrix
---@return Report
local function sample_of(values, names, columns, most, widest)
  local rows, places = report.ends(#values, most), util.upto(math.min(values:width(), widest))
  places[math.max(#places, 1)] = values:width() > 0 and values:width() or nil
  local records, headings = values:take(rows):columns(places):rows(), { row = "" }
  for j, place in ipairs(places) do
    headings[j] = names and names[place] or place
  end
  for k, record in ipairs(records) do
    record.row = rows[k]
    for _, each in ipairs(columns) do
      record[each] = column.spell(each, each.values:take(rows[k]))[1]
    end
  end
  for _, each in ipairs(columns) do
    headings[each] = each.name
  end
  local made = report.new(util.join({ "row" }, columns, util.upto(#places)), records)
  made.headings, made.count, made.width = headings, #values, 1 + #columns + values:width()
  return made
end

local SHOW = {}

function SHOW.dataset(data, on)
  local lines = { screen.paint(on, "bold", brief(data)) }
  for _, fact in ipairs(dataset_facts(data)) do
    lines[#lines + 1] = screen.paint(on, "dim", ("  %-12s"):format(fact[1]))
      .. screen.cut(screen.harmless(fact[2]), on.width - 14)
  end
  local sample = sample_of(
    data.features,
    data.feature_names,
    util.slice(data.columns, 1, SAMPLE_COLUMNS),
    SAMPLE_ROWS,
    SAMPLE_COLUMNS
  )
  return table.concat(lines, "\n")
    .. "\n"
    .. report.text(
      sample,
      util.copy(on, { width = math.min(on.width, on.width < math.huge and 200 or 100) })
    )
end

function SHOW.matrix(values, on)
  local sample =
    sample_of(values, nil, {}, on.rows, on.width < math.huge and SAMPLE_COLUMNS or math.huge)
  return screen.paint(on, "bold", brief(values)) .. "\n" .. report.text(sample, on)
end

function SHOW.result(result, on)
  if #result <= on.rows then
    return report.text(analyse.table(result, result, analyse.shown(result)), on)
  end
  local leaders = result:summary()
  table.insert(
    leaders.notes,
    1,
    ("Each method's best row; %s not shown. See result:table() or fl.plot(result)."):format(
      util.count(#result - #leaders, "row")
    )
  )
  return report.text(leaders, on)
end

SHOW.report = report.text
SHOW.model = require "facelab.show.model"
SHOW.table = require "facelab.show.nested"

local UNLISTED, SCORES =
  util.positions { "index", "mean", "sd", "method", "pipeline" }, util.positions(metrics.NAMES)

function SHOW.row(row, on)
  local lines = { screen.paint(on, "bold", screen.harmless(row.method)) }
  local facts = util.filter(
    util.keys(row),
    function(key) return not (UNLISTED[key] or SCORES[key]) end
  )
  local scores = util.filter(metrics.NAMES, function(name) return row[name] ~= nil end)
  for _, field in ipairs(util.join(facts, scores)) do
    local line = ("  %-18s %s"):format(field, report.cell(row[field], SCORES[field] ~= nil))
    local spread = row.sd[field] and "  sd " .. report.cell(row.sd[field], true) or ""
    lines[#lines + 1] = screen.cut(line, on.width) .. screen.paint(on, "dim", spread)
  end
  return table.concat(lines, "\n")
end

function SHOW.pipeline(pipeline, on)
  local code = step.code(pipeline)
  return #code <= on.width and code
    or table.concat(util.map(pipeline, function(each) return step.code(each) end), "\n  | ")
end

function SHOW.string(text, on)
  local room = on.rows * on.width // 2
  if #text <= room and select(2, text:gsub("\n", "")) <= on.rows then return text end
  local head = table.concat(
    util.slice(util.split(screen.cut(text:sub(1, 4 * room), room), "\n"), 1, on.rows),
    "\n"
  )
  return head
    .. screen.paint(
      on,
      "dim",
      ("\n… %s not shown; print shows all"):format(util.count(#text - #head, "byte"))
    )
end

SHOW["function"] = function(value, on)
  local entry = manual.index[value]
  return entry
      and screen.wrap(
        ("%s: %s See help(%s)."):format(entry.usage or entry.name, entry.summary, entry.name),
        on.width
      )
    or tostring(value)
end

---@param value any
---@param on? Screen by default standard output's size, without colour
---@return string
function display.text(value, on)
  local show = SHOW[types.of(value)]
  return show and show(value, on or util.copy(screen.current(), { colour = false })) or brief(value)
end

---@param ... any
---@return any ...
function display.show(...)
  local values, on = table.pack(...), screen.current()
  local texts = {}
  for k = 1, values.n do
    texts[k] = display.text(values[k], on)
  end
  io.stdout:write(table.concat(texts, table.concat(texts):find("\n") and "\n" or "\t"), "\n")
  return ...
end

manual.add(display.show, {
  name = "fl.show",
  usage = "fl.show(value, ...)",
  summary = "Prints values as the prompt does, tables included, and returns them.",
  details = "On a terminal, long values are cut and what is hidden is counted. In a file or a pipe, only a dataset is summarised.",
  example = "fl.show{1, 2, name = {nested = true}}",
})

return display
