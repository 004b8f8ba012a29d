-- fl.define: steps that users write in Lua.
local column = require "facelab.data.column"
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local manual = require "facelab.manual"
local matrix = require "facelab.matrix"
local options = require "facelab.options"
local selectors = require "facelab.steps.select"
local step = require "facelab.fit.step"
local types = require "facelab.types"
local util = require "facelab.util"

local DEFINE = {
  {
    "name",
    type = "string",
    doc = 'Its family and name, such as "select.variance", "project.random" or "train.median".',
  },
  { "summary", default = "A step of your own.", doc = "One line for help." },
  { "details", type = "string", doc = "More for help." },
  { "example", type = "string", doc = "Code for help." },
  {
    "options",
    type = "table",
    doc = "{name = default}, or {name = {default =, doc =, type =, min =, max =, choices =}}.",
  },
  { "supervised", default = true, doc = "Whether fit reads the labels." },
  { "ordinal", default = false, doc = "Whether it needs labels that have an order." },
  {
    "fit",
    type = "function",
    doc = "function(data, options, seed). A selector's gives a score for each feature, higher being better; any other's gives its state.",
  },
  {
    "apply",
    type = "function",
    doc = "A projection's function(state, data, options), which gives the new features as a matrix or rows.",
  },
  {
    "predict",
    type = "function",
    doc = "A learner's function(state, data, options), which gives a label for each row and, optionally, a score.",
  },
}

---@param given? table
---@return Option[]
local function declared_options(given)
  return util.map(util.keys(given or {}), function(name)
    local entry = (given or {})[name]
    local option = type(entry) == "table" and entry.default ~= nil and util.copy(entry)
      or { default = entry }
    option[1], option.type =
      name, option.type or type(option.default) == "number" and "number" or nil
    return option
  end)
end

---@param value any
---@param rows integer
---@param source string
---@return Matrix
local function as_rows(value, rows, source)
  if types.of(value) ~= "matrix" and types.of(value) ~= "table" then
    util.fail("%s must give a matrix or a list, and gave %s", source, types.describe(value))
  end
  local values = util.blame("what " .. source .. " gave", core.matrix, value)
  if #values == 1 and rows ~= 1 and values:width() == rows then values = values:transpose() end
  if #values ~= rows then
    util.fail("%s must give %s, and gave %d", source, util.count(rows, "value"), #values)
  end
  return values
end

---@param scores Matrix
---@param dims integer
---@return Matrix
local function best_first(scores, dims)
  local order = (-scores):order():slice(1, math.min(dims, #scores))
  return core.join { order, scores:take(order) }
end

---The rows without their labels, which a step must not see once it is fitted.
---@param data Dataset
---@return Dataset
local function blind(data)
  return dataset.derive(data, {
    columns = util.filter(data.columns, function(each) return not each.was_target end),
    target = false,
  })
end

local FAMILIES = {}

function FAMILIES.select(name, user, declaration)
  declaration.options = util.filter(
    declaration.options,
    function(option) return option[1] ~= "dims" end
  )
  function declaration.rank(data, own, run)
    return best_first(
      as_rows(user.fit(data, own, run.seed), #data.feature_names, "fit"):columns(1),
      own.dims
    )
  end
  return selectors.declare(name, declaration)
end

function FAMILIES.project(name, user, declaration)
  if not user.apply then util.fail("fl.define: a projection needs apply") end
  declaration.input, declaration.reduces = "features", true
  function declaration.fit(data, own, run) return { own = user.fit(data, own, run.seed) } end
  function declaration.apply(state, data, own)
    local features = as_rows(user.apply(state.own, blind(data), own), #data, "apply")
    return {
      features = features,
      feature_names = util.numbered(name, features:width()),
      unnamed = false,
    }
  end
  return step.declare("project." .. name, declaration)
end

function FAMILIES.train(name, user, declaration)
  if not user.predict then util.fail("fl.define: a learner needs predict") end
  declaration.input, declaration.learns = "features", "labels"
  function declaration.fit(data, own, run)
    return { own = user.fit(data, own, run.seed), levels = dataset.target(data).levels }
  end
  function declaration.predict(state, data, own)
    local labels, scores = user.predict(state.own, blind(data), own)
    if type(labels) == "table" and state.levels and type(labels[1]) == "string" then
      labels = column.in_terms_of(column.new("predicted", labels, #data), state)
      labels = matrix.only(labels, labels:le(#state.levels))
    end
    return {
      predicted = as_rows(labels, #data, "predict"):columns(1),
      scores = scores and as_rows(scores, #data, "predict"),
    }
  end
  return step.declare("train." .. name, declaration)
end

---@param given table
---@return function
local function define(given)
  local user = options.check("fl.define", DEFINE, given)
  local family, name = (user.name or ""):match("^(%a+)%.([%a_][%w_]*)$")
  if not FAMILIES[family] or not user.fit then
    util.fail('fl.define needs fit, and a name that starts with "select.", "project." or "train."')
  end
  local existing = step.declarations[user.name]
  if existing and not existing.fingerprint then
    util.fail("fl.define: fl.%s is built in; choose another name", user.name)
  end
  local code = util.map(
    { "fit", "apply", "predict" },
    function(field) return user[field] and select(2, pcall(string.dump, user[field], true)) or "" end
  )
  return FAMILIES[family](name, user, {
    summary = user.summary,
    details = user.details,
    example = user.example,
    options = declared_options(user.options),
    learns = user.supervised and "labels" or "rows",
    ordinal = user.ordinal,
    fingerprint = "#" .. core.hash(table.concat(code)),
  })
end

manual.add(define, {
  name = "fl.define",
  summary = "Adds a selector, projection or learner of your own, which tunes, evaluates, saves and shows help like any other.",
  details = [[
The step appears as fl.select.NAME and so on, and is returned too. Its functions get checked, finite features: data:matrix() and data:labels() give them as matrices. Only fit sees the labels. A selector has the option dims without asking. A state may hold numbers, text, tables and matrices. A saved model holds the step's name and state but no code, so define the step before loading it.]],
  options = DEFINE,
  example = [[
fl.define{name = "select.variance", supervised = false, fit = function(data) return data:matrix():std() end}
print(fl.select.variance{dims = 3}:fit(fl.simulate.ordinal()))]],
})

return define
