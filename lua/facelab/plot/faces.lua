-- Pictures of faces, and of what a model has learned.
local column = require "facelab.data.column"
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local matrix = require "facelab.matrix"
local model = require "facelab.fit.model"
local report = require "facelab.show.report"
local screen = require "facelab.show.screen"
local util = require "facelab.util"

local faces = { of_model = {} }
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

---A contact sheet.
---@param data Dataset
---@param wanted table
---@return table
function faces.sheet(data, wanted)
  if not data.images then util.fail("the data has no images") end
  local count, captions = math.min(#data, wanted.count or SHEET), captions_of(data, wanted)
  local crops, landmarks = thumbnails(dataset.take(data, matrix.range(1, count)).images)
  local across = math.min(count, math.ceil(math.sqrt(1.5 * count)))
  local wide, high, series, texts =
    math.ceil(crops.width * (1 + MARGIN)), math.ceil(crops.height * 1.2), {}, {}
  for k, pixels in ipairs(crops.items) do
    local left, top = (k - 1) % across * wide, (k - 1) // across * high
    series[#series + 1] = pixels
        and {
          style = "image",
          data = core.mean_crop(util.copy(crops, { items = { pixels } })),
          left = left,
          top = top,
        }
      or nil
    if
      wanted.landmarks ~= false
      and landmarks:get(k, 1)
      and (wanted.landmarks or not data.photos)
    then
      local own = landmarks:take(k):reshape(landmarks:width() // 2, 2)
      series[#series + 1] = { style = "marks", data = own + { { left, top } } }
    end
    texts[k] = {
      screen.cut(captions[k] and report.cell(captions[k]) or "", 22),
      left + crops.width / 2,
      top + crops.height * 1.08,
      size = 9,
    }
  end
  return {
    title = count < #data and ("The first %d of %s"):format(count, util.count(#data, "image"))
      or nil,
    x = { hidden = true, range = { -1, across * wide } },
    y = { hidden = true, range = { math.ceil(count / across) * high, -1 } },
    shade = { hidden = true, range = { 0, 255 } },
    palette = "grey",
    series = series,
    texts = texts,
    square = true,
    needs_pixels = true,
  }
end

---@param fitted Model
---@param field string
---@param lacking string
---@return Model
local function member_with(fitted, field, lacking)
  local members = util.filter(
    util.join(model.members(fitted)[1].lineage, model.members(fitted)),
    function(member) return member[field] end
  )
  return members[#members] or util.fail("the model has no %s", lacking)
end

---Each place on the mean face, with a ring whose area is the count of features chosen there.
function faces.of_model.locations(fitted)
  local selector, counts, rows = member_with(fitted, "selected", "selector"), {}, {}
  local face = selector.state.face
    or util.fail("the selector's features do not come from aligned faces")
  for _, name in ipairs(selector.names) do
    local x, y = name:match("_x(%d+)_y(%d+)$")
    if x and not counts[x .. " " .. y] then
      rows[#rows + 1] = { tonumber(x), tonumber(y), 0 }
      counts[x .. " " .. y] = rows[#rows]
    end
    if x then counts[x .. " " .. y][3] = counts[x .. " " .. y][3] + 1 end
  end
  if #rows == 0 then util.fail("the selected features have no place on the face") end
  return {
    title = ("Where the %s lie"):format(util.count(#selector.names, "selected feature")),
    x = { label = "x (pixels)", range = { -2, face:width() + 1 } },
    y = { label = "y (pixels)", range = { #face + 1, -2 } },
    shade = { hidden = true },
    palette = "grey",
    series = {
      { style = "image", data = face },
      { style = "sized", data = core.matrix(rows) ^ { { 1, 1, 0.5 } } * { { 1, 1, 1.4 } } },
    },
    square = true,
  }
end

---@param values any[]
---@param x string
---@param y Scale
---@return table
local function by_rank(values, x, y)
  return {
    x = { label = x },
    y = y,
    series = {
      { style = "curve", data = core.join { matrix.range(1, #values), core.matrix(values) } },
    },
  }
end

function faces.of_model.spectrum(fitted)
  local values = member_with(fitted, "eigenvalues", "projection").eigenvalues
  return by_rank(
    values,
    "component",
    { label = "eigenvalue", log = values[1] > 30 * values[#values] }
  )
end

function faces.of_model.scores(fitted)
  return by_rank(member_with(fitted, "selected", "selector").merits, "rank", { label = "score" })
end

return faces
