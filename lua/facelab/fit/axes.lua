-- fl.vary and fl.tune: lists of values that stand in for an option.
local manual = require "facelab.manual"
local options = require "facelab.options"
local step = require "facelab.fit.step"
local types = require "facelab.types"
local util = require "facelab.util"

---@class Axis
---@field kind "vary"|"tune"
---@field values any[]

---Where an axis was first met.
---@class Site
---@field axis Axis
---@field option string
---@field owner string
---@field name string

local axes = {}
local _, metatable = types.define("axis")
local MOST_VALUES = 1000000

---@param kind string
---@return fun(values: any): Axis
local function constructor(kind)
  return function(values)
    if types.of(values) == "matrix" then values = values:list() end
    if types.of(values) ~= "table" or #values == 0 then
      util.fail("fl.%s needs a list of values, as in fl.%s{1, 2, 3}", kind, kind)
    end
    local whole = util.map(
      values,
      function(value) return type(value) == "number" and math.tointeger(value) or value end
    )
    return setmetatable({ kind = kind, values = whole }, metatable)
  end
end
axes.vary, axes.tune = constructor("vary"), constructor("tune")

manual.add(axes.vary, {
  name = "fl.vary",
  usage = "fl.vary{values}",
  summary = "Stands in for an option, so that fl.evaluate gives one row for each value.",
  details = 'One vary used twice is one axis; different ones cross. Where two have the same name, rows qualify it: row["plo.dims"].',
  example = "print(fl.evaluate(fl.select.fisher{dims = fl.vary{2, 4, 8}} | fl.train.ridge(), fl.simulate.ordinal()))",
})

manual.add(axes.tune, {
  name = "fl.tune",
  usage = "fl.tune{values}",
  summary = "Stands in for an option that is chosen by cross-validation inside the training rows.",
  details = "The inner folds keep subjects together. Several tunes are searched as a grid, and the earlier candidate wins a tie. Steps before a tuned one are fitted once for each inner fold. model.tuned and a result's rows say what was chosen.",
  example = "model = fl.train.ridge{ridge = fl.tune{0.1, 10, 1000}}:fit(fl.simulate.ordinal())\nprint(model.tuned.ridge)",
})

---@param caller string
---@param steps number
---@param value_at fun(k: integer): number
---@return number[]
local function sequence(caller, steps, value_at)
  if not (steps >= -1 and steps < MOST_VALUES) then
    util.fail(
      "%s: the step must lead from the start to the end, in under %s",
      caller,
      util.count(MOST_VALUES, "value")
    )
  end
  local values = {}
  for k = 0, math.floor(steps + 1e-9) do
    local value = value_at(k)
    values[k + 1] = math.tointeger(value) or tonumber(util.number(value, 13))
  end
  return values
end

---@param from number
---@param to number
---@param by? number
---@return number[]
function axes.range(from, to, by)
  for _, value in ipairs { from or false, to or false, by or 1 } do
    types.expect(value or nil, "number", "fl.range")
  end
  by = by or 1
  return sequence(
    "fl.range",
    (to - from) / by,
    function(k) return math.abs(from + k * by) < 1e-9 * math.abs(by) and 0 or from + k * by end
  )
end

---@param from number
---@param to number
---@param factor? number
---@return number[]
function axes.logrange(from, to, factor)
  factor = factor or 10
  for _, value in ipairs { from or false, to or false, factor } do
    options.check_one("fl.logrange", { "each argument", type = "number", above = 0 }, value)
  end
  return sequence(
    "fl.logrange",
    math.log(to / from, factor),
    function(k) return from * factor ^ k end
  )
end

manual.add(axes.range, {
  name = "fl.range",
  usage = "fl.range(from, to, by)",
  summary = "A list of evenly spaced numbers that includes its end if a step lands on it; by is 1 unless given.",
  example = "print(#fl.range(10, 150, 10))",
})

manual.add(axes.logrange, {
  name = "fl.logrange",
  usage = "fl.logrange(from, to, factor)",
  summary = "A list of numbers, each a factor times the last, that includes its end if a step lands on it; the factor is 10 unless given.",
  example = 'print(table.concat(fl.logrange(0.01, 100), " "))',
})

---@param value any
---@param kind string
---@param sites Site[]
---@param site {option: string, owner: string}
local function collect(value, kind, sites, site)
  local what = types.of(value)
  if what == "axis" then
    local known = util.positions(util.pluck(sites, "axis"))[value]
    if value.kind == kind and not known then
      sites[#sites + 1] = util.copy(site, { axis = value })
    end
    collect(value.values, kind, sites, site)
  elseif what == "step" then
    for _, option in ipairs(step.declaration(value.name).options) do
      collect(
        value.options[option[1]],
        kind,
        sites,
        { option = option[1], owner = value.name:match("[^.]*$") }
      )
    end
  elseif what == "table" or what == "pipeline" then
    for _, item in ipairs(value) do
      collect(item, kind, sites, site)
    end
    for _, key in ipairs(util.keys(value)) do
      collect(value[key], kind, sites, { option = key, owner = site.owner })
    end
  end
end

---The axes of one kind in `value`, in order, each with a name that no other has.
---@param value any
---@param kind string
---@return Site[]
function axes.find(value, kind)
  local sites, uses = {}, {}
  collect(value, kind, sites, { option = "", owner = "evaluate" })
  for _, site in ipairs(sites) do
    uses[site.option] = (uses[site.option] or 0) + 1
  end
  for _, site in ipairs(sites) do
    site.name = uses[site.option] > 1 and site.owner .. "." .. site.option or site.option
    if site.name ~= site.option then
      uses[site.name] = (uses[site.name] or 0) + 1
      site.name = site.name .. (uses[site.name] > 1 and uses[site.name] or "")
    end
  end
  return sites
end

---Every choice of one value from each axis, the last changing fastest.
---@param sites Site[]
---@return table<Axis, any>[]
function axes.grid(sites)
  local choices = { {} }
  for _, site in ipairs(sites) do
    if #choices * #site.axis.values > MOST_VALUES then
      util.fail("the options cross to over %s", util.count(MOST_VALUES, "combination"))
    end
    local longer = {}
    for _, choice in ipairs(choices) do
      for _, value in ipairs(site.axis.values) do
        longer[#longer + 1] = util.copy(choice, { [site.axis] = value })
      end
    end
    choices = longer
  end
  return choices
end

---A copy of `value` with the chosen values in place of their axes.
---@param value any
---@param choice table<Axis, any>
---@return any
function axes.resolve(value, choice)
  local what = types.of(value)
  if what == "axis" and choice[value] ~= nil then return axes.resolve(choice[value], choice) end
  if what ~= "step" and what ~= "pipeline" and what ~= "table" then return value end
  local copy = {}
  for key, item in pairs(value) do
    copy[key] = axes.resolve(item, choice)
  end
  local dims = what == "step" and value.options.dims ---@type any
  if types.of(dims) == "axis" and step.declaration(value.name).nested then
    copy.most = 0
    for _, candidate in ipairs(dims.values) do
      copy.most = math.max(copy.most, candidate)
    end
  end
  return setmetatable(copy, getmetatable(value))
end

---The chosen values by their axes' names.
---@param sites Site[]
---@param choice table<Axis, any>
---@return table<string, any>
function axes.named(sites, choice)
  local named = {}
  for _, site in ipairs(sites) do
    named[site.name] = choice[site.axis]
  end
  return named
end

return axes
