-- Descriptors that learn nothing.
local core = require "facelab.core"
local images = require "facelab.steps.images"
local step = require "facelab.fit.step"
local util = require "facelab.util"

local MOST_REMEMBERED = 4

---@param name string
---@param declaration table
local function descriptor(name, declaration)
  declaration.input = "images"
  declaration.example = ("print(fl.simulate.faces{subjects = 3} | fl.align() | fl.extract.%s())"):format(
    name
  )
  local names = {} -- by size and options; for a few faces, they cost more than the features
  function declaration.apply(_, data, options)
    local crops = images.of_one_size(data)
    local key = step.literal { crops.width, crops.height, options }
    local features, lines = core.describe(name, crops, options, not names[key])
    if not names[key] then
      if #util.keys(names) >= MOST_REMEMBERED then names = {} end
      names[key] = util.split(lines:sub(1, -2), "\n")
    end
    return { features = features, feature_names = names[key] }
  end
  step.declare("extract." .. name, declaration)
end

descriptor("pixels", { summary = "The grey levels themselves, from 0 to 1, row by row." })

descriptor("bif", {
  summary = "Biologically inspired features: Gabor responses pooled over cells, as OpenCV computes them.",
  details = "Each band takes the greater of two filters' responses (sizes 5 and 7, 9 and 11, ... 33 and 35) and pools it over half-overlapping cells of 6, 8, ... 20 pixels. A 60 by 70 crop gives 5,192 values, by rotation, band, row and column.",
  equation = "G(x, y) = exp(-(u^2 + aspect^2 v^2) / (2 sigma^2)) cos(2 pi u / lambda) aspect / (2 sigma^2)",
  options = {
    { "bands", default = 8, min = 1, max = 8, doc = "How many scales, from the finest." },
    { "rotations", default = 4, min = 1, max = 64, doc = "How many directions." },
    { "aspect", default = 0.3, above = 0, max = 100, doc = "The filters' spatial aspect ratio." },
    {
      "pool",
      default = "std",
      choices = { "std", "max" },
      doc = "A cell's standard deviation, or its maximum.",
    },
  },
})

descriptor("lbp", {
  summary = "Local binary patterns: in each block, the counts of the 58 uniform patterns and of all others.",
  details = 'Patterns are numbered as scikit-image\'s "nri_uniform", on 8 points. Pixels left over at the right and bottom are not counted. A 60 by 70 crop gives 2,478 values.',
  options = {
    {
      "radius",
      default = 1,
      type = "number",
      min = 0.5,
      max = 64,
      doc = "Of the circle of points, in pixels.",
    },
    { "block", default = 10, min = 1, max = 2048, doc = "A block's side, in pixels." },
  },
})

descriptor("hog", {
  summary = "Histograms of oriented gradients, in 2 by 2 blocks with L2-Hys, as scikit-image computes them.",
  details = "A 60 by 70 crop gives 3,240 values.",
  options = {
    { "cell", default = 6, min = 1, max = 1024, doc = "A cell's side, in pixels." },
    { "orientations", default = 9, min = 1, max = 64, doc = "Bins over 180 degrees." },
  },
})

descriptor("gist", {
  summary = "GIST: the mean magnitude of Gabor responses on a grid, after whitening and contrast normalisation.",
  details = "The defaults give 512 values; grid = 8 gives the 2,048 of Li et al.",
  options = {
    { "scales", default = 4, min = 1, max = 8, doc = "How many frequencies." },
    { "orientations", default = 8, min = 1, max = 32, doc = "How many directions." },
    { "grid", default = 4, min = 1, max = 64, doc = "Cells along each side." },
  },
})
