-- fl.dataset: a dataset from Lua lists.
local column = require "facelab.data.column"
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local manual = require "facelab.manual"
local options = require "facelab.options"
local roles = require "facelab.data.roles"
local util = require "facelab.util"

local NEW = util.join({
  {
    "features",
    type = "table|matrix",
    doc = "A list of rows, each a list of numbers; or a matrix.",
  },
  {
    "target",
    type = "table|matrix",
    doc = "A number or text for each row; false leaves a row unlabelled.",
  },
  { "subject", type = "table|matrix", doc = "A number or text for each row." },
  { "names", type = "table", doc = "The features' names; by default x1, x2, ..." },
}, util.slice(roles.OPTIONS, 2, 4), { roles.COLUMNS })

---@param wanted table
---@return Dataset
local function from_lists(wanted)
  local features = core.matrix(
    wanted.features or util.fail("features is needed, as in {features = {{1, 2}, {3, 4}}}")
  )
  local names = util.map(wanted.names or util.numbered("x", features:width()), tostring)
  if #features == 0 then util.fail("features has no rows") end
  if #util.unique(names) ~= features:width() then
    util.fail("names must hold %s", util.count(features:width(), "different name"))
  end
  local lists =
    util.copy(wanted.columns or {}, { target = wanted.target, subject = wanted.subject })
  return roles.settle(
    dataset.new {
      features = features,
      feature_names = names,
      unnamed = not wanted.names,
      columns = util.map(
        util.keys(lists),
        function(name) return column.new(name, lists[name], #features) end
      ),
      target = lists.target and "target",
      subject = lists.subject and "subject",
    },
    wanted
  )
end

---@param given table
---@return Dataset
local function new(given)
  return (util.blame("fl.dataset", from_lists, options.check("fl.dataset", NEW, given)))
end

manual.add(new, {
  name = "fl.dataset",
  summary = "A dataset from Lua lists.",
  options = NEW,
  example = 'print(fl.dataset{features = {{1, 2}, {3, 4}, {5, 7}}, target = {"F", "M", "M"}})',
})

return new
