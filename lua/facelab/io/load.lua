-- fl.load: which reader a path needs.
local core = require "facelab.core"
local flab = require "facelab.io.flab"
local manual = require "facelab.manual"
local options = require "facelab.options"
local paths = require "facelab.io.paths"
local photos = require "facelab.io.photos"
local progress = require "facelab.progress"
local roles = require "facelab.data.roles"
local tables = require "facelab.io.tables"
local types = require "facelab.types"
local util = require "facelab.util"

local OPTIONS = util.join(roles.OPTIONS, {
  {
    "annotations",
    type = "string",
    doc = "For images, a table file that is joined on file name or on subject.",
  },
}, tables.OPTIONS)

local TEXT_FORMATS = { arff = "arff", libsvm = "libsvm", svm = "libsvm", svmlight = "libsvm" }
local ARRAY_FORMATS = { npy = true, npz = true, mat = true }
local FOREIGN = util.positions {
  "xlsx",
  "xls",
  "ods",
  "zip",
  "pkl",
  "parquet",
  "h5",
  "rds",
  "rdata",
  "json",
  "heic",
  "webp",
}

---@param path string
---@return string # looking past .gz
local function format_of(path) return paths.extension((path:gsub("%.[gG][zZ]$", ""))) end

---@param path string
---@param wanted table
---@return Sheet, table
local function read_sheet(path, wanted)
  local extension = format_of(path)
  paths.require(path)
  if FOREIGN[extension] then
    util.fail(
      "%s: .%s files are not read; save it as CSV, .npz or .mat, or an image as JPEG",
      path,
      extension
    )
  end
  if ARRAY_FORMATS[extension] then return tables.read_arrays(path, extension, wanted) end
  return tables.read_text(path, TEXT_FORMATS[extension] or "text", wanted)
end

---@param path string
---@param wanted table
---@return Dataset
local function table_dataset(path, wanted)
  if wanted.annotations then util.fail("annotations are for images, and %s is a table", path) end
  local sheet, fields = read_sheet(path, wanted)
  local data = roles.dataset(sheet, wanted, fields)
  if data.target or wanted.target == false or format_of(path) ~= "arff" then return data end
  return roles.dataset(sheet, util.copy(wanted, { target = -1 }), fields) -- as Weka does
end

---@param files string[]
---@param wanted table
---@return Dataset
local function image_dataset(files, wanted)
  local sheet = wanted.annotations
    and read_sheet(paths.expand(wanted.annotations, "annotations"), wanted)
  return photos.dataset(
    files,
    wanted,
    sheet and util.map(sheet.columns, function(each) return roles.column_of(sheet, each) end)
  )
end

---@param path string
---@return string[]
local function images_at(path)
  path = paths.expand(path, "fl.load")
  if paths.require(path) == "folder" then return photos.in_folder(path) end
  if not paths.is_image(path) then
    util.fail("%s is not an image; a list of paths holds images or folders of them", path)
  end
  return { core.absolute_path(path) }
end

---@param path string|string[]
---@param given? table
---@return any
local function load(path, given)
  local wanted = options.check("fl.load", OPTIONS, given)
  local _ <close> = progress.stage("load")
  if types.of(path) == "table" and path[1] then
    local files = {}
    for _, each in
      ipairs(path --[[@as string[] ]])
    do
      local found = images_at(each)
      table.move(found, 1, #found, #files + 1, files)
    end
    return image_dataset(files, wanted)
  end
  path = paths.expand(path, "fl.load")
  if paths.require(path) == "folder" or paths.is_image(path) then
    return image_dataset(images_at(path), wanted)
  end
  if format_of(path) ~= "flab" then return table_dataset(path, wanted) end
  local value = flab.read(path)
  if next(wanted) and types.of(value) ~= "dataset" then
    util.fail("%s holds %s, which takes no options", path, types.describe(value))
  end
  return next(wanted) and value:with(wanted) or value
end

manual.add(load, {
  name = "fl.load",
  usage = "fl.load(path, {options})",
  summary = "A dataset from a table, an image, a folder of images or a list of those; or whatever a .flab file holds.",
  details = [[
Tables: CSV, TSV and space-aligned text, LIBSVM and ARFF (each also gzipped), .npy, .npz and .mat. By default the column called age, target, label, class, y, gender or sex is the target, and subject, id or id_num the subject; text and a row index are annotations, and the other numbers are features.
Images: age, subject and gender come from FG-NET, UTKFace and MORPH file names, and landmarks from .pts files beside the images or in a sibling folder called points.]],
  options = OPTIONS,
  example = 'fl.save(fl.simulate.ordinal(), "people.csv")\nprint(fl.load("people.csv", {target = "gender"}))',
})

return load
