-- The dataset type, and how one dataset is made from another. Its methods are in data/methods.lua.
local column = require "facelab.data.column"
local core = require "facelab.core"
local hints = require "facelab.hints"
local matrix = require "facelab.matrix"
local types = require "facelab.types"
local util = require "facelab.util"

---@class Images
---@field items (string|false)[] pixels if there is a width, else paths
---@field width? integer
---@field height? integer
---@field landmarks? Matrix
---@field layout? string
---@field sizes? Matrix of the pictures that crops were cut from, each as width x 1e6 + height
---@field mirrored? Matrix 1 for a row that is still to be flipped

---@class Dataset
---@field rows integer
---@field features Matrix no columns while the rows are images
---@field feature_names string[]
---@field unnamed? boolean whether those names are only positions
---@field images? Images
---@field photos? Images the images before they were cropped
---@field columns Column[]
---@field target? string
---@field subject? string
---@field kind? string
---@field positive? any
---@field ids Matrix a hash for each row, which follows it everywhere
---@field twins Matrix a hash of each row's original content
---@field usable? Matrix 0 for a row that some step could not use
---@field source? Matrix the features before any selection or projection
---@field lineage Model[] the fitted steps that made it
---@field key integer stands for the rows and how their features were made
---@field whole? Dataset what a fold was cut from
---@field positions? Matrix its rows there
---@field [any] any

local _, metatable = types.define("dataset")
local dataset = {}

function metatable.__len(data) return data.rows end

local OPTIONAL = util.positions(
  util.split(
    "graph graph_options images kind layout photos positions positive source sparse subject synthetic target unnamed usable whole",
    " "
  )
)

---data.age would otherwise be a silent nil.
function metatable.field(data, key)
  if OPTIONAL[key] or type(key) ~= "string" then return nil end
  if not (dataset.find_column(data, key) or util.find_name(data.feature_names, key)) then
    return nil
  end
  return util.fail("a dataset's columns are not its fields; write data:column(%q)", key)
end

function metatable.__newindex(_, key)
  util.fail(
    "a dataset cannot be changed; data:with{...} makes a new one (while setting '%s')",
    tostring(key)
  )
end

---One number for several numbers and texts.
---@param ... any
---@return integer
function dataset.key(...)
  local parts = table.pack(...)
  for i = 1, parts.n do
    parts[i] = tostring(types.of(parts[i]) == "matrix" and core.hash(parts[i]) or parts[i])
  end
  return core.hash(table.concat(parts, "\0"))
end

---A copy with some fields changed; false removes one.
---@param data table
---@param changes table
---@return Dataset
function dataset.derive(data, changes)
  local copy = util.copy(data)
  for field, value in pairs(changes) do
    copy[field] = value or nil
  end
  return setmetatable(copy, metatable)
end

---A dataset at the start of its lineage. A table's rows are told apart by its content and their position.
---@param fields table with features or images, columns, and for images their ids and twins
---@return Dataset
function dataset.new(fields)
  local rows = fields.features and #fields.features or #fields.images.items
  local features = fields.features or core.filled(rows, 0, 0)
  local twins = fields.twins or core.hash_rows(features)
  local content =
    dataset.key(twins, table.unpack(util.pluck(util.slice(fields.columns, 1, 50), "values")))
  local ids = fields.ids or core.hash_rows(matrix.range(1, rows), content)
  return dataset.derive(fields, {
    rows = rows,
    features = features,
    feature_names = fields.feature_names or {},
    ids = ids,
    twins = (fields.twins or features:width() > 0) and twins or ids,
    lineage = {},
    key = dataset.key(
      ids,
      content,
      table.concat(fields.feature_names or {}, "\0"),
      fields.images and fields.images.landmarks
    ),
  })
end

---@param images Images
---@param rows Matrix
---@return Images
local function take_images(images, rows)
  return util.copy(images, {
    items = core.list(rows, images.items),
    landmarks = images.landmarks and images.landmarks:take(rows),
    mirrored = images.mirrored and images.mirrored:take(rows),
  })
end

---Some rows of whichever of a dataset's row-by-row fields `fields` has.
---@param fields table
---@param rows Matrix
---@return table
function dataset.take_fields(fields, rows)
  local taken = util.copy(fields)
  for _, name in ipairs { "features", "source" } do
    if fields[name] then taken[name] = fields[name]:take(rows) end
  end
  for _, name in ipairs { "ids", "twins", "usable", "positions" } do
    if fields[name] then taken[name] = core.gather_rows(fields[name], rows) end
  end
  for _, name in ipairs { "images", "photos" } do
    if fields[name] then taken[name] = take_images(fields[name], rows) end
  end
  return taken
end

---@param data Dataset
---@param rows Matrix
---@return Dataset
function dataset.take(data, rows)
  local taken = dataset.take_fields(data, rows)
  return dataset.derive(taken, {
    rows = #rows,
    columns = util.map(data.columns, function(each) return column.take(each, rows) end),
    key = data.whole and dataset.key(data.whole.key, taken.positions)
      or dataset.key(data.key, rows),
    graph = false,
  })
end

---The same, remembering what it was cut from, so that steps which learn nothing run once for all parts.
---@param data Dataset
---@param rows Matrix
---@return Dataset
function dataset.part(data, rows)
  if not data.whole then
    data = dataset.derive(data, { whole = data, positions = matrix.range(1, #data) })
  end
  return dataset.take(data, rows)
end

---The rows where `kept` is not 0; the dataset itself if that is all.
---@param data Dataset
---@param kept? Matrix
---@return Dataset
function dataset.keep(data, kept)
  return kept and kept:min() == 0 and dataset.take(data, kept:which()) or data
end

---An annotation column by its name, in any letter case.
---@param data {columns: Column[]}
---@param name? string
---@return Column?
---@return integer?
function dataset.find_column(data, name)
  if not name then return nil end
  local place = util.find_name(util.pluck(data.columns, "name"), name)
  return data.columns[place], place
end

---The place of an annotation or a feature, counting the features first.
---@param data Dataset
---@param name any a name in any letter case, or a place
---@return integer
function dataset.locate(data, name)
  if name == nil then util.fail("a column's name is needed") end
  local names = util.join(data.feature_names, util.pluck(data.columns, "name"))
  if math.type(name) == "integer" and names[name] then return name end
  return util.find_name(names, tostring(name))
    or util.fail(
      "there is no column '%s'%s",
      tostring(name),
      hints.suggest(name, util.join(util.pluck(data.columns, "name"), data.feature_names))
    )
end

---An annotation or a feature, as a column.
---@param data Dataset
---@param name any
---@return Column
function dataset.column(data, name)
  local place = dataset.locate(data, name)
  return data.columns[place - #data.feature_names]
    or { name = data.feature_names[place], values = data.features:columns(place) }
end

---@param data Dataset
---@return Column
function dataset.target(data)
  return dataset.find_column(data, data.target)
    or util.fail(
      'the data has no target; name one when loading it, or with data:with{target = "name"} (target = -1 is the last column)'
    )
end

---Its values, all missing if there is no target.
---@param data Dataset
---@return Matrix
function dataset.labels(data)
  return data.target and dataset.target(data).values or matrix.missing(#data)
end

---@param data Dataset
---@return Matrix?
function dataset.subjects(data)
  local subject = dataset.find_column(data, data.subject)
  return subject and subject.values
end

---@param data Dataset
---@param replacement Column takes the place of the column of its name, or is added
---@return Dataset
function dataset.put_column(data, replacement)
  local columns = util.copy(data.columns)
  columns[util.positions(util.pluck(columns, "name"))[replacement.name] or #columns + 1] =
    replacement
  return dataset.derive(data, { columns = columns })
end

---For messages: "row 7", or "row 7 (001A02.JPG)".
---@param data Dataset
---@param i integer
---@return string
function dataset.name_row(data, i)
  local file = dataset.find_column(data, "file")
  local name = file and column.spell(file, file.values:take(i))[1]
  return ("row %d%s"):format(
    data.positions and data.positions[i] or i,
    name and (" (%s)"):format(name) or ""
  )
end

return dataset
