-- How each kind of value prints.
local analyse = require "facelab.evaluate.analyse"
local column = require "facelab.data.column"
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local manual = require "facelab.manual"
local metrics = require "facelab.evaluate.metrics"
local report = require "facelab.show.report"
local screen = require "facelab.show.screen"
local step = require "facelab.fit.step"
local types = require "facelab.types"
local util = require "facelab.util"

local display = {}
local SAMPLE_ROWS, SAMPLE_COLUMNS, MOST_ITEMS, MOST_DEPTH = 6, 16, 20, 3

---@param data Dataset
---@return string
local function dataset_title(data)
  local images, what = data.images, util.count(#data.feature_names, "feature")
  if images and #data.feature_names == 0 then
    what = (
      images.width and ("%d × %d images"):format(images.width, images.height) or "photographs"
    ) .. (images.landmarks and (" with %s landmarks"):format(images.layout) or "")
  end
  return ("%sdataset: %s, %s"):format(
    data.synthetic and "synthetic " or "",
    util.count(#data, "row"),
    what
  )
end

---One line for a value inside a table, or in who().
---@param value any
---@return string
function display.brief(value)
  local kind = types.of(value)
  if kind == "dataset" then return dataset_title(value) end
  if kind == "matrix" then return ("%d × %d matrix"):format(value:shape()) end
  if kind == "model" then
    return "model: " .. table.concat(util.pluck(value[1] and value or { value }, "name"), " | ")
  end
  if kind == "result" or kind == "report" then
    return ("%s: %s"):format(kind, util.count(#value, "row"))
  end
  if kind == "graph" then
    return ("graph: %s among %s, k = %d"):format(
      util.count(#value, "edge"),
      util.count(value.nodes, "row"),
      value.k
    )
  end
  if kind == "halves" then return "fl.halves" .. step.literal(util.copy(value)) end
  if kind == "row" or kind == "panel" then
    return kind .. (value.method and ": " .. value.method or "")
  end
  if step.is(value) or kind == "axis" then return step.literal(value) end
  if kind == "string" then
    return '"' .. screen.harmless(screen.cut(value:sub(1, 2000), 200)) .. '"'
  end
  if kind == "function" and manual.index[value] then
    return "function " .. manual.index[value].name
  end
  return tostring(value)
end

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
  add("graph", data.graph and display.brief(data.graph):sub(8))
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
  local rows, places =
    report.ends(#values, most), core.filled(math.min(values:width(), widest), 1, 1, 1):list()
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
  local made =
    report.new(util.join({ "row" }, columns, core.filled(#places, 1, 1, 1):list()), records)
  made.headings, made.count, made.width = headings, #values, 1 + #columns + values:width()
  return made
end

local SHOW = {}

function SHOW.dataset(data, on)
  local lines = { screen.paint(on, "bold", dataset_title(data)) }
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
  return screen.paint(on, "bold", display.brief(values)) .. "\n" .. report.text(sample, on)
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

function SHOW.row(row, on)
  local hidden, lines =
    util.positions { "index", "mean", "sd", "method", "pipeline" },
    { screen.paint(on, "bold", screen.harmless(row.method)) }
  local scored = util.positions(metrics.NAMES)
  for _, field in
    ipairs(
      util.join(
        util.filter(util.keys(row), function(key) return not hidden[key] and not scored[key] end),
        metrics.NAMES
      )
    )
  do
    local spread = row.sd[field]
        and screen.paint(on, "dim", "  sd " .. report.cell(row.sd[field], true))
      or ""
    lines[#lines + 1] = row[field] ~= nil
        and screen.cut(
          ("  %-18s %s"):format(field, report.cell(row[field], scored[field] ~= nil)),
          on.width
        ) .. spread
      or nil
  end
  return table.concat(lines, "\n")
end

---What one step learned, in a line.
---@param model Model
---@return string
local function learned(model)
  local state, options = type(model.state) == "table" and model.state or {}, model.options
  local parts =
    { model.seen and "fitted on " .. util.count(#model.seen.ids, "row") or "learns nothing" }
  local function add(text) parts[#parts + 1] = text or nil end
  add(
    state.picks
      and ("kept %d of %s"):format(options.dims, util.count(#model.input_names, "feature"))
  )
  add(model.eigenvalues and util.count(#model.eigenvalues, "component"))
  add(
    model.name:find("^train%.%a+rank$")
      and state.labels
      and util.count(#state.labels - 1, "threshold")
  )
  add(model.name == "train.svm" and util.count(#state.labels, "class"))
  add(state.basis and model.name:find("^train") and util.count(#state.basis, "support vector"))
  add(options.gamma and "gamma = " .. util.number(options.gamma, 4))
  add(state.parts and util.count(#state.parts, "part"))
  return table.concat(parts, ", ")
end

---@param model Model
---@return Report?
local function findings(model)
  if model.selected then
    local names, merits = model.names, model.merits
    return report.new(
      { "rank", "index", "name", "score" },
      util.map(
        model.selected,
        function(index, k) return { rank = k, index = index, name = names[k], score = merits[k] } end
      )
    )
  end
  return model.eigenvalues
    and report.new(
      { "component", "eigenvalue" },
      util.map(
        model.eigenvalues,
        function(value, k) return { component = k, eigenvalue = value } end
      )
    )
end

function SHOW.model(model, on)
  local members = model[1] and model or { model }
  local goal = step.predicts(model)
      and (" that predicts %s (%s)"):format(model.target.name, model.target.kind)
    or ""
  local lines, before =
    { screen.paint(on, "bold", "model" .. screen.harmless(goal)) }, members[1].lineage
  lines[2] = before[1]
    and screen.paint(on, "dim", "  after " .. table.concat(util.pluck(before, "name"), " | "))
  for k, member in ipairs(members) do
    lines[#lines + 1] = screen.cut(
      ("  %s%-16s %s"):format(model[1] and ("[%d] "):format(k) or "", member.name, learned(member)),
      on.width
    )
  end
  lines[#lines + 1] = model.tuned and "  tuned: " .. step.literal(model.tuned):sub(2, -2)
  local found = not model[1] and findings(model)
  lines[#lines + 1] = found
      and report.text(found, util.copy(on, { rows = on.rows < math.huge and 10 or on.rows }))
    or nil
  return table.concat(lines, "\n")
end

function SHOW.pipeline(pipeline, on)
  local code = step.code(pipeline)
  return #code <= on.width and code
    or table.concat(util.map(pipeline, function(each) return step.code(each) end), "\n  | ")
end

---The keys in a steady order, and how many of them are the list's.
---@param value table
---@return any[], integer
local function ordered_keys(value)
  local keys, count = {}, 0
  while rawget(value, count + 1) ~= nil do
    count = count + 1
  end
  for key in next, value do
    if not (math.type(key) == "integer" and key >= 1 and key <= count) then
      keys[#keys + 1] = key
    end
  end
  table.sort(keys, function(a, b)
    if type(a) == type(b) and (type(a) == "number" or type(a) == "string") then return a < b end
    return type(a) < type(b)
  end)
  return util.join(core.filled(count, 1, 1, 1):list(), keys), count
end

---A plain table, on one line if it fits. `budget.items` bounds the whole, however it is nested.
---@param value any
---@param on Screen
---@param path table<table, boolean> the tables that this one is inside
---@param depth integer
---@param budget {items: number}
---@return string
local function nested(value, on, path, depth, budget)
  local metatable = getmetatable(value)
  if
    types.of(value) ~= "table" or (type(metatable) == "table" and rawget(metatable, "__tostring"))
  then
    return math.type(value) == "float" and util.number(value, 7) or display.brief(value)
  end
  if path[value] then return "<cycle>" end
  local keys, count = ordered_keys(value)
  local bounded, parts, short = on.rows < math.huge, {}, true
  local most = depth >= (bounded and MOST_DEPTH or 30) and 0
    or bounded and (#keys > count and MOST_ITEMS or 5 * MOST_ITEMS)
    or math.huge
  path[value] = true
  for k, key in ipairs(keys) do
    if k > most or budget.items <= 0 then break end
    local label = k <= count and ""
      or (type(key) == "string" and key:find("^[%a_][%w_]*$") and key or "[" .. display.brief(key) .. "]")
        .. " = "
    parts[k] = label .. nested(rawget(value, key), on, path, depth + 1, budget)
    short = short and k <= count and #parts[k] < 30 and not parts[k]:find("[\n ]")
    budget.items = budget.items - (short and 0.2 or 1)
  end
  path[value] = nil
  parts[#parts + 1] = #parts < #keys and ("… %d more"):format(#keys - #parts) or nil
  local line, indent, width =
    table.concat(parts, ", "), ("  "):rep(depth + 1), math.min(on.width, 100)
  if #line + #indent + 12 <= width and not line:find("\n") then return "{" .. line .. "}" end
  local body = short and screen.wrap(line, width, indent)
    or indent .. table.concat(parts, ",\n" .. indent)
  return "{\n" .. body .. "\n" .. indent:sub(3) .. "}"
end

function SHOW.table(value, on)
  return nested(value, on, {}, 0, { items = on.rows < math.huge and 1.5 * on.rows or 1e6 })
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
  return show and show(value, on or util.copy(screen.current(), { colour = false }))
    or display.brief(value)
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
