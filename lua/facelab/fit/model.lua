-- A fitted step: plain data, with methods. A pipeline's model is a list of its steps' models.
local apply = require "facelab.fit.apply"
local column = require "facelab.data.column"
local manual = require "facelab.manual"
local memo = require "facelab.fit.memo"
local progress = require "facelab.progress"
local step = require "facelab.fit.step"
local target = require "facelab.fit.target"
local types = require "facelab.types"
local util = require "facelab.util"

---@class Model
---@field name string its step's
---@field options table as resolved
---@field given? table the options as written
---@field state any what it learned
---@field key integer stands for the step, its options and what it learned from
---@field state_key integer the same for its state, which may serve several `dims`
---@field lineage Model[] what made its input
---@field input_names? string[]
---@field unnamed? boolean
---@field target? Target
---@field seen? {ids: Matrix, labelled: Matrix?, twins: Matrix, subjects: Column?} its training rows
---@field tuned? table<string, any>
---@field [any] any

local Model, metatable = types.define("model")
local model = {}

---What the declaration shows; in a chain, that of the last member that has it.
function metatable.field(self, key)
  if type(key) ~= "string" then return nil end
  for k = rawlen(self), 1, -1 do
    if self[k][key] ~= nil then return self[k][key] end
  end
  local declaration = step.declarations[rawget(self, "name")]
  local field = declaration and declaration.fields and declaration.fields[key]
  return field and field(self)
end

---@param fields table
---@return Model
function model.new(fields) return setmetatable(fields, metatable) end

---@param name string
---@param self Model
---@param data Dataset
---@return Prediction
local function run(name, self, data)
  if types.of(self) ~= "model" then util.fail("write model:%s(data), with a colon", name) end
  types.expect(data, "dataset", "model:" .. name)
  local _ <close> = memo.scope()
  local _ <close> = progress.stage(name)
  return apply.predict(self, data, { probabilities = name == "probabilities" })
end

---One entry a row: a number, or a table under the given keys; false for a row that could not be used.
---@param values Matrix
---@param keys? any[]
---@return any[]
local function per_row(values, keys)
  if values:width() == 1 and not keys then return values:list() end
  return util.map(values:rows(), function(row)
    local keyed = {}
    for j, value in ipairs(row) do
      keyed[keys and keys[j] or j] = value
    end
    return row[1] ~= false and keyed
  end)
end

---@param data Dataset
---@return any[]
function Model:predict(data)
  local predicted = run("predict", self, data).predicted
  return column.spell(self.target, predicted)
end

---@param data Dataset
---@return any[]
function Model:scores(data)
  local prediction, own = run("scores", self, data), self.target
  local scores = target.scores_for(own, prediction, own.positive)
    or prediction.scores
    or prediction.predicted
  return per_row(
    scores,
    #own.classes > 2 and scores:width() == #own.classes and column.spell(own, own.classes) or nil
  )
end

---@param data Dataset
---@return any[]
function Model:probabilities(data)
  local chances, own = run("probabilities", self, data).probabilities, self.target
  if not chances then
    return util.fail(
      "this %s has no probabilities; fl.train.svm gives them, unless probability = false",
      self.name
    )
  end
  if #own.classes == 2 then return chances:column(own.positive == own.classes[1] and 1 or 2) end
  return per_row(chances, column.spell(own, own.classes))
end

local PRELUDE =
  'train, test = fl.simulate.rings{classes = 2}:split()\nmodel = fl.train.svm{kernel = "rbf"}:fit(train)\n'

for _, entry in ipairs {
  {
    "predict",
    "One label a row, spelt as in the training data; false for a row that a step could not use.",
    "Steps that the data has not been through are replayed, so a model fitted on descriptors predicts on photographs. Features that were made another way are refused. Columns are matched by name.",
  },
  {
    "scores",
    "With two classes, each row's decision value for the positive class.",
    "With more, a table of each class's votes, or a list of OHRank's decision value at each threshold. A regression gives its prediction.",
  },
  {
    "probabilities",
    "With two classes, each row's probability of the positive class; with more, a table by class.",
  },
} do
  manual.add(Model[entry[1]], {
    name = "model:" .. entry[1],
    usage = ("model:%s(data)"):format(entry[1]),
    summary = entry[2],
    details = entry[3],
    example = PRELUDE .. ("print(model:%s(test)[1])"):format(entry[1]),
  })
end

return model
