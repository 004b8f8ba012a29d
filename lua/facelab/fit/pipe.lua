-- The | operator.
local apply = require "facelab.fit.apply"
local manual = require "facelab.manual"
local memo = require "facelab.fit.memo"
local model = require "facelab.fit.model"
local progress = require "facelab.progress"
local step = require "facelab.fit.step"
local train = require "facelab.fit.train"
local types = require "facelab.types"
local util = require "facelab.util"

---@param what table
---@param instead string
local function refuse_learner(what, instead)
  if step.predicts(what) then
    util.fail("%s predicts and does not transform: %s", (what[#what] or what).name, instead)
  end
end

local JOIN = {
  ["step|step"] = function(left, right)
    refuse_learner(left, "it must come last in a pipeline")
    return step.pipeline(util.join(step.list(left), step.list(right)))
  end,
  ["model|model"] = function(left, right)
    refuse_learner(left, "it must come last in a chain")
    apply.remaining(step.list(right)[1].lineage, apply.sequence(left))
    return model.new(util.join(step.list(left), step.list(right)))
  end,
  ["dataset|step"] = function(data, what)
    refuse_learner(
      what,
      ("write model = (%s):fit(data), or use fl.evaluate"):format(step.code(what))
    )
    local _ <close> = progress.stage(#step.list(what) > 1 and "transform" or what.name)
    return (select(2, train.tuned(what, data, train.run { seed = 1 }, true)))
  end,
  ["dataset|model"] = function(data, fitted)
    refuse_learner(fitted, "write model:predict(data)")
    local _ <close> = memo.scope()
    local _ <close> = progress.stage("transform")
    return apply.transform(fitted, data)
  end,
  ["step|model"] = function(left, right)
    util.fail(
      "a step cannot be joined to a fitted model; :fit binds tighter than |, so write\n(%s | %s):fit(data)",
      step.code(left),
      step.code(step.behind(right))
    )
  end,
}

---@param value any
---@return string
local function side(value) return step.is(value) and "step" or types.of(value) end

---@param left any
---@param right any
---@return any
return function(left, right)
  local join = JOIN[side(left) .. "|" .. side(right)]
  if join then return join(left, right) end
  for _, value in pairs { left, right } do
    local name = type(value) == "function" and (manual.index[value] or { name = "f" }).name
    if name then
      util.fail(
        "%s is a function, and its brackets are missing: write %s",
        name,
        value == right and ("... | %s()"):format(name) or name .. "() | ..."
      )
    end
  end
  util.fail(
    "cannot join %s to %s with |; it takes data | step, data | model, step | step or model | model",
    types.describe(right),
    types.describe(left)
  )
end
