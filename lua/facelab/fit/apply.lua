-- Running fitted models on data, replaying whatever steps the data has not been through.
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local inputs = require "facelab.fit.inputs"
local matrix = require "facelab.matrix"
local memo = require "facelab.fit.memo"
local progress = require "facelab.progress"
local step = require "facelab.fit.step"
local target = require "facelab.fit.target"
local util = require "facelab.util"

local apply = {}

---Runs `action` on the rows that are usable, and spreads the matrices that it gives over all the rows.
---@param model Model
---@param data Dataset
---@param action fun(data: Dataset): table
---@return table
local function on_usable_rows(model, data, action)
  local declaration = step.declaration(model.name)
  local _ <close> = progress.stage(model.name)
  local usable = declaration.input == "features" and dataset.keep(data, data.usable) or data
  local made = util.blame(model.name, function()
    local matched = inputs.match(model, usable)
    inputs.check(declaration, matched)
    return action(matched)
  end)
  for _, field in
    ipairs(usable ~= data and { "features", "predicted", "scores", "probabilities" } or {})
  do
    made[field] = made[field] and matrix.scatter(made[field], data.usable:which(), #data)
  end
  return made
end

---@param model Model
---@param data Dataset
---@param lasting? boolean
---@return Product
local function product_of(model, data, lasting)
  return memo.get(dataset.key("apply", model.state_key, data.key), function()
    return on_usable_rows(
      model,
      data,
      function(rows) return step.declaration(model.name).apply(model.state, rows, model.options) end
    )
  end, lasting)
end

---The dataset that a model's product makes of its input.
---@param model Model
---@param data Dataset
---@param product Product
---@return Dataset
function apply.assemble(model, data, product)
  local declaration, fields = step.declaration(model.name), util.copy(product)
  if declaration.nested and model.options.dims < #product.feature_names then
    fields.features = product.features:columns(matrix.range(1, model.options.dims))
    fields.feature_names = util.slice(product.feature_names, 1, model.options.dims)
  end
  if declaration.reduces then fields.source = data.source or data.features end
  fields.key, fields.lineage = dataset.key(data.key, model.key), util.join(data.lineage, { model })
  for _, stale in ipairs { "graph", "graph_options", "whole", "sparse", "layout" } do
    fields[stale] = false
  end
  return dataset.derive(data, fields)
end

---One model on data that is ready for it. A step that learns nothing runs once on what a fold was cut from.
---@param model Model
---@param data Dataset
---@return Dataset
function apply.one(model, data)
  if step.property(model, "learns") or not data.whole then
    return apply.assemble(model, data, product_of(model, data))
  end
  local product = product_of(model, data.whole, true)
  local whole = apply.assemble(model, data.whole, product)
  local part = apply.assemble(model, data, dataset.take_fields(product, data.positions))
  return dataset.derive(part, { whole = whole, key = dataset.key(whole.key, data.positions) })
end

---@param models Model[]
---@return string
local function history(models)
  return #models == 0 and "no step" or table.concat(util.pluck(models, "name"), " | ")
end

---Those of `needed` that data with this lineage has still to go through. Having been through the
---detector does no harm, as that only adds landmarks.
---@param needed Model[]
---@param lineage Model[]
---@return Model[]
function apply.remaining(needed, lineage)
  local done = 0
  for _, made in ipairs(lineage) do
    local expected = needed[done + 1]
    if expected and expected.key == made.key then
      done = done + 1
    elseif made.name ~= "detect" then
      local same_kind = expected and expected.name == made.name
      util.fail(
        "these features were made another way than the model's: %s.\nGive the model the rows as they were before; it repeats its own steps.",
        same_kind and ("their %s was fitted on other rows or with other options"):format(made.name)
          or ("by %s, where the model's were made by %s"):format(history(lineage), history(needed))
      )
    end
  end
  return util.slice(needed, done + 1, #needed)
end

---@param needed Model[]
---@param data Dataset
---@return Dataset
local function replay(needed, data)
  local remaining = apply.remaining(needed, data.lineage)
  for k, model in ipairs(remaining) do
    local _ <close> = progress.stage("", k, #remaining)
    local admit = step.declaration(model.name).admit
    data = apply.one(
      model,
      admit and not data.whole and util.blame(model.name, admit, model, data) or data
    )
  end
  return data
end

---Every model that data must go through to come out of this one.
---@param model Model
---@return Model[]
function apply.sequence(model)
  model = model[#model] or model
  return step.declaration(model.name).apply and util.join(model.lineage, { model }) or model.lineage
end

---@param model Model
---@param data Dataset
---@return Dataset
function apply.transform(model, data) return replay(apply.sequence(model), data) end

---@param learner Model
---@param data Dataset
---@param wanted table
---@return Prediction
local function predict_block(learner, data, wanted)
  data = replay(learner.lineage, data)
  return memo.get(dataset.key("predict", learner.key, data.key, wanted.probabilities), function()
    return on_usable_rows(
      learner,
      data,
      function(rows)
        return target.conform(
          learner.target,
          step.declaration(learner.name).predict(learner.state, rows, learner.options, wanted)
        )
      end
    )
  end)
end

local BLOCK_VALUES, USUAL_DESCRIPTOR = 8000000, 4000

---Works through the rows in blocks, so that memory does not grow with their count.
---@param model Model
---@param data Dataset
---@param wanted? {probabilities: boolean?}
---@return Prediction
function apply.predict(model, data, wanted)
  local learner = model[#model] or model
  if not step.predicts(learner) then
    util.fail(
      "this model ends in %s, which does not predict; end the pipeline with a learner such as fl.train.ohrank()",
      learner.name
    )
  end
  local width = #data.feature_names > 0 and #data.feature_names or USUAL_DESCRIPTOR
  local count, blocks = math.ceil(#data / math.max(BLOCK_VALUES // width, 256)), {}
  if count <= 1 then return predict_block(learner, data, wanted or {}) end
  for k = 1, count do
    local _ <close> = progress.stage("", k, count)
    local rows = matrix.range(#data * (k - 1) // count + 1, #data * k // count)
    local block = dataset.take(data, rows)
    blocks[k] = predict_block(
      learner,
      data.whole and block or dataset.derive(block, { positions = rows }),
      wanted or {}
    )
  end
  local joined = {}
  for field in pairs(blocks[1]) do
    joined[field] = core.join(util.pluck(blocks, field), true)
  end
  return joined
end

return apply
