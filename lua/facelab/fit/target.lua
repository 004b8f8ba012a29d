-- What a model remembers of its target, and how predictions and other data's labels are put in its terms.
local column = require "facelab.data.column"
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local spelling = require "facelab.data.labels"
local util = require "facelab.util"

---@class Target
---@field name string
---@field kind string
---@field levels? string[]
---@field edges? number[]
---@field classes Matrix the values that occurred, ascending
---@field positive? number with two classes
---@field guess number the best constant prediction

local target = {}

---@param data Dataset
---@return Target
function target.of(data)
  local labels = dataset.target(data)
  local classes = labels.values:distinct()
  local positive = data.positive and column.value_of(labels, data.positive)
    or #classes == 2 and classes[2]
    or nil
  local guess = labels.values:median()
  if #classes > 0 then
    guess = data.kind == "class"
        and classes[core.winners(column.tally(labels.values, classes):transpose())[1]]
      or classes[core.locate(guess, classes)[1]]
  end
  return {
    name = labels.name,
    kind = data.kind,
    levels = labels.levels,
    edges = labels.edges,
    classes = classes,
    positive = positive,
    guess = guess,
  }
end

---@param classes Matrix ascending
---@param values Matrix
---@return Matrix nearest the class nearest to each value
---@return Matrix between the midpoints of the classes
function target.nearest(classes, values)
  local between = (classes:slice(1, #classes - 1) + classes:slice(2, #classes)) / 2
  return core.gather_rows(classes, core.locate(values, between) + 1), between
end

---A learner that gives a quantity answers with the nearest label, unless the target is a quantity.
---@param self Target
---@param prediction Prediction
---@return Prediction
function target.conform(self, prediction)
  if self.kind ~= "class" and not self.levels then return prediction end
  local nearest, between = target.nearest(self.classes, prediction.predicted)
  return util.copy(prediction, {
    predicted = nearest,
    scores = #between == 1 and not prediction.scores and prediction.predicted - between or nil,
  })
end

---With two classes, the scores of `positive`.
---@param self Target
---@param prediction Prediction
---@param positive? number
---@return Matrix?
function target.scores_for(self, prediction, positive)
  if #self.classes == 2 and prediction.scores then
    return positive == self.classes[1] and -prediction.scores or prediction.scores
  end
  return nil
end

---Another dataset's labels, in this target's numbering; and the levels with any new ones added.
---@param self Target
---@param data Dataset
---@return Matrix
---@return string[]?
function target.truth(self, data)
  local labels = dataset.find_column(data, self.name) or dataset.target(data)
  if table.concat(self.edges or {}, " ") ~= table.concat(labels.edges or {}, " ") then
    util.fail(
      "'%s' is grouped differently in the training and test rows; give both the same data:bin{%s}",
      labels.name,
      table.concat(self.edges or labels.edges or {}, ", ")
    )
  end
  local values, levels = column.in_terms_of(spelling.respell(labels, self.levels), self)
  local strange = levels and self.kind == "ordinal" and values:gt(#self.levels):which()[1]
    or values:eq(math.huge):which()[1]
  if strange then
    util.fail(
      "the test label '%s' has no place among the training labels of '%s'; load both with the same order",
      column.spell(labels, labels.values:take(strange))[1],
      self.name
    )
  end
  if
    self.kind == "class"
    and values:count() > 0
    and core.match(values, self.classes):count() == 0
  then
    util.fail(
      "no test label (%s) is among the training labels of '%s' (%s)",
      util.some(select(2, column.distinct(labels)), 3),
      self.name,
      util.some(column.spell(self, self.classes), 3)
    )
  end
  return values, levels
end

return target
