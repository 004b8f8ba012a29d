-- Which column is the target, which the subject, and which are features.
local column = require "facelab.data.column"
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local hints = require "facelab.hints"
local labels = require "facelab.data.labels"
local util = require "facelab.util"

local roles = {}

---@type Option[]
roles.OPTIONS = {
  {
    "target",
    type = "string|integer|boolean",
    doc = "The column to predict: a name in any letter case, a number (-1 is the last), or false for none.",
  },
  {
    "kind",
    choices = { "ordinal", "class" },
    doc = "By default a target is a class if it is unordered text, has two values, or is called class or label.",
  },
  {
    "order",
    type = "table",
    doc = "Text labels from lowest to highest, which makes the target ordinal.",
  },
  {
    "positive",
    type = "string|number",
    doc = "Of two classes, the one that scores, probabilities and TPR refer to; by default the one that sorts last.",
  },
  {
    "subject",
    type = "string|integer|boolean",
    doc = "The column that says whose row it is. A subject's rows are never split between folds.",
  },
  {
    "features",
    type = "table|string|integer",
    doc = 'Names, numbers, ranges such as "2:10" or "a:b", or patterns such as "absorbance_*". By default, the other numeric columns.',
  },
}

---@type Option
roles.COLUMNS =
  { "columns", type = "table", doc = "Annotation columns to add or replace, as {name = list}." }

local TARGET_NAMES = { "age", "target", "label", "class", "y", "gender", "sex" }
local SUBJECT_NAMES = {}
for _, who in ipairs { "subject", "subj", "person", "participant", "patient" } do
  for _, ending in ipairs { "", "_id", " id", ".id", "id" } do
    SUBJECT_NAMES[#SUBJECT_NAMES + 1] = who .. ending
  end
end
SUBJECT_NAMES = util.join(SUBJECT_NAMES, { "id", "id_num" })
roles.SUBJECT_NAMES = SUBJECT_NAMES
local TARGET_RANKS, SUBJECT_RANKS = util.positions(TARGET_NAMES), util.positions(SUBJECT_NAMES)
local RESERVED =
  util.positions(util.join(TARGET_NAMES, SUBJECT_NAMES, { "file", "unnamed: 0", "row index" }))

---Every column of a table, before each has its role.
---@class Sheet
---@field values Matrix the columns that are still in one block
---@field columns table[] each a Column, or a name with its `place` in the block

---@param sheet Sheet
---@param wanted string|integer
---@return integer?
local function search(sheet, wanted)
  if type(wanted) == "number" then
    local place = wanted < 0 and #sheet.columns + 1 + wanted or wanted
    return sheet.columns[place] and place
  end
  return util.find_name(util.pluck(sheet.columns, "name"), tostring(wanted))
end

---@param sheet Sheet
---@param wanted any
---@return integer
local function find(sheet, wanted)
  if type(wanted) == "number" then
    return search(sheet, math.tointeger(wanted) or 0)
      or util.fail("there is no column %s: the table has %d", wanted, #sheet.columns)
  end
  return search(sheet, tostring(wanted))
    or util.fail(
      "there is no column '%s'%s",
      tostring(wanted),
      hints.suggest(wanted, util.pluck(sheet.columns, "name"))
    )
end

---@param sheet Sheet
---@param wanted any what the user asked for
---@param usual table<string, integer> names, and which comes first
---@param taken? integer
---@return integer?
local function find_role(sheet, wanted, usual, taken)
  if wanted ~= nil then return wanted and find(sheet, wanted) or nil end
  local best, least = nil, math.huge
  for place, each in ipairs(sheet.columns) do
    local rank = place ~= taken and usual[each.name:lower()]
    if rank and rank < least then
      best, least = place, rank
    end
  end
  return best
end

---The places that one entry of `features` stands for, and whether it names them one by one.
---@param sheet Sheet
---@param entry any
---@param exact table<string, integer>
---@return integer[], boolean
local function expand(sheet, entry, exact)
  local first, last = tostring(entry):match("^(.+):(.+)$")
  if type(entry) == "table" then
    return util.map(entry, function(each) return find(sheet, each) end), true
  end
  if exact[entry] or type(entry) ~= "string" or not (first or entry:find("[*?]")) then
    return { exact[entry] or find(sheet, entry) }, true
  end
  local places = {}
  if first then
    for place = find(sheet, tonumber(first) or first), find(sheet, tonumber(last) or last) do
      places[#places + 1] = place
    end
  else
    local pattern = "^"
      .. entry:lower():gsub(
        "%p",
        function(mark) return mark == "*" and ".*" or mark == "?" and "." or "%" .. mark end
      )
      .. "$"
    for place, each in ipairs(sheet.columns) do
      places[#places + 1] = each.name:lower():find(pattern) and place or nil
    end
  end
  if #places == 0 then util.fail("no column matches '%s'", entry) end
  return places, false
end

---@param sheet Sheet
---@param wanted any
---@param barred table<integer, string> the roles that some places already have
---@return integer[]
local function chosen_features(sheet, wanted, barred)
  local exact, chosen = util.positions(util.pluck(sheet.columns, "name")), {}
  for _, entry in ipairs(type(wanted) == "table" and wanted or { wanted }) do
    local places, named = expand(sheet, entry, exact)
    for _, place in ipairs(places) do
      local each = sheet.columns[place]
      local obstacle = barred[place]
        or each.was_target and "a former target"
        or each.levels and "text; fl.encode turns text into features"
      if each.stray and not barred[place] then util.fail("%s", each.stray) end
      if obstacle and named then
        util.fail("'%s' cannot be a feature: it is %s", each.name, obstacle)
      end
      chosen[#chosen + 1] = not obstacle and place or nil
    end
  end
  return util.unique(chosen)
end

---@param sheet Sheet
---@param barred table<integer, string>
---@return integer[]
local function usual_features(sheet, barred)
  local places = {}
  for place, each in ipairs(sheet.columns) do
    local free = each.place
      and not barred[place]
      and (each.is_feature or not RESERVED[each.name:lower()])
    if free and each.stray then util.fail("%s", each.stray) end
    places[#places + 1] = free and not each.levels and place or nil
  end
  return places
end

---@param sheet Sheet
---@param each table
---@return Column
function roles.column_of(sheet, each)
  local made = util.copy(each, { values = each.values or sheet.values:columns(each.place) })
  made.place, made.is_feature = nil, nil
  return made
end

---@param sheet Sheet
---@param chosen table[]
---@return Matrix
local function as_block(sheet, chosen)
  if #util.filter(chosen, function(each) return each.place end) == #chosen then
    return sheet.values:columns(util.pluck(chosen, "place"))
  end
  return core.join(util.map(chosen, function(each) return roles.column_of(sheet, each).values end))
end

---Splits a sheet into the fields of a dataset.
---@param sheet Sheet
---@param wanted table
---@return table
function roles.assign(sheet, wanted)
  local target =
    find_role(sheet, wanted.target, TARGET_RANKS, wanted.subject and find(sheet, wanted.subject))
  local subject =
    find_role(sheet, wanted.subject, SUBJECT_RANKS, wanted.subject == nil and target or nil)
  local barred = { [target or 0] = "the target", [subject or 0] = "the subject" }
  local places = wanted.features and chosen_features(sheet, wanted.features, barred)
    or usual_features(sheet, barred)
  local chosen, is_feature =
    util.map(places, function(place) return sheet.columns[place] end), util.positions(places)
  local others = util.filter(sheet.columns, function(_, place) return not is_feature[place] end)
  return {
    features = as_block(sheet, chosen),
    feature_names = util.pluck(chosen, "name"),
    columns = util.map(others, function(each) return roles.column_of(sheet, each) end),
    target = target and sheet.columns[target].name or false,
    subject = subject and sheet.columns[subject].name or false,
  }
end

---@param target Column
---@param wanted table
---@return string
local function kind_of(target, wanted)
  local name, unordered = target.name:lower(), target.levels and not target.ordered
  local few = #target.values:distinct() == 2
  if wanted.kind == "ordinal" and unordered and not target.declared and #target.levels > 2 then
    util.fail(
      "the labels of '%s' are text with no order of their own; give it, as in order = {%s}",
      target.name,
      util.some(util.map(target.levels, function(level) return ("%q"):format(level) end), 5)
    )
  end
  return wanted.kind
    or wanted.order and "ordinal"
    or (unordered or few or name == "class" or name == "label") and "class"
    or "ordinal"
end

---@param target Column
local function check_finite(target)
  local row = not target.levels and core.find_unusable(target.values, true)
  if row then util.fail("the target '%s' is %s in row %d", target.name, target.values[row], row) end
end

---Tidies the target's labels, and settles its kind and positive class.
---@param data Dataset
---@param wanted table
---@return Dataset
function roles.settle(data, wanted)
  for _, name in ipairs { "gender", "sex" } do
    local gender = dataset.find_column(data, name)
    if gender then data = dataset.put_column(data, labels.tidy(gender)) end
  end
  if not data.target then return dataset.derive(data, { kind = false, positive = false }) end
  local target = labels.tidy(dataset.target(data))
  if wanted.order then target = labels.put_in_order(target, wanted.order) end
  if
    target.stray
    and not wanted.order
    and wanted.kind ~= "class"
    and not (target.ordered and target.ranges)
  then
    util.fail("%s", target.stray)
  end
  check_finite(target)
  local positive = wanted.positive and column.value_of(target, wanted.positive)
  if
    wanted.positive and not (positive and (target.levels or target.values:eq(positive):max() == 1))
  then
    util.fail(
      "positive: '%s' has no class %s; it has %s",
      target.name,
      wanted.positive,
      util.some(select(2, column.distinct(target)), 6)
    )
  end
  return dataset.derive(dataset.put_column(data, util.copy(target, { was_target = true })), {
    kind = kind_of(target, wanted),
    positive = positive and (target.levels and target.levels[positive] or positive) or false,
  })
end

---A dataset's own columns as a sheet, in the order that it was loaded with while that still holds.
---@param data Dataset
---@return Sheet
function roles.sheet_of(data)
  local columns = util.map(
    data.feature_names,
    function(name, place) return { name = name, place = place, is_feature = true } end
  )
  columns = util.join(columns, data.columns)
  if data.layout and #data.layout == #columns and #data.lineage == 0 then
    local place = util.positions(data.layout)
    table.sort(columns, function(a, b) return (place[a.name] or 0) < (place[b.name] or 0) end)
  end
  return { values = data.features, columns = columns }
end

---A new dataset from a sheet.
---@param sheet Sheet
---@param wanted table
---@param fields? table anything else that it is to have
---@return Dataset
function roles.dataset(sheet, wanted, fields)
  local assigned = roles.assign(sheet, wanted)
  assigned.layout = util.pluck(sheet.columns, "name")
  return roles.settle(dataset.new(util.copy(assigned, fields)), wanted)
end

return roles
