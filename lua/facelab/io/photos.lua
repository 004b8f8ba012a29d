-- Image files as a dataset: what their names say, their landmarks, and a table of annotations.
local annotate = require "facelab.io.annotations"
local column = require "facelab.data.column"
local core = require "facelab.core"
local labels = require "facelab.data.labels"
local paths = require "facelab.io.paths"
local progress = require "facelab.progress"
local roles = require "facelab.data.roles"
local util = require "facelab.util"

local photos = {}

local UNREAD_TYPES = util.positions { "heic", "heif", "avif", "webp", "jp2" }
local RACES =
  { ["0"] = "white", ["1"] = "black", ["2"] = "asian", ["3"] = "indian", ["4"] = "other" }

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

---@param stems string[]
---@return Column[]
local function columns_from_names(stems)
  local facts, columns = util.map(stems, read_name), {}
  for _, name in ipairs { "age", "subject", "gender", "race" } do
    local made =
      column.new(name, util.map(facts, function(fact) return fact[name] or false end), #stems)
    columns[#columns + 1] = made.values:count() > 0 and labels.tidy(made) or nil
  end
  return columns
end

---Each image's .pts file, beside it or in a `points` folder next to its own; false if there is none.
---@param folders string[]
---@param stems string[]
---@return (string|false)[]
local function landmark_files(folders, stems)
  local listings, known = {}, {}
  local function listing(folder)
    if not listings[folder] then
      listings[folder] = {}
      for _, name in ipairs(core.list_folder(folder)) do
        listings[folder][name:lower()] = folder .. name
      end
    end
    return listings[folder]
  end
  local function points_beside(folder)
    local points = listing(folder:match("^(.*/)[^/]+/$") or folder).points
    return points and listing(points .. "/") or {}
  end
  return util.map(folders, function(folder, i)
    known[folder] = known[folder] or points_beside(folder)
    local name = stems[i]:lower() .. ".pts"
    return listing(folder)[name] or known[folder][name] or false
  end)
end

---The paths without the folders that they all share.
---@param files string[]
---@return string[]
local function short_names(files)
  local shared = paths.split(files[1])
  for _, path in ipairs(files) do
    while path:sub(1, #shared) ~= shared do
      shared = shared:match("^(.*/)[^/]*/$") or ""
    end
  end
  return util.map(files, function(path) return path:sub(#shared + 1) end)
end

---The images in a folder and those below it.
---@param folder string
---@return string[]
function photos.in_folder(folder)
  local root, names = core.absolute_path(folder), core.list_files(folder)
  local unread = util.filter(names, function(name) return UNREAD_TYPES[paths.extension(name)] end)
  if #unread > 0 then
    progress.say(
      "%s: left out %s in a format that is not read, such as %s",
      folder,
      util.count(#unread, "image"),
      unread[1]
    )
  end
  names = util.filter(names, paths.is_image)
  if #names == 0 then util.fail("%s holds no images (JPEG, PNG, PGM, BMP, TIFF or GIF)", folder) end
  return util.map(names, function(name) return root .. "/" .. name end)
end

---@param files string[] absolute
---@param wanted table
---@param annotations? Column[]
---@return Dataset
function photos.dataset(files, wanted, annotations)
  local names, folders, stems = short_names(files), {}, {}
  for i, path in ipairs(files) do
    folders[i], stems[i] = paths.split(path)
  end
  local columns = util.join({ column.new("file", names, #files) }, columns_from_names(stems))
  if util.find(names, function(name) return name:find("/") end) then
    columns[#columns + 1] = column.new(
      "folder",
      util.map(names, function(name) return name:match("^(.*)/") or false end),
      #files
    )
  end
  if annotations then columns = annotate(wanted, annotations, columns, files) end
  local images, points = { items = files }, landmark_files(folders, stems)
  if util.find(points, function(path) return path end) then
    images.landmarks, images.layout = core.read_shapes(points)
    local bare = util.positions(points)[false]
    if bare then
      progress.say(
        "There is no .pts file for %d of the %d images, such as %s",
        #files - images.landmarks:columns(1):count(),
        #files,
        names[bare]
      )
    end
  end
  local twins = core.hash_files(files)
  local ids = core.hash_rows(core.join {
    twins,
    core.matrix(util.map(files, function(path) return core.hash(path:match("^.*/(.*)$")) end)),
  })
  return roles.dataset(
    { values = core.filled(#files, 0, 0), columns = columns },
    wanted,
    { images = images, twins = twins, ids = ids }
  )
end

return photos
