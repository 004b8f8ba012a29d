-- The active appearance model: three PCAs round the geometry in src/face/appearance.c.
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local images = require "facelab.steps.images"
local matrix = require "facelab.matrix"
local memo = require "facelab.fit.memo"
local step = require "facelab.fit.step"
local util = require "facelab.util"

---Holds the whole face with room to spare, so that each fold need not decode the photographs again.
local PORTRAIT = { width = 128, height = 128, eye_x = 0.344, eye_y = 0.25 }

---The portraits of the rows that have one, and which rows those are.
---@param data Dataset
---@return Images, Matrix
local function portraits(data)
  local whole = data.whole or data
  local made = memo.get(dataset.key("portraits", whole.key), function()
    return images.crop(images.with_landmarks(whole.photos or whole.images), PORTRAIT)
  end, true)
  made = data.whole and dataset.take_fields(made, data.positions) or made
  local rows = made.usable and made.usable:which() or matrix.range(1, #data)
  return dataset.take_fields(made, rows).images, rows
end

---@param values Matrix
---@param dims integer
---@return table model
---@return Matrix scores
local function principal(values, dims)
  return core.project("kpca", values, { dims = dims })
end

---@param data Dataset
---@param scores Matrix
---@param rows Matrix
---@return Product
local function product(data, scores, rows)
  local complete = #rows == #data
  return {
    features = complete and scores or matrix.scatter(scores, rows, #data),
    feature_names = util.numbered("aam", scores:width()),
    usable = not complete and matrix.among(matrix.range(1, #data), rows),
  }
end

step.declare("extract.aam", {
  summary = "Active appearance model: the main ways in which shape and texture vary together.",
  details = [[
A PCA of the Procrustes-aligned landmarks and a PCA of the texture, warped piecewise-affinely to the mean shape and normalised, are weighted to equal variance and joined by a third PCA. It reads the photographs, so it needs no fl.align. It learns, so put it inside the pipeline that is evaluated. A model works only with the layout of landmarks that it was fitted on.]],
  input = "images",
  learns = "rows",
  options = {
    { "dims", default = 109, min = 1, doc = "How many features." },
    { "width", default = 64, min = 8, max = 256, doc = "Of the mean shape, in pixels of texture." },
    { "shape", default = 1, type = "number", min = 0, doc = "The variance given to shape, as a multiple of texture's." },
  },
  example = "print(fl.simulate.faces{subjects = 10} | fl.extract.aam{dims = 20})",
  fields = { eigenvalues = function(model) return (model.state.joint.eigenvalues / math.max(#model.seen.ids - 1, 1)):list() end },
  fit = function(data, options)
    local faces, rows = portraits(data)
    if #rows < 2 then util.fail("it needs at least two faces with landmarks") end
    local state = { layout = faces.layout, mean = core.mean_shape(faces.landmarks) }
    state.mesh = core.shape_mesh(state.mean, options)
    local shapes, textures, scores
    state.shape, shapes = principal(core.align_shapes(faces.landmarks, state.mean), options.dims)
    state.texture, textures = principal(core.warp_textures(faces, state.mesh), options.dims)
    state.balance = math.sqrt(options.shape * state.texture.eigenvalues:sum() / state.shape.eigenvalues:sum())
    state.joint, scores = principal(core.join { shapes * state.balance, textures }, options.dims)
    options.dims = scores:width()
    return state, product(data, scores, rows)
  end,
  admit = function(model, data)
    if model.state.layout == "iBUG" then return images.detect_if_bare(data) end
    if data.images and not (data.photos or data.images).landmarks then
      util.fail("it was fitted on FG-NET's landmarks, and these photographs have none; the detector marks iBUG's, which are other points.\nTo predict on bare photographs, train with fl.detect() first.")
    end
    return data
  end,
  apply = function(state, data)
    local faces, rows = portraits(data)
    if faces.layout ~= state.layout then
      util.fail("it was fitted on %s's landmarks, and these are %s's, which are other points; train with fl.detect() first to use detected ones",
        state.layout, faces.layout)
    end
    local shapes = core.expand(state.shape, core.align_shapes(faces.landmarks, state.mean))
    local textures = core.expand(state.texture, core.warp_textures(faces, state.mesh))
    return product(data, core.expand(state.joint, core.join { shapes * state.balance, textures }), rows)
  end,
})
