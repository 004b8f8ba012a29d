-- From photographs to crops of one size.
local apply = require "facelab.fit.apply"
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local fit = require "facelab.fit.fit"
local matrix = require "facelab.matrix"
local progress = require "facelab.progress"
local step = require "facelab.fit.step"
local util = require "facelab.util"

local images = {}

local SIZE = {
  { "width", default = 60, min = 2, max = 2048, doc = "Of the crop, in pixels." },
  { "height", default = 70, min = 2, max = 2048, doc = "Of the crop, in pixels." },
}

---@param source Images
---@param framing table
---@return Product
function images.crop(source, framing)
  local landmarks, sizes, crops = core.crop(source, framing)
  if source.landmarks then
    crops.landmarks, crops.layout = landmarks, source.layout
  end
  local usable = sizes:columns(1):gt(0)
  crops.sizes = (sizes:columns(1) * 1e6 + sizes:columns(2)):distinct()
  return { images = crops, usable = usable:min() == 0 and usable }
end

---@param data Dataset
---@return Images
function images.of_one_size(data)
  return data.images.width and data.images
    or util.fail(
      "it needs crops of one size; put fl.align() first for photographs, or fl.resize() for faces that are cropped already"
    )
end

---Crops of one size, with the pixels and landmarks of mirror images flipped.
---@param data Dataset
---@return Images
function images.flipped(data)
  local own = images.of_one_size(data)
  return own.mirrored
      and images.crop(own, { width = own.width, height = own.height, framing = "centre" }).images
    or own
end

---@param source Images
---@param every? boolean
---@return Matrix
local function find_faces(source, every)
  local module = core.find_module("dlib")
    or util.fail(
      "facelab was built without face detection; install libdlib-dev and libdlib-data, and build it again"
    )
  return core.detect(module, source, every)
end

---@param data Dataset
---@param faces Matrix
---@return Product
local function with_landmarks(data, faces)
  local found = faces:columns(2):present()
  if found:min() == 0 then
    progress.say(
      "detect: no face in %d of %s, first in %s",
      #found - found:sum(),
      util.count(#found, "image"),
      dataset.name_row(data, found:eq(0):which()[1])
    )
  end
  return {
    images = util.copy(data.images, { landmarks = faces:slice(nil, nil, 3), layout = "iBUG" }),
    photos = false,
    usable = found:min() == 0 and found,
  }
end

local detect = step.declare("detect", {
  summary = "Finds the face in each photograph, and its 68 landmarks.",
  details = [[
It uses dlib's HOG detector and shape predictor, on every core. It finds faces that look roughly forwards, tilted up to about 40 degrees and at least a twentieth of the photograph's longer side. Landmarks from files are replaced. A photograph with no face keeps its row, which is predicted as false and left out of fitting and metrics.]],
  input = "images",
  options = {
    {
      "all",
      default = false,
      doc = "In data | fl.detect{all = true}, gives every face its own row, largest first. Otherwise the largest face is taken.",
    },
  },
  example = "print(fl.simulate.faces{subjects = 2, each = 2} | fl.detect())",
  apply = function(_, data) return with_landmarks(data, find_faces(data.images)) end,
  training = function(data, options, fitted)
    if not options.all then return nil end
    local _ <close> = progress.stage("detect")
    local faces = find_faces(data.images, true)
    local repeated = dataset.take(dataset.derive(data, { whole = false }), faces:columns(1))
    return apply.assemble(fitted, repeated, with_landmarks(repeated, faces))
  end,
})

---Runs the detector on photographs that come to a fitted model without landmarks.
---@param data Dataset
---@return Dataset
function images.detect_if_bare(data)
  if not data.images or (data.photos or data.images).landmarks then return data end
  if not core.find_module("dlib") then
    util.fail(
      "these photographs have no landmark files, and facelab was built without face detection (libdlib-dev, libdlib-data)"
    )
  end
  return (select(2, fit.pipeline(detect(), data, { seed = 1 }, true)))
end

---@param source? Images
---@return Images
function images.with_landmarks(source)
  return source and source.landmarks and source
    or util.fail(
      "it needs landmarks, and no .pts files were found; put fl.detect() first, or use fl.resize() for faces that are cropped already"
    )
end

step.declare("align", {
  summary = "Cuts out each face in grey, turned and scaled so that the eyes are always in one place.",
  details = "Each pixel is the mean of the area that it covers. It works alike from FG-NET's landmarks, iBUG's and fl.detect's. A fitted model that meets photographs without landmarks runs fl.detect itself.",
  input = "images",
  options = util.join(SIZE, {
    {
      "eye_x",
      default = 0.27,
      above = 0,
      below = 0.5,
      doc = "Each eye's distance from its side, as a share of the width.",
    },
    {
      "eye_y",
      default = 0.3,
      above = 0,
      below = 1,
      doc = "The eyes' distance from the top, as a share of the height.",
    },
  }),
  example = "fl.plot(fl.simulate.faces{subjects = 3} | fl.align())",
  admit = function(_, data) return images.detect_if_bare(data) end,
  apply = function(_, data, options)
    local source = images.with_landmarks(data.photos or data.images)
    return util.copy(images.crop(source, options), { photos = source })
  end,
})

---@param size number
---@return string
local function size_text(size) return ("%d by %d"):format(size // 1e6, size % 1e6) end

local FILLED = 0.5 -- a crop's face is wider than this share of its shorter side

---Refuses whole photographs. Images of a size met in training pass.
---@param model Model
---@param data Dataset
---@return Dataset
local function admit_crops(model, data)
  if not data.images or #data == 0 then return data end
  local can_look = core.find_module("dlib") ~= nil
  local _, sizes = core.crop(data.images, { width = 1, height = 1, framing = "centre" })
  local sizes_met = sizes:columns(1) * 1e6 + sizes:columns(2)
  local strange = (matrix.among(sizes_met, model.state.sizes):eq(0) * sizes_met):which()
  if #strange == 0 then return data end
  local widths = can_look and find_faces(dataset.take(data, strange).images):columns(2):fill(0)
    or core.filled(#strange, 1, 0)
  local whole = strange[widths:lt(FILLED):which()[1] or 0]
  if whole then
    util.fail(
      "the model was trained on ready crops of %s pixels, and %s, of %s, %s.\nCrop it as those were, or train with fl.detect() | fl.align().",
      size_text(model.state.sizes:max()),
      dataset.name_row(data, whole),
      size_text(sizes_met[whole]),
      can_look and "is not filled by a face" or "may be a whole photograph"
    )
  end
  return data
end

step.declare("resize", {
  summary = "Brings faces that are cropped already to one size, in grey: the centre of each, never stretched.",
  details = "A fitted model accepts an image of a size that it did not train on only if the face detector finds that a face fills it.",
  input = "images",
  options = SIZE,
  example = "print(fl.simulate.faces{subjects = 3} | fl.resize{width = 32, height = 32})",
  observe = function(output) return { sizes = output.images.sizes } end,
  admit = admit_crops,
  apply = function(_, data, options)
    return util.copy(
      images.crop(data.images, util.copy(options, { framing = "centre" })),
      { photos = data.photos or data.images }
    )
  end,
})

---@param data Dataset
---@return Dataset
local function doubled(data)
  local rows = matrix.range(1, #data)
  local twice =
    dataset.take(dataset.derive(data, { whole = false }), core.join({ rows, rows }, true))
  local flip = matrix.range(1, 2 * #data):gt(#data)
  ---@type table<string, any>
  local fields = { key = dataset.key(data.key, "mirror") }
  for _, name in ipairs { "images", "photos" } do
    fields[name] = twice[name]
      and util.copy(twice[name], { mirrored = (flip - (twice[name].mirrored or 0)):abs() })
  end
  return dataset.derive(twice, fields)
end

step.declare("mirror", {
  summary = "Adds a mirror image of every training face. Test rows pass through unchanged.",
  details = "A copy keeps its original's subject and identity, so the two are never split between folds.",
  input = "images",
  example = "print(#(fl.simulate.faces{subjects = 3} | fl.mirror()))",
  training = function(data)
    if not data.whole then return doubled(data) end
    local whole, positions =
      doubled(data.whole), core.join({ data.positions, data.positions + #data.whole }, true)
    return dataset.derive(
      doubled(data),
      { whole = whole, positions = positions, key = dataset.key(whole.key, positions) }
    )
  end,
})

return images
