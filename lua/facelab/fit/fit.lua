-- The one memoised fit.
local apply = require "facelab.fit.apply"
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local inputs = require "facelab.fit.inputs"
local memo = require "facelab.fit.memo"
local model = require "facelab.fit.model"
local progress = require "facelab.progress"
local step = require "facelab.fit.step"
local target = require "facelab.fit.target"
local util = require "facelab.util"

---@class Run
---@field seed integer
---@field tune? table
---@field scoring? boolean whether the model is only to be scored, so that it needs no probabilities

local fit = {}

---The rows that a step learns from.
---@param each Step
---@param data Dataset
---@return Dataset
local function training_rows(each, data)
  local supervised = step.property(each, "learns") == "labels"
  local rows = dataset.keep(data, data.usable)
  if supervised or (not each.options.unlabelled and data.target) then
    local labelled = dataset.target(rows).values:present()
    if #rows > 0 and labelled:max() == 0 then
      util.fail("no row has a value for the target '%s'", data.target)
    end
    if not (each.options.unlabelled and step.property(each, "semi")) then
      rows = dataset.keep(rows, labelled)
    end
  end
  if #rows == 0 then
    util.fail(
      #data == 0 and "the data has no rows"
        or "none of the rows is usable: no face was found in them"
    )
  end
  return rows
end

---@param declaration Declaration
---@param own Target
local function check_kind(declaration, own)
  if declaration.ordinal and own.kind == "class" and #own.classes > 2 then
    util.fail(
      "it needs an ordinal target, and '%s' is %s with no order; if they have one, say so with data:with{%s}",
      own.name,
      util.count(#own.classes, "class"),
      own.levels and "order = {...}" or 'kind = "ordinal"'
    )
  end
end

---What a model keeps of its training rows, to refuse scoring them later.
---@param rows Dataset
---@param supervised boolean
---@return table
function fit.remember(rows, supervised)
  local subjects = dataset.find_column(rows, rows.subject)
  return {
    ids = rows.ids,
    twins = rows.twins,
    labelled = supervised and core.gather_rows(rows.ids, dataset.labels(rows):present():which())
      or nil,
    subjects = subjects
      and { name = subjects.name, values = subjects.values:distinct(), levels = subjects.levels },
  }
end

---Everything but the step's code that its fit depends on.
---@param each Step
---@param rows Dataset
---@param run Run
---@return integer
local function circumstances(each, rows, run)
  local labels = step.property(each, "learns") == "labels"
    and dataset.key(dataset.labels(rows), dataset.subjects(rows), rows.kind)
  return dataset.key(rows.key, labels, step.literal(rows.graph_options or false), run.seed)
end

---@param each Step
---@param rows Dataset
---@param run Run
---@param key integer
---@return table
local function learn(each, rows, run, key)
  local declaration, supervised =
    step.declaration(each.name), step.property(each, "learns") == "labels"
  local _ <close> = progress.stage(each.name)
  local own = supervised and target.of(rows) or nil
  if own then check_kind(declaration, own) end
  inputs.check(declaration, rows)
  if declaration.check then declaration.check(each.options) end
  local resolved = util.copy(each.options)
  core.seed(key)
  local state, product = declaration.fit(rows, resolved, util.copy(run, { seed = key }))
  return {
    state = state,
    product = product,
    options = resolved,
    target = own,
    seen = fit.remember(rows, supervised),
  }
end

---@param each Step
---@param available integer
---@return integer
local function settle_dims(each, available)
  local wanted = each.options.dims or available
  local default = util.find(
    step.declaration(each.name).options,
    function(option) return option[1] == "dims" end
  ).default
  if wanted > available and wanted ~= default then
    progress.say(
      "%s: dims = %d was asked for, and only %d exist%s",
      each.name,
      each.most or wanted,
      available,
      available == 1 and "s" or ""
    )
  end
  return math.min(wanted, available)
end

---@param each Step
---@param data Dataset
---@param run Run
---@return Model, Product?
local function fit_learning(each, data, run)
  local declaration, rows = step.declaration(each.name), training_rows(each, data)
  local setting = circumstances(each, rows, run)
  local widest = each.most and step.new(each.name, util.copy(each.options, { dims = each.most }))
    or each
  local state_key = dataset.key(step.code(widest, true), setting)
  local learned = memo.get(state_key, function() return learn(widest, rows, run, state_key) end)
  return model.new {
    name = each.name,
    options = util.copy(
      learned.options,
      { dims = declaration.nested and settle_dims(each, learned.options.dims) or nil }
    ),
    given = each.options,
    state = learned.state,
    key = dataset.key(step.code(each, true), setting),
    state_key = state_key,
    lineage = data.lineage,
    input_names = declaration.input == "features" and data.feature_names or nil,
    unnamed = data.unnamed,
    target = learned.target,
    seen = learned.seen,
  },
    rows == data and learned.product or nil
end

---Fits one step, and gives its model and, if wanted, what it makes of the training data.
---@param each Step
---@param data Dataset
---@param run Run
---@param wants_output? boolean
---@return Model, Dataset?
local function fit_step(each, data, run, wants_output)
  local declaration = step.declaration(each.name)
  if step.property(each, "learns") then
    local fitted, product = util.blame(each.name, fit_learning, each, data, run)
    if not wants_output then return fitted end
    return fitted, product and apply.assemble(fitted, data, product) or apply.one(fitted, data)
  end
  local key = dataset.key(step.code(each, true))
  local fitted = model.new {
    name = each.name,
    options = each.options,
    key = key,
    state_key = key,
    lineage = data.lineage,
  }
  util.blame(
    each.name,
    inputs.check,
    declaration,
    dataset.keep(data, declaration.input == "features" and data.usable or nil)
  )
  local _ <close> = progress.stage("")
  local output = declaration.training
    and util.blame(each.name, declaration.training, data, each.options, fitted)
  output = output or (wants_output or declaration.observe) and apply.one(fitted, data) or nil
  if declaration.observe and output then fitted.state = declaration.observe(output) end
  return fitted, output
end

---Fits a step or pipeline that has no fl.vary or fl.tune left in it.
---@param what table
---@param data Dataset
---@param run Run
---@param wants_output? boolean
---@return Model, Dataset
function fit.pipeline(what, data, run, wants_output)
  local steps, models = step.list(what), {}
  for k, each in ipairs(steps) do
    local _ <close> = progress.stage("", k, #steps)
    local fitted, output = fit_step(each, data, run, wants_output or k < #steps)
    models[k], data = fitted, output or data
  end
  return #models == 1 and models[1] or model.new(models), data
end

return fit
