-- Steps and pipelines, and the one declaration that each kind of step has.
local manual = require "facelab.manual"
local options = require "facelab.options"
local types = require "facelab.types"
local util = require "facelab.util"

---What a step makes: the fields of its input that change. False removes one.
---@alias Product table

---What a learner gives, one row for each row of data.
---@class Prediction
---@field predicted Matrix in the target's numbering
---@field scores? Matrix with two classes, one column that rises with the later class
---@field probabilities? Matrix one column a class

---@class Declaration: Entry
---@field input "features"|"images"|"any" features are checked to be finite and matched by name
---@field learns? any false, "rows", "labels", or a function of the options that gives one of those
---@field semi? any whether a step that learns labels uses unlabelled rows too, or a function of the options
---@field ordinal? boolean whether it needs labels that have an order
---@field missing? boolean whether it accepts missing features
---@field nested? boolean whether its first d features are the same for any `dims`
---@field reduces? boolean whether its input is kept as the `source` of graphs
---@field parse? fun(...): table turns its arguments into options, if they are not just that
---@field check? fun(options: table) refuses options that do not go together
---@field fit? fun(data: Dataset, options: table, run: Run): any, Product? the state, and the training rows' product if that is free
---@field apply? fun(state: any, data: Dataset, options: table): Product
---@field predict? fun(state: any, data: Dataset, options: table, wanted: table): Prediction
---@field training? fun(data: Dataset, options: table): Dataset? acts on training rows alone
---@field observe? fun(output: Dataset): any the state of a step that learns nothing
---@field admit? fun(model: Model, data: Dataset): Dataset checks or prepares rows from elsewhere
---@field fields? table<string, fun(model: Model): any> what its model shows
---@field [any] any

---@class Step
---@field name string
---@field options table
---@field most? integer the greatest `dims` that it will be fitted with
---@field [any] any

local step = {}
local Step, step_metatable = types.define("step")
local Pipeline, pipeline_metatable = types.define("pipeline")

---@type table<string, Declaration>
step.declarations = {}

---The families of constructors, which become fl.select, fl.train and so on.
---@type table<string, any>
step.constructors = { extract = {}, select = {}, project = {}, train = {} }

---@param name string
---@return Declaration
function step.declaration(name)
  return step.declarations[name]
    or util.fail("the step '%s' is not defined; run its fl.define first", name)
end

---@param name string
---@param checked table
---@return Step
function step.new(name, checked)
  return setmetatable({ name = name, options = checked }, step_metatable)
end

local UNLABELLED =
  { "unlabelled", default = true, doc = "Whether it may learn from rows that have no label." }

---@param name string
---@param declaration table
---@return function constructor
function step.declare(name, declaration)
  declaration.name, declaration.options =
    "fl." .. name, util.join(declaration.options or {}, { UNLABELLED })
  step.declarations[name] = declaration
  local function construct(...)
    if types.of((...)) == "dataset" then
      util.fail("fl.%s makes a step; write data | fl.%s()", name, name)
    end
    local given = declaration.parse and util.blame(declaration.name, declaration.parse, ...) or ...
    return step.new(name, options.check(declaration.name, declaration.options, given, true))
  end
  local family, member = name:match("^(.*)%.(.*)$")
  if family then
    step.constructors[family][member] = construct
  else
    step.constructors[name] = construct
  end
  manual.add(construct, declaration)
  return construct
end

---@param value any
---@return boolean
function step.is(value) return types.of(value) == "step" or types.of(value) == "pipeline" end

---A pipeline's steps or a chain's models; a single one, as a list.
---@param what table
---@return table[]
function step.list(what) return rawget(what, 1) and what or { what } end

---@param steps Step[]
---@return table
function step.pipeline(steps)
  return #steps == 1 and steps[1] or setmetatable(util.copy(steps), pipeline_metatable)
end

---The step or pipeline that some models were fitted from.
---@param models table a model, a chain or a list of them
---@return table
function step.behind(models)
  return step.pipeline(
    util.map(
      step.list(models),
      function(model) return step.new(model.name, model.given or model.options) end
    )
  )
end

---A declared property that may depend on the options.
---@param each {name: string, options: table}
---@param property string
---@return any
function step.property(each, property)
  local value = step.declaration(each.name)[property]
  if type(value) == "function" then return value(each.options) end
  return value
end

---@param what table a step, pipeline or model
---@return boolean
function step.predicts(what) return step.declaration((what[#what] or what).name).predict ~= nil end

---@param value any
---@param exact? boolean
---@return string
local function literal(value, exact)
  local kind = types.of(value)
  if step.is(value) then return step.code(value, exact) end
  if kind == "axis" then return ("fl.%s%s"):format(value.kind, literal(value.values, exact)) end
  if kind == "string" then return ("%q"):format(value) end
  if kind == "number" then return util.exact(value) end
  if kind == "matrix" and exact then return literal(value:list(), exact) end
  if kind ~= "table" then
    return (kind == "boolean" or exact) and tostring(value) or "<" .. kind .. ">"
  end
  local parts = util.map(value, function(item) return literal(item, exact) end)
  for _, key in ipairs(util.keys(value)) do
    parts[#parts + 1] = (key:find("^[%a_][%w_]*$") and key or ("[%q]"):format(key))
      .. " = "
      .. literal(value[key], exact)
  end
  return "{" .. table.concat(parts, ", ") .. "}"
end
step.literal = literal

---@param each {name: string, options: table}
---@param exact? boolean
---@return string
local function code_of(each, exact)
  local declaration, changed = step.declaration(each.name), {}
  for _, option in ipairs(declaration.options) do
    if exact or each.options[option[1]] ~= option.default then
      changed[option[1]] = each.options[option[1]]
    end
  end
  local arguments = declaration.unparse and declaration.unparse(changed) or { changed }
  local text =
    table.concat(util.map(arguments, function(argument) return literal(argument, exact) end), ", ")
  local call = text == "{}" and "()"
    or #arguments == 1 and text
    or "(" .. text:gsub(", {}$", "") .. ")"
  return declaration.name .. call .. (exact and declaration.fingerprint or "")
end

---The Lua code that makes a step or pipeline. With `exact`, everything that its result depends on.
---@param what table
---@param exact? boolean
---@return string
function step.code(what, exact)
  return table.concat(
    util.map(step.list(what), function(each) return code_of(each, exact) end),
    " | "
  )
end

---@param what table
---@param data Dataset
---@param given? table
---@return Model
local function fit(what, data, given) return require("facelab.fit.train").fit(what, data, given) end
Step.fit, Pipeline.fit = fit, fit
step.fit = fit

for _, methods in ipairs { Step, Pipeline } do
  methods.predict = function()
    util.fail("a step must be fitted before it predicts: model = step:fit(data)")
  end
end

return step
