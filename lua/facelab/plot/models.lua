-- Pictures of what a model has learned.
local core = require "facelab.core"
local matrix = require "facelab.matrix"
local step = require "facelab.fit.step"
local util = require "facelab.util"

local kinds = {}

---@param fitted Model
---@param field string
---@param lacking string
---@return Model
local function member_with(fitted, field, lacking)
  local members = util.filter(
    util.join(step.list(fitted)[1].lineage, step.list(fitted)),
    function(member) return member[field] end
  )
  return members[#members] or util.fail("the model has no %s", lacking)
end

---Each place on the mean face, with a ring whose area is the count of features chosen there.
function kinds.locations(fitted)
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

function kinds.spectrum(fitted)
  local values = member_with(fitted, "eigenvalues", "projection").eigenvalues
  return by_rank(
    values,
    "component",
    { label = "eigenvalue", log = values[1] > 30 * values[#values] }
  )
end

function kinds.scores(fitted)
  return by_rank(
    member_with(
      fitted,
      "selected",
      "selector or projection to draw; for its errors, plot the result of fl.evaluate"
    ).merits,
    "rank",
    { label = "score" }
  )
end

return kinds
