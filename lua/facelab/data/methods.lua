-- What users do with a dataset.
local column = require "facelab.data.column"
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local folds = require "facelab.evaluate.folds"
local matrix = require "facelab.matrix"
local options = require "facelab.options"
local report = require "facelab.show.report"
local roles = require "facelab.data.roles"
local types = require "facelab.types"
local util = require "facelab.util"

local method = types.documented("dataset", "data", "data = fl.simulate.ordinal()")

method("shape", {
  summary = "The count of rows, which #data gives too, and of features.",
  example = "print(data:shape())",
}, function(data) return #data, #data.feature_names end)

method(
  "names",
  { summary = "The features' names, as a list.", example = "print(data:names()[1])" },
  function(data) return util.copy(data.feature_names) end
)

method("row", {
  usage = "data:row(i)",
  summary = "One row's features, as a list. A missing value is false.",
  example = "print(data:row(1)[2])",
}, function(data, i)
  types.expect(i, "number", "data:row")
  return data.features:row(i)
end)

method("column", {
  usage = "data:column(name)",
  summary = "One annotation or feature, as a list. A missing value is false.",
  example = 'print(data:column("age")[1])',
}, function(data, name)
  local found = dataset.column(data, name)
  return column.spell(found, found.values)
end)

method("matrix", {
  usage = "data:matrix([name or names])",
  summary = "The features, or some columns, as a matrix; see fl.matrix. Text comes as the numbers of its sorted labels.",
  example = 'print(data:matrix():mean(), data:matrix("age"):median())',
}, function(data, names)
  if names == nil then return data.features end
  return core.join(
    util.map(
      type(names) == "table" and names or { names },
      function(name) return dataset.column(data, name).values end
    )
  )
end)

method(
  "labels",
  { summary = "The target as a matrix of one column.", example = "print(data:labels():std())" },
  function(data) return dataset.target(data).values end
)

method("take", {
  usage = "data:take(rows)",
  summary = "The rows with these numbers, in this order.",
  example = "print(data:take(fl.range(1, 10)))",
}, function(data, rows)
  if types.of(rows) ~= "matrix" then types.expect(rows, "table", "data:take") end
  return dataset.take(data, util.blame("data:take", core.matrix, rows):columns(1))
end)

---A table that reads one row's columns by name. A name that is no column is an error.
---@param data Dataset
---@param cursor {row: integer, missing: string[]?}
---@return table
local function row_reader(data, cursor)
  local lists = {}
  return setmetatable({}, {
    __index = function(_, name)
      lists[name] = lists[name] or data:column(name)
      if not lists[name][cursor.row] then
        cursor.missing = util.join(cursor.missing or {}, { name })
      end
      return lists[name][cursor.row]
    end,
  })
end

---Lua's own message would speak of a boolean.
---@param data Dataset
---@param cursor {row: integer, missing: string[]?}
---@param problem any an error, alone or with its traceback
local function explain_missing(data, cursor, problem)
  if
    not cursor.missing
    or not tostring(type(problem) == "table" and problem[1] or problem):find("boolean")
  then
    return
  end
  util.fail(
    "data:where: '%s' is missing in %s, so it is false; test that first, as in row.%s and ...",
    table.concat(util.unique(cursor.missing), "' or '"),
    dataset.name_row(data, cursor.row),
    cursor.missing[1]
  )
end

method("where", {
  usage = "data:where(function(row, i) ... end)",
  summary = "The rows for which a function is true. It reads columns by name; a missing value is false.",
  example = "print(#data:where(function(row) return row.age < 20 end))",
}, function(data, test)
  types.expect(test, "function", "data:where")
  local cursor, kept = { row = 0 }, {}
  local row = row_reader(data, cursor)
  local _ <close> = util.on_exit(function(_, problem) explain_missing(data, cursor, problem) end)
  for i = 1, #data do
    cursor.row, cursor.missing = i, nil
    kept[#kept + 1] = test(row, i) and i or nil
  end
  return dataset.take(data, core.matrix(kept))
end)

local SAMPLE = { options.SEED }

method("sample", {
  usage = "data:sample(count, {options})",
  summary = "So many rows at random, or all of them shuffled if there are no more.",
  options = SAMPLE,
  example = "print(#data:sample(50))",
}, function(data, count, given)
  core.seed(options.check("data:sample", SAMPLE, given).seed)
  count = options.check_one("data:sample", { "the count", type = "integer", min = 0 }, count)
  return dataset.take(data, core.sample(#data, math.min(count, #data)))
end)

local WITH = util.join(roles.OPTIONS, { roles.COLUMNS })

---@param data Dataset
---@param columns table<string, any>
---@return Dataset
local function add_columns(data, columns)
  for _, name in ipairs(util.keys(columns)) do
    if util.positions(data.feature_names)[name] then
      util.fail("'%s' is already a feature", name)
    end
    data = dataset.put_column(data, column.new(name, columns[name], #data))
  end
  return data
end

---@param data Dataset
---@param wanted table
---@return Dataset
local function reassign(data, wanted)
  if wanted.target == nil then wanted.target = data.target or false end
  if wanted.subject == nil then wanted.subject = data.subject or false end
  local fields = roles.assign(roles.sheet_of(data), wanted)
  if util.same(fields.feature_names, data.feature_names) then
    fields.features, fields.feature_names = nil, nil
  else
    fields.key, fields.graph, fields.source, fields.whole =
      dataset.key(data.key, table.concat(fields.feature_names, "\0")), false, false, false
    fields.twins = #data.lineage == 0
        and #fields.feature_names > 0
        and core.hash_rows(fields.features)
      or data.twins
  end
  if
    fields.target == data.target
    and not wanted.order
    and not (wanted.columns or {})[data.target]
  then
    wanted.kind, wanted.positive = wanted.kind or data.kind, wanted.positive or data.positive
  end
  return roles.settle(dataset.derive(data, fields), wanted)
end

method("with", {
  summary = "The same rows with other roles, or more columns. A former target never becomes a feature.",
  options = WITH,
  example = 'print(data:with{target = "gender", features = "x1:x5"})',
}, function(data, given)
  local wanted = options.check("data:with", WITH, given)
  return (
    util.blame(
      "data:with",
      function() return reassign(add_columns(data, wanted.columns or {}), wanted) end
    )
  )
end)

method("bin", {
  usage = "data:bin(edges)",
  summary = "Replaces the target by its group: 1 + the count of edges at or below it.",
  example = "print(data:bin{13, 20, 40})",
}, function(data, edges)
  column.check_edges(edges, "data:bin")
  local target = dataset.target(data)
  if target.levels then
    util.fail("data:bin needs a numeric target, and '%s' is text", target.name)
  end
  local binned = util.copy(target, { values = core.locate(target.values, edges) + 1 })
  binned.edges = util.copy(edges)
  if target.edges then
    binned.edges = util.map(
      edges,
      function(edge)
        return target.edges[math.ceil(edge) - 1] or (edge <= 1 and -math.huge or math.huge)
      end
    )
  end
  return dataset.derive(
    dataset.put_column(data, binned),
    { kind = #edges == 1 and "class" or "ordinal", positive = false }
  )
end)

local UNLABEL = {
  {
    "keep",
    default = 0.5,
    min = 0,
    doc = "The share of labelled rows that keep their label or, above 1, their count.",
  },
  options.SEED,
}

method("unlabel", {
  summary = "Removes the label of some rows, chosen at random and in proportion from each class.",
  options = UNLABEL,
  example = "print(data:unlabel{keep = 0.3})",
}, function(data, given)
  local wanted = options.check("data:unlabel", UNLABEL, given)
  return folds.unlabel(data, wanted.keep, wanted.seed)
end)

local SPLIT = {
  {
    "test",
    default = 0.2,
    above = 0,
    doc = "The share of rows to test on or, from 1 up, their count.",
  },
  options.SEED,
}

method("split", {
  usage = "train, test = data:split{options}",
  summary = "Two datasets with no subject and no identical row in common, balanced on the target.",
  options = SPLIT,
  example = "train, test = data:split{test = 0.25}\nprint(#train, #test)",
}, function(data, given)
  local wanted = options.check("data:split", SPLIT, given)
  local share = wanted.test < 1 and wanted.test or wanted.test / #data
  if share >= 1 then
    util.fail(
      "data:split: test = %s leaves none of the %s to train on",
      wanted.test,
      util.count(#data, "row")
    )
  end
  local side = folds.deal(data, { 1 - share, share }, wanted.seed)
  return dataset.take(data, side:eq(1):which()), dataset.take(data, side:eq(2):which())
end)

---@param data Dataset
---@param name string
---@return string
local function role_of(data, name)
  return name == data.target and data.kind .. " target"
    or name == data.subject and "subject"
    or "annotation"
end

---@param rows table[] one for each column of `values`
---@param values Matrix
local function add_statistics(rows, values)
  local count, mean, sd, least, most =
    matrix.statistics(values, "count", "mean", "std", "min", "max")
  for field, row in pairs { missing = #values - count, mean = mean, sd = sd, min = least, max = most } do
    for j, value in ipairs(row:list()) do
      rows[j][field] = value
    end
  end
end

method("describe", {
  summary = "A table of every column's role, range and missing values.",
  example = "print(data:describe())",
}, function(data)
  local annotations = util.map(data.columns, function(each)
    local row = {
      column = each.name,
      role = role_of(data, each.name),
      distinct = #each.values:distinct(),
      missing = #data - each.values:count(),
    }
    if not each.levels then add_statistics({ row }, each.values) end
    return row
  end)
  local features = util.map(
    data.feature_names,
    function(name) return { column = name, role = "feature" } end
  )
  add_statistics(features, data.features)
  return report.new(
    { "column", "role", "missing", "distinct", "mean", "sd", "min", "max" },
    util.join(annotations, features)
  )
end)
