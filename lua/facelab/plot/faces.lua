-- Pictures of faces.
local column = require "facelab.data.column"
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local matrix = require "facelab.matrix"
local report = require "facelab.show.report"
local screen = require "facelab.show.screen"
local util = require "facelab.util"

local faces = {}
local WHITE = 255
local SHEET, THUMBNAIL, MARGIN = 24, { width = 112, height = 128, eye_x = 0.35, eye_y = 0.36 }, 0.06

---@param data Dataset
---@param wanted table
---@return any[]
local function captions_of(data, wanted)
  if type(wanted.captions) == "table" then return wanted.captions end
  local each = wanted.captions and dataset.column(data, wanted.captions)
    or dataset.find_column(data, data.target)
    or dataset.find_column(data, "file")
  return each and column.spell(each, each.values) or {}
end

---Crops as they are; photographs round their faces if all have landmarks, and otherwise whole.
---@param images Images
---@return Images, Matrix
local function thumbnails(images)
  local marked = images.landmarks and images.landmarks:columns(1):count() == #images.items
  local framing = images.width
      and { width = images.width, height = images.height, framing = "centre" }
    or util.copy(THUMBNAIL, { framing = marked and "eyes" or "whole" })
  local landmarks, _, crops = core.crop(images, framing)
  return crops, landmarks
end

---The crops as one picture, since gnuplot is slow to place several.
---@param crops Images
---@param grid {across: integer, down: integer, wide: integer, high: integer}
---@return Matrix
local function paste(crops, grid)
  local beside, below =
    core.filled(crops.height, grid.wide - crops.width, WHITE),
    core.filled(grid.high - crops.height, grid.wide, WHITE)
  local function cell(k)
    if not crops.items[k] then return core.filled(grid.high, grid.wide, WHITE) end
    local face = core.mean_crop(util.copy(crops, { items = { crops.items[k] } }))
    return core.join({ core.join { face, beside }, below }, true)
  end
  local function strip(row)
    return core.join(
      util.map(util.upto(grid.across), function(j) return cell((row - 1) * grid.across + j) end)
    )
  end
  return core.join(util.map(util.upto(grid.down), strip), true)
end

---A contact sheet.
---@param data Dataset
---@param wanted table
---@return table
function faces.sheet(data, wanted)
  if not data.images then util.fail("the data has no images") end
  local count, captions = math.min(#data, wanted.count or SHEET), captions_of(data, wanted)
  local crops, landmarks = thumbnails(dataset.take(data, matrix.range(1, count)).images)
  local across = math.min(count, math.ceil(math.sqrt(1.5 * count)))
  local down, wide, high =
    math.ceil(count / across), math.ceil(crops.width * (1 + MARGIN)), math.ceil(crops.height * 1.2)
  local sheet = paste(crops, { across = across, down = down, wide = wide, high = high })
  local series, texts = { { style = "image", data = sheet } }, {}
  local marked = wanted.landmarks or wanted.landmarks == nil and not data.photos
  for k = 1, count do
    local left, top = (k - 1) % across * wide, (k - 1) // across * high
    if marked and landmarks:get(k, 1) then
      local own = landmarks:take(k):reshape(landmarks:width() // 2, 2)
      series[#series + 1] = { style = "marks", data = own + { { left, top } } }
    end
    local caption = screen.cut(captions[k] and report.cell(captions[k]) or "", 22)
    texts[k] = { caption, left + crops.width / 2, top + crops.height * 1.08, size = 9 }
  end
  return {
    title = count < #data and ("The first %d of %s"):format(count, util.count(#data, "image"))
      or nil,
    x = { hidden = true, range = { -1, across * wide } },
    y = { hidden = true, range = { down * high, -1 } },
    shade = { hidden = true, range = { 0, WHITE } },
    palette = "grey",
    series = series,
    texts = texts,
    square = true,
    needs_pixels = true,
  }
end

return faces
