-- Joins a table of annotations to images, by file name or by subject.
local column = require "facelab.data.column"
local core = require "facelab.core"
local labels = require "facelab.data.labels"
local paths = require "facelab.io.paths"
local progress = require "facelab.progress"
local roles = require "facelab.data.roles"
local util = require "facelab.util"

---The forms under which a table may name a file, most exact first.
---@param name string
---@return string[]
local function spellings(name)
  local folder, stem, extension = paths.split(name:lower():gsub("\\", "/"))
  local base = stem .. (extension ~= "" and "." .. extension or "")
  return {
    folder:match("[^/]*/$") and folder:match("[^/]*/$") .. base or base,
    base,
    paths.is_image(base) and stem or base,
  }
end

---For each of `wanted`, the row of the table that has it. Also how many were found.
---@param keys any[] a table's column
---@param wanted any[]
---@param forms fun(key: any): any[]
---@param label string
---@return (integer|false)[], integer
local function look_up(keys, wanted, forms, label)
  local rows, repeated, found = { {}, {}, {} }, { {}, {}, {} }, 0
  for row, key in ipairs(keys) do
    for level, form in ipairs(key and forms(key) or {}) do
      repeated[level][form], rows[level][form] = rows[level][form] and row, rows[level][form] or row
    end
  end
  return util.map(wanted, function(key)
    for level, form in ipairs(key and forms(key) or {}) do
      if repeated[level][form] then
        util.fail(
          "%s: rows %d and %d both describe '%s'",
          label,
          rows[level][form],
          repeated[level][form],
          key
        )
      end
      if rows[level][form] then
        found = found + 1
        return rows[level][form]
      end
    end
    return false
  end),
    found
end

---The row of the annotations for each image, by a column of file names or else by subject.
---@param label string
---@param annotations Column[]
---@param columns Column[]
---@return (integer|false)[] rows
---@return Column key
local function join_rows(label, annotations, columns)
  local files, some = columns[1].levels or {}, {}
  for _, name in ipairs(files) do
    some[spellings(name)[3]] = true
  end
  for _, each in ipairs(annotations) do
    if util.find(each.levels or {}, function(level) return some[spellings(level)[3]] end) then
      return (look_up(
        column.spell(each, each.values),
        column.spell(columns[1], columns[1].values),
        spellings,
        label
      )),
        each
    end
  end
  local own = util.find(columns, function(each) return each.name == "subject" end)
  for _, each in ipairs(own and annotations or {}) do
    if util.find_name(roles.SUBJECT_NAMES, each.name) then
      local rows, found = look_up(
        column.spell(each, each.values),
        own.values:list(),
        function(key) return { tonumber(key) or key } end,
        label
      )
      if found > 0 then return rows, each end
    end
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

---What the table says takes the place of what the names do.
---@param label string
---@param annotations Column[]
---@param columns Column[]
---@return Column[]
local function annotate(label, annotations, columns)
  local rows, key = join_rows(label, annotations, columns)
  local unmatched = util.positions(rows)[false]
  if unmatched then
    progress.say(
      "%s does not describe %d of the images, such as %s",
      label,
      #rows - core.matrix(rows):count(),
      columns[1].levels[columns[1].values[unmatched]]
    )
  end
  for _, each in ipairs(util.filter(annotations, function(other) return other ~= key end)) do
    local lower, joined = each.name:lower(), column.take(each, core.matrix(rows))
    joined.name = ({
      age = "age",
      subject = "subject",
      gender = "gender",
      sex = "gender",
      race = "race",
    })[lower] or each.name
    if joined.name == "gender" then joined = as_gender(label, joined) end
    columns[util.positions(util.pluck(columns, "name"))[joined.name] or #columns + 1] = joined
  end
  return columns
end

return annotate
