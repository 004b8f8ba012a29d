-- What a step may be given: checks on its input, and matching a model's features by name.
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local util = require "facelab.util"

local inputs = {}

---Matrices that have been checked: true if they are complete, false if they may have missing values.
local checked = setmetatable({}, { __mode = "k" })

---@param data Dataset
---@param allow_missing? boolean
local function check_values(data, allow_missing)
  if checked[data.features] or (allow_missing and checked[data.features] == false) then return end
  local i, j = core.find_unusable(data.features, allow_missing)
  if not i then checked[data.features] = not allow_missing end
  if not i then return end
  local place, value =
    ("%s, column '%s'"):format(dataset.name_row(data, i), data.feature_names[j]),
    data.features:get(i, j)
  if not value then
    util.fail("the value in %s is missing (NaN); fill it by putting fl.impute() first", place)
  end
  util.fail("the value in %s is %s, and features must lie within 1e100 of 0", place, value)
end

---@param declaration Declaration
---@param data Dataset
function inputs.check(declaration, data)
  if declaration.input == "images" and not data.images then
    util.fail("it needs images, and the data is a table of features")
  elseif declaration.input == "images" and #data.feature_names > 0 then
    util.fail(
      "it needs images, and these have become features already; fl.concat{a, b} combines descriptors"
    )
  elseif declaration.input == "features" and #data.feature_names == 0 then
    util.fail(
      data.images
          and "it needs features, and the data is images; put a descriptor such as fl.extract.bif() first"
        or "the data has no numeric features; fl.encode() makes some from text columns"
    )
  elseif declaration.input == "features" then
    check_values(data, declaration.missing)
  end
end

---@param data Dataset
---@param names string[]
---@return Matrix
local function gather_by_name(data, names)
  local exact, loose =
    util.positions(data.feature_names), util.positions(util.map(data.feature_names, string.lower))
  local places, all_features = {}, true
  for k, name in ipairs(names) do
    places[k] = exact[name] or loose[name:lower()] or false
    all_features = all_features and places[k]
    local annotation = not places[k] and dataset.find_column(data, name)
    if not places[k] and (not annotation or annotation.levels) then
      util.fail(
        "the data has no feature '%s', which the model was fitted on (it takes %s; the data has %d)",
        name,
        util.count(#names, "feature"),
        #data.feature_names
      )
    end
  end
  if all_features then return data.features:columns(places) end
  return core.join(util.map(names, function(name) return dataset.column(data, name).values end))
end

---The data with the model's features, in the model's order. Without names on both sides, they go by position.
---@param model {input_names: string[]?, unnamed: boolean?}
---@param data Dataset
---@return Dataset
function inputs.match(model, data)
  local names, features = model.input_names, data.features
  if not names or util.same(names, data.feature_names) or #data.feature_names == 0 then
    return data
  end
  if data.sparse and #data.feature_names < #names then
    features = core.join { features, core.filled(#data, #names - #data.feature_names, 0) }
  elseif
    not (model.unnamed or data.unnamed) or (#data.lineage > 0 and #data.feature_names ~= #names)
  then
    features = gather_by_name(data, names)
  elseif #data.feature_names ~= #names then
    util.fail(
      "the model takes %s, and the data has %d",
      util.count(#names, "feature"),
      #data.feature_names
    )
  end
  return dataset.derive(data, { features = features, feature_names = names, whole = false })
end

return inputs
