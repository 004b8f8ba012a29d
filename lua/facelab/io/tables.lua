-- From a file of rows or arrays to a sheet of named columns.
local column = require "facelab.data.column"
local core = require "facelab.core"
local matrix = require "facelab.matrix"
local progress = require "facelab.progress"
local util = require "facelab.util"

local tables = {}

---@type Option[]
tables.OPTIONS = {
  {
    "header",
    type = "boolean",
    doc = "Whether a text table's first row holds names. By default it is worked out.",
  },
  {
    "delimiter",
    choices = { ",", ";", "\t", "|", " " },
    doc = 'Between cells; " " is any run of spaces and tabs. By default it is worked out.',
  },
  { "decimal", choices = { ".", "," }, doc = "The decimal mark. By default it is worked out." },
  {
    "skip",
    type = "integer",
    min = 0,
    doc = "Lines to pass over at the top. Titles are usually recognised without it.",
  },
  {
    "encoding",
    type = "string",
    doc = 'Of text that is not UTF-8, such as "windows-1252" or "UTF-16".',
  },
}

---Whether a word is a number in a dress that we do not read: 12%, $5, 1,234.5, 3 kg.
---@param word string
---@return boolean
local function is_dressed_number(word)
  local bare = word
    :gsub("^[$(%s]+", "")
    :gsub("^\u{2212}", "-")
    :gsub("^\u{20AC}", "")
    :gsub("^\u{A3}", "")
    :gsub("\u{A0}", " ")
    :gsub("\u{202F}", " ")
  local is_date = bare:find("^%d+%.%d+%.%d+$")
  return not is_date and bare:find("^[-+]?%d[%d.,' ]*[-%%)]?$") ~= nil
    or bare:find("^[-+]?[%d.,]+ ?\u{20AC}$") ~= nil
end

---Marks a column that is more likely numbers with a slip in them than text.
---@param path string
---@param read table
local function note_strays(path, read)
  local mostly_numbers = read.numbers > 0 and read.numbers >= read.words
  if
    read.declared
    or read.words == 0
    or not (mostly_numbers or is_dressed_number(read.first_word))
  then
    return
  end
  read.stray = ("%s, line %d, column '%s': '%s' is not a number; correct the cell, or leave the column out with features = {...}"):format(
    path,
    read.first_word_line,
    read.name,
    read.first_word:sub(1, 60)
  )
  read.ranges = read.first_word:find("%d[-+]") or read.first_word:find("^[<>]") and true
end

local INDEX_NAMES =
  util.positions { "index", "idx", "row", "#", "no", "no.", "...1", "level_0", "rownames" }

---pandas and R write the row index first, with no name.
---@param values Matrix
---@param first table
---@param has_header boolean
---@return boolean
local function is_row_index(values, first, has_header)
  if has_header and not first.name then return true end
  local suspect = first.name and (INDEX_NAMES[first.name:lower()] or first.name == "X")
    or not first.name and #values >= 10
  if not suspect or first.levels or values:width() < 3 then return false end
  local shift = values:columns(1) - matrix.range(1, #values)
  return shift:count() == #values
    and shift:min() == shift:max()
    and (shift:min() == 0 or shift:min() == -1)
end

local SUMMARY_WORDS = util.positions { "total", "totals", "grand total", "sum", "mean", "average" }

---A spreadsheet's closing row would pass for one more sample. Its word first appears in the last row.
---@param path string
---@param values Matrix
---@param read table[]
local function refuse_summary_row(path, values, read)
  for place, each in ipairs(read) do
    local word = each.levels and each.levels[#each.levels] or ""
    if SUMMARY_WORDS[word:lower():gsub(":$", "")] then
      local rows = values:columns(place):eq(#each.levels)
      if rows:sum() == 1 and rows:take({ #values }):sum() == 1 then
        util.fail("%s: the last row, '%s', seems to sum up the others; delete it", path, word)
      end
    end
  end
end

---@param path string
---@param format string
---@param wanted table
---@return Sheet
---@return table fields what else the dataset should know
function tables.read_text(path, format, wanted)
  local values, read, sparse =
    core.read_table(path, util.copy(wanted, { format = format, header = tostring(wanted.header) }))
  if #values == 0 then util.fail("%s has no rows", path) end
  refuse_summary_row(path, values, read)
  local has_header = not sparse and util.find(read, function(each) return each.name end) ~= nil
  if not sparse and is_row_index(values, read[1], has_header) then
    if not has_header then
      progress.say("%s: the first column counts the rows, so it is not a feature", path)
    end
    read[1].name = "row index"
  end
  local columns, seen = {}, {}
  for place, each in ipairs(read) do
    local is_blank = has_header and not each.name and values:columns(place):count() == 0
    each.name = each.name or ("x" .. (sparse and place - 1 or place))
    if seen[each.name] then
      util.fail(
        "%s: columns %d and %d are both called '%s'",
        path,
        seen[each.name],
        place,
        each.name
      )
    end
    if each.levels then note_strays(path, each) end
    seen[each.name] = place
    columns[#columns + 1] = not is_blank
        and {
          name = each.name,
          place = place,
          levels = each.levels,
          stray = each.stray,
          ranges = each.ranges,
          declared = each.declared or nil,
        }
      or nil
  end
  return { values = values, columns = columns }, { unnamed = not has_header, sparse = sparse }
end

---@param path string
---@param arrays table[]
---@return table
local function find_features(path, arrays)
  local numeric = util.filter(arrays, function(array) return type(array.value) == "userdata" end)
  local named = util.find(
    numeric,
    function(array) return array.name == "X" or array.name == "fea" end
  ) or util.find(numeric, function(array) return array.name == "x" end)
  local wide = util.filter(
    numeric,
    function(array) return #array.value > 1 and array.value:width() > 1 end
  )
  return named
    or #wide == 1 and wide[1]
    or util.fail(
      "%s has no matrix called X or fea; it has %s",
      path,
      #arrays > 0 and util.some(util.pluck(arrays, "name"), 8) or "no array"
    )
end

---@param array table
---@param rows integer
---@return Column?
local function as_column(array, rows)
  local value, name = array.value, array.name == "gnd" and "class" or array.name
  if type(value) == "table" then return #value == rows and column.new(name, value, rows) or nil end
  if #value == 1 and value:width() == rows then value = value:transpose() end
  return #value == rows and value:width() == 1 and column.new(name, value, rows) or nil
end

local OWN_ARRAYS = util.positions {
  "feature_names",
  "target_name",
  "subject_name",
  "target_kind",
  "target_order",
  "target_positive",
}

---@param path string
---@param format string
---@param wanted table its roles are filled in, if the file has them
---@return Sheet, table
function tables.read_arrays(path, format, wanted)
  local arrays, own = core.read_arrays(path, format), {}
  local features = find_features(path, arrays)
  local values, others = features.value, {}
  if #values == 0 then util.fail("%s has no rows", path) end
  for _, array in ipairs(arrays) do
    own[array.name] = OWN_ARRAYS[array.name] and type(array.value) == "table" and array.value or nil
    local made = array ~= features and not own[array.name] and as_column(array, #values)
    if not made and (array.name == "gnd" or array.name:lower() == "y") then
      util.fail(
        "%s: %s does not hold one value for each of the %s of %s",
        path,
        array.name,
        util.count(#values, "row"),
        features.name
      )
    end
    others[#others + 1] = made or nil
  end
  if wanted.target == nil then
    wanted.kind = wanted.kind or not wanted.order and own.target_kind and own.target_kind[1] or nil
    wanted.order = wanted.order or own.target_order
    wanted.positive = wanted.positive or own.target_positive and own.target_positive[1]
  end
  for _, role in ipairs { "target", "subject" } do
    if wanted[role] == nil and own[role .. "_name"] then wanted[role] = own[role .. "_name"][1] end
  end
  local names = own.feature_names and #own.feature_names == values:width() and own.feature_names
  local columns = util.map(
    names or util.numbered("x", values:width()),
    function(name, place) return { name = name, place = place, is_feature = true } end
  )
  return { values = values, columns = util.join(columns, others) }, { unnamed = not names }
end

return tables
