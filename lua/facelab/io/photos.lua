-- Image files as a dataset: what their names say, their landmarks, and a table of annotations.
local column = require "facelab.data.column"
local core = require "facelab.core"
local labels = require "facelab.data.labels"
local progress = require "facelab.progress"
local roles = require "facelab.data.roles"
local util = require "facelab.util"

local photos = {}

local IMAGE_TYPES = util.positions {
  "jpg",
  "jpeg",
  "jpe",
  "png",
  "pgm",
  "ppm",
  "pnm",
  "pbm",
  "bmp",
  "tif",
  "tiff",
  "gif",
}
local UNREAD_TYPES = util.positions { "heic", "heif", "avif", "webp", "jp2" }
local RACES =
  { ["0"] = "white", ["1"] = "black", ["2"] = "asian", ["3"] = "indian", ["4"] = "other" }

---@param path string
---@return string folder with its final slash, or empty
---@return string stem
---@return string extension in lower case
local function split(path)
  local folder, name = path:match("^(.*[/\\])(.*)$")
  local stem, extension = (name or path):match("^(.*)%.([^.]*)$")
  return folder or "", stem or name or path, (extension or ""):lower()
end

---@param path string
---@return boolean
function photos.is_image(path) return IMAGE_TYPES[select(3, split(path))] ~= nil end

---What a name in the style of FG-NET, MORPH or UTKFace says. UTKFace has a few with a field left out;
---which one cannot be told, so they give their age alone.
---@param stem string
---@return table
local function read_name(stem)
  local subject, age = stem:match("^(%d%d%d)[Aa](%d%d)%a?$")
  if subject then return { subject = tonumber(subject), age = tonumber(age) } end
  local id, gender, years = stem:match("^(%d+)_%d+([MFmf])(%d+)$")
  if id then return { subject = tonumber(id), gender = gender:upper(), age = tonumber(years) } end
  local first, middle = stem:match("^(%d%d?%d?)_([%d_]-)_%d%d%d%d%d%d%d%d%d%d%d%d+")
  local sex, race = (middle or ""):match("^(%d?)_(%d?)$")
  return {
    age = tonumber(first),
    gender = sex == "0" and "M" or sex == "1" and "F" or nil,
    race = RACES[race or ""],
  }
end

---@param paths string[]
---@return Column[]
local function columns_from_names(paths)
  local facts, columns =
    util.map(paths, function(path) return read_name((select(2, split(path)))) end), {}
  for _, name in ipairs { "age", "subject", "gender", "race" } do
    local made =
      column.new(name, util.map(facts, function(fact) return fact[name] or false end), #paths)
    columns[#columns + 1] = made.values:count() > 0 and labels.tidy(made) or nil
  end
  return columns
end

---Each image's .pts file, beside it or in a `points` folder next to its own; false if there is none.
---@param paths string[]
---@return (string|false)[]
local function landmark_files(paths)
  local listings = {}
  local function find_in(folder, wanted)
    if not listings[folder] then
      listings[folder] = {}
      for _, name in ipairs(core.list_folder(folder)) do
        listings[folder][name:lower()] = folder .. name
      end
    end
    return listings[folder][wanted]
  end
  return util.map(paths, function(path)
    local folder, stem = split(path)
    local name, points =
      stem:lower() .. ".pts", find_in(folder:match("^(.*/)[^/]+/$") or folder, "points")
    return find_in(folder, name) or points and find_in(points .. "/", name) or false
  end)
end

---The paths without the folders that they all share.
---@param paths string[]
---@return string[]
local function short_names(paths)
  local shared = split(paths[1])
  for _, path in ipairs(paths) do
    while path:sub(1, #shared) ~= shared do
      shared = shared:match("^(.*/)[^/]*/$") or ""
    end
  end
  return util.map(paths, function(path) return path:sub(#shared + 1) end)
end

---The forms under which a table may name a file, most exact first.
---@param name string
---@return string[]
local function spellings(name)
  local folder, stem, extension = split(name:lower():gsub("\\", "/"))
  local base = stem .. (extension ~= "" and "." .. extension or "")
  return {
    folder:match("[^/]*/$") and folder:match("[^/]*/$") .. base or base,
    base,
    IMAGE_TYPES[extension] and stem or base,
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
    if util.filter(each.levels or {}, function(level) return some[spellings(level)[3]] end)[1] then
      return (look_up(
        column.spell(each, each.values),
        column.spell(columns[1], columns[1].values),
        spellings,
        label
      )),
        each
    end
  end
  local own = util.filter(columns, function(each) return each.name == "subject" end)[1]
  for _, each in ipairs(own and annotations or {}) do
    if ({ subject = true, id = true, id_num = true })[each.name:lower()] then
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

---The images in a folder and those below it.
---@param folder string
---@return string[]
function photos.in_folder(folder)
  local root, names = core.absolute_path(folder), core.list_files(folder)
  local unread = util.filter(names, function(name) return UNREAD_TYPES[select(3, split(name))] end)
  if #unread > 0 then
    progress.say(
      "%s: left out %s in a format that is not read, such as %s",
      folder,
      util.count(#unread, "image"),
      unread[1]
    )
  end
  names = util.filter(names, photos.is_image)
  if #names == 0 then util.fail("%s holds no images (JPEG, PNG, PGM, BMP, TIFF or GIF)", folder) end
  return util.map(names, function(name) return root .. "/" .. name end)
end

---@param paths string[] absolute
---@param wanted table
---@param annotations? Column[]
---@return Dataset
function photos.dataset(paths, wanted, annotations)
  local names = short_names(paths)
  local columns = util.join({ column.new("file", names, #paths) }, columns_from_names(paths))
  if names[1]:find("/") then
    columns[#columns + 1] = column.new(
      "folder",
      util.map(names, function(name) return name:match("^(.*)/") or false end),
      #paths
    )
  end
  if annotations then columns = annotate(wanted.annotations, annotations, columns) end
  local images, points = { items = paths }, landmark_files(paths)
  if util.filter(points, function(path) return path end)[1] then
    images.landmarks, images.layout = core.read_shapes(points)
    local bare = util.positions(points)[false]
    if bare then
      progress.say(
        "There is no .pts file for %d of the %d images, such as %s",
        #paths - images.landmarks:columns(1):count(),
        #paths,
        names[bare]
      )
    end
  end
  local twins = core.hash_files(paths)
  local ids = core.hash_rows(core.join {
    twins,
    core.matrix(util.map(paths, function(path) return core.hash(path:match("[^/]*$")) end)),
  })
  return roles.dataset(
    { values = core.filled(#paths, 0, 0), columns = columns },
    wanted,
    { images = images, twins = twins, ids = ids }
  )
end

return photos
