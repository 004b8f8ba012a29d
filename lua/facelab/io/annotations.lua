-- Joins a table of annotations to images, by file name or by subject.
local column = require "facelab.data.column"
local core = require "facelab.core"
local labels = require "facelab.data.labels"
local paths = require "facelab.io.paths"
local progress = require "facelab.progress"
local roles = require "facelab.data.roles"
local util = require "facelab.util"

local MOST_FOLDERS = 16
local USUAL_NAMES =
  { age = "age", subject = "subject", gender = "gender", sex = "gender", race = "race" }

---A path's last `depth` folders and its name, with or without its extension; nil if it has fewer.
---@param path string
---@param depth integer
---@param bare boolean
---@return string?
local function ending(path, depth, bare)
  local tail = ("/" .. path:lower():gsub("\\", "/")):match(
    "^.*/(" .. ("[^/]*/"):rep(depth) .. "[^/]*)$"
  )
  return tail and bare and paths.is_image(tail) and tail:match("^(.*)%.") or tail
end

---@class Matching
---@field label string
---@field keys (string|false)[] the table's file names; false once used
---@field files string[]
---@field rows (integer|false)[] the table's row for each file

---Pairs the rows and images that are left and have one ending. Returns whether any were.
---@param m Matching
---@param depth integer
---@param bare boolean
---@return boolean
local function pair_off(m, depth, bare)
  local first, second, taken = {}, {}, {}
  for row, key in ipairs(m.keys) do
    local form = key and ending(key, depth, bare)
    if form then
      second[form], first[form] = first[form] and row, first[form] or row
    end
  end
  for i, file in ipairs(m.files) do
    local form = not m.rows[i] and ending(file, depth, bare) or ""
    local row = first[form]
    if second[form] then
      util.fail("%s: rows %d and %d both describe %s", m.label, row, second[form], file)
    end
    if row and (taken[row] or file) ~= file then
      util.fail(
        "%s: row %d could describe %s or %s; give its folder and extension",
        m.label,
        row,
        taken[row],
        file
      )
    end
    if row then
      m.rows[i], taken[row] = row, file
    end
  end
  for row in pairs(taken) do
    m.keys[row] = false
  end
  return next(taken) ~= nil
end

---The longest endings are paired first. Once some of the table's folders have matched, a row with
---another folder is about an image that is not here.
---@param label string
---@param keys (string|false)[]
---@param files string[]
---@return (integer|false)[]
local function rows_by_file(label, keys, files)
  local m = {
    label = label,
    keys = keys,
    files = files,
    rows = util.map(files, function() return false end),
  }
  local deepest, by_folder = 0, false
  for _, key in ipairs(keys) do
    deepest = math.max(deepest, key and select(2, key:gsub("[/\\]", "")) or 0)
  end
  for depth = math.min(deepest, MOST_FOLDERS), 0, -1 do
    if depth == 0 and by_folder then
      m.keys = util.map(m.keys, function(key) return key and not key:find("[^.][/\\]") and key end)
    end
    for _, bare in ipairs { false, true } do
      by_folder = pair_off(m, depth, bare) or by_folder
    end
  end
  return m.rows
end

---@param label string
---@param keys any[]
---@param subjects any[]
---@return (integer|false)[]
local function rows_by_subject(label, keys, subjects)
  keys = util.map(keys, function(key) return key and (tonumber(key) or key) end)
  local first, wanted = util.positions(keys), util.positions(subjects)
  for row, key in ipairs(keys) do
    if key and wanted[key] and first[key] ~= row then
      util.fail("%s: rows %d and %d both describe '%s'", label, first[key], row, key)
    end
  end
  return util.map(subjects, function(subject) return subject and first[subject] or false end)
end

---The row of the annotations for each image, by a column of file names or else by subject.
---@param wanted table
---@param annotations Column[]
---@param columns Column[]
---@param files string[]
---@return (integer|false)[] rows
---@return Column key
local function join_rows(wanted, annotations, columns, files)
  local label, stems =
    wanted.annotations,
    util.positions(util.map(files, function(file) return ending(file, 0, true) end))
  local key = util.find(annotations, function(each)
    return util.find(each.levels or {}, function(level) return stems[ending(level, 0, true)] end)
  end)
  if key then return rows_by_file(label, column.spell(key, key.values), files), key end
  local own = util.find(columns, function(each) return each.name == "subject" end)
  local names =
    util.join({ type(wanted.subject) == "string" and wanted.subject or nil }, roles.SUBJECT_NAMES)
  for _, each in ipairs(own and annotations or {}) do
    local rows = util.find_name(names, each.name)
      and rows_by_subject(label, column.spell(each, each.values), own.values:list())
    if rows and core.matrix(rows):count() > 0 then return rows, each end
  end
  return util.fail(
    "%s has no column with these images' file names, nor a subject column that matches them",
    label
  ),
    columns[1]
end

---@param label string
---@param each Column
---@return Column
local function as_gender(label, each)
  local rename = {}
  for _, level in ipairs(column.as_text(each).levels) do
    rename[level] = labels.gender(level)
      or util.fail("%s: the gender '%s' could be either; write F and M", label, level)
  end
  return column.relevel(column.as_text(each), { "F", "M" }, rename)
end

---For an image that the table leaves out, what its name said still stands.
---@param joined Column
---@param named? Column
---@param rows (integer|false)[]
---@return Column
local function completed(joined, named, rows)
  if not named or not util.positions(rows)[false] then return joined end
  local told, read = column.spell(joined, joined.values), column.spell(named, named.values)
  local merged = util.map(rows, function(row, i) return (row and told or read)[i] end)
  return util.copy(
    column.new(joined.name, merged, #rows),
    { stray = joined.stray, ranges = joined.ranges }
  )
end

---What the table says takes the place of what the names do.
---@param wanted table its roles follow any column that takes another name
---@param annotations Column[]
---@param columns Column[]
---@param files string[]
---@return Column[]
local function annotate(wanted, annotations, columns, files)
  local label, rows, key = wanted.annotations, join_rows(wanted, annotations, columns, files)
  local unmatched = util.positions(rows)[false]
  if unmatched then
    progress.say(
      "%s does not describe %d of the images, such as %s",
      label,
      #rows - core.matrix(rows):count(),
      columns[1].levels[columns[1].values[unmatched]]
    )
  end
  if
    tostring(wanted.subject):lower() == key.name:lower()
    and util.find_name(util.pluck(columns, "name"), "subject")
  then
    wanted.subject = "subject"
  end
  if tostring(wanted.target):lower() == "sex" then wanted.target = "gender" end
  for _, each in ipairs(util.filter(annotations, function(other) return other ~= key end)) do
    local joined =
      util.copy(column.take(each, core.matrix(rows)), { name = USUAL_NAMES[each.name:lower()] })
    if joined.name == "gender" then joined = as_gender(label, joined) end
    local named, place = util.find(columns, function(other) return other.name == joined.name end)
    columns[place or #columns + 1] = completed(joined, named, rows)
  end
  return columns
end

return annotate
