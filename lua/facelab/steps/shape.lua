-- Steps that warp faces to their mean shape: the active appearance model, and fl.warp.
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
  local made = memo.get(
    dataset.key("portraits", whole.key),
    function() return images.crop(images.with_landmarks(whole.photos or whole.images), PORTRAIT) end,
    true
  )
  made = data.whole and dataset.take_fields(made, data.positions) or made
  local rows = made.usable and made.usable:which() or matrix.range(1, #data)
  return dataset.take_fields(made, rows).images, rows
end

---@param values Matrix
---@param dims integer
---@return table model
---@return Matrix scores
local function principal(values, dims) return core.project("kpca", values, { dims = dims }) end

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

---@param shape Matrix
---@param width integer
---@return Matrix
local function mesh_of_width(shape, width)
  local points = shape:reshape(shape:width() // 2, 2)
  local extent = points:max() - points:min()
  local scale = width / extent:get(1, 1)
  local drawn = (points - points:min()) * scale - 0.5
  return core.shape_mesh(
    drawn:reshape(1, shape:width()),
    { width = width, height = math.ceil(extent:get(1, 2) * scale) }
  )
end

---A model's points must mean what the data's do.
---@param state table
---@param faces Images
local function check_layout(state, faces)
  if faces.layout ~= state.layout then
    util.fail(
      "it was fitted on %s's landmarks, and these are %s's, which are other points.\nTo predict on bare photographs, train with fl.detect() first.",
      state.layout,
      faces.layout
    )
  end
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
    {
      "shape",
      default = 1,
      type = "number",
      min = 0,
      doc = "The variance given to shape, as a multiple of texture's.",
    },
  },
  example = "print(fl.simulate.faces{subjects = 10} | fl.extract.aam{dims = 20})",
  fields = {
    eigenvalues = function(model)
      return (model.state.joint.eigenvalues / math.max(#model.seen.ids - 1, 1)):list()
    end,
  },
  fit = function(data, options)
    local faces, rows = portraits(data)
    if #rows < 2 then util.fail("it needs at least two faces with landmarks") end
    local state = { layout = faces.layout, mean = core.mean_shape(faces.landmarks) }
    state.mesh = mesh_of_width(state.mean, options.width)
    local shapes, textures, scores
    state.shape, shapes = principal(core.align_shapes(faces.landmarks, state.mean), options.dims)
    state.texture, textures = principal(core.warp_textures(faces, state.mesh), options.dims)
    state.balance =
      math.sqrt(options.shape * state.texture.eigenvalues:sum() / state.shape.eigenvalues:sum())
    state.joint, scores = principal(core.join { shapes * state.balance, textures }, options.dims)
    options.dims = scores:width()
    return state, product(data, scores, rows)
  end,
  admit = function(_, data) return images.detect_if_bare(data) end,
  apply = function(state, data)
    local faces, rows = portraits(data)
    check_layout(state, faces)
    local shapes = core.expand(state.shape, core.align_shapes(faces.landmarks, state.mean))
    local textures = core.expand(state.texture, core.warp_textures(faces, state.mesh))
    return product(
      data,
      core.expand(state.joint, core.join { shapes * state.balance, textures }),
      rows
    )
  end,
})

---The crops, with eight fixed points round them added to their landmarks.
---@param data Dataset
---@return Images
local function framed(data)
  local crops = images.with_landmarks(images.flipped(data))
  local around = core.matrix {
    { -1, -1 },
    { 0, -1 },
    { 1, -1 },
    { -1, 0 },
    { 1, 0 },
    { -1, 1 },
    { 0, 1 },
    { 1, 1 },
  }
  local frame = ((around * 0.7 + 0.5) * { { crops.width, crops.height } }):reshape(1, 16)
  return util.copy(
    crops,
    { landmarks = core.join { crops.landmarks, core.filled(#data, 1, 0) + frame } }
  )
end

step.declare("warp", {
  summary = "Warps aligned crops so that every face has the mean shape, which leaves descriptors only its texture.",
  details = "The warp is piecewise affine on the landmarks, and the crops keep their size. A model works only with the layout of landmarks that it was fitted on.",
  input = "images",
  learns = "rows",
  example = "fl.plot(fl.simulate.faces{subjects = 3} | fl.align{eye_x = 0.32} | fl.warp())",
  fit = function(data)
    local crops = framed(data)
    local mean = crops.landmarks:mean()
    return {
      layout = crops.layout,
      mean = mean:slice(1, 1, 1, mean:width() - 16),
      mesh = core.shape_mesh(mean, crops),
    }
  end,
  apply = function(state, data)
    local crops = framed(data)
    check_layout(state, crops)
    local landmarks = crops.landmarks:columns(1) * 0 + state.mean
    return {
      images = util.copy(
        core.warp_crops(crops, state.mesh),
        { landmarks = landmarks, layout = crops.layout }
      ),
    }
  end,
})
