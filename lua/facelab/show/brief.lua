-- Any value in one line.
local manual = require "facelab.manual"
local screen = require "facelab.show.screen"
local step = require "facelab.fit.step"
local types = require "facelab.types"
local util = require "facelab.util"

---@param data Dataset
---@return string
local function dataset_title(data)
  local images, what = data.images, util.count(#data.feature_names, "feature")
  if images and #data.feature_names == 0 then
    what = (
      images.width and ("%d × %d images"):format(images.width, images.height) or "photographs"
    ) .. (images.landmarks and (" with %s landmarks"):format(images.layout) or "")
  end
  return ("%sdataset: %s, %s"):format(
    data.synthetic and "synthetic " or "",
    util.count(#data, "row"),
    what
  )
end

---One line for a value inside a table, or in who().
---@param value any
---@return string
local function brief(value)
  local kind = types.of(value)
  if kind == "dataset" then return dataset_title(value) end
  if kind == "matrix" then return ("%d × %d matrix"):format(value:shape()) end
  if kind == "model" then
    return "model: " .. table.concat(util.pluck(step.list(value), "name"), " | ")
  end
  if kind == "result" or kind == "report" then
    return ("%s: %s"):format(kind, util.count(#value, "row"))
  end
  if kind == "graph" then
    return ("graph: %s among %s, k = %d"):format(
      util.count(#value, "edge"),
      util.count(value.nodes, "row"),
      value.k
    )
  end
  if kind == "halves" then return "fl.halves" .. step.literal(util.copy(value)) end
  if kind == "row" or kind == "panel" then
    return kind .. (value.method and ": " .. value.method or "")
  end
  if step.is(value) or kind == "axis" then return step.literal(value) end
  if kind == "string" then
    return '"' .. screen.harmless(screen.cut(value:sub(1, 2000), 200)) .. '"'
  end
  if kind == "function" and manual.index[value] then
    return "function " .. manual.index[value].name
  end
  return tostring(value)
end

return brief
