-- Finding, naming and tabulating a result's rows.
local column = require "facelab.data.column"
local core = require "facelab.core"
local hints = require "facelab.hints"
local metrics = require "facelab.evaluate.metrics"
local report = require "facelab.show.report"
local result = require "facelab.evaluate.result"
local step = require "facelab.fit.step"
local types = require "facelab.types"
local util = require "facelab.util"

local analyse = {}
analyse.MOST_GROUPS = 1000

---@param rows table[]
---@param metric string
---@return table
function analyse.best(rows, metric) return rows[metrics.best(metric, util.pluck(rows, metric)) or 1] end

---The rows of each method, in order.
---@param self Result
---@return table[][]
function analyse.by_method(self)
  return util.map(util.unique(util.pluck(self, "method")), function(name)
    return util.filter(self, function(row) return row.method == name end)
  end)
end

---Each method's best row.
---@param self Result
---@param metric string
---@return table[]
function analyse.leaders(self, metric)
  return util.map(analyse.by_method(self), function(rows) return analyse.best(rows, metric) end)
end

---A row by its number, by its method's name (the best of those), or itself; by default the best.
---@param self Result
---@param which any
---@return table
function analyse.find(self, which)
  local metric = metrics.check(nil, self.target)
  if which == nil then return analyse.best(self, metric) end
  if type(which) == "string" then
    local rows = util.filter(self, function(row) return row.method == which end)
    if #rows == 0 then
      util.fail(
        "the result has no method '%s'%s",
        which,
        hints.suggest(which, util.unique(util.pluck(self, "method")))
      )
    end
    return analyse.best(rows, metric)
  end
  return rawget(self, types.of(which) == "row" and which.index or math.tointeger(which) or 0)
    or util.fail("the result has rows 1 to %d; give one's number or its method's name", #self)
end

---"PLO, dims = 20"
---@param self Result
---@param row table
---@param without? string an option to leave out
---@return string
function analyse.label(self, row, without)
  local parts =
    { (#analyse.by_method(self) > 1 or #self.varied <= (without and 1 or 0)) and row.method or nil }
  for _, name in ipairs(self.varied) do
    if name ~= without and row[name] ~= nil then
      parts[#parts + 1] = name .. " = " .. step.literal(row[name])
    end
  end
  return table.concat(parts, ", ")
end

---"1 (3), 3 (2)": each choice, with how many folds made it.
---@param values any[]
---@return string
local function tally_text(values)
  local counts, texts = {}, util.map(values, function(value) return step.literal(value) end)
  for _, text in ipairs(texts) do
    counts[text] = (counts[text] or 0) + 1
  end
  if counts[texts[1]] == #texts then return texts[1] end
  return table.concat(
    util.map(util.unique(texts), function(text) return ("%s (%d)"):format(text, counts[text]) end),
    ", "
  )
end

---@param tuned table<string, any[]>
---@return string
local function tuned_text(tuned)
  local parts = util.map(
    util.keys(tuned),
    function(name) return name .. " = " .. tally_text(tuned[name]) end
  )
  return table.concat(parts, "; ")
end

---@param self Result
---@param metric string
---@return string[]
local function notes_on(self, metric)
  local own = self.target
  local notes = {
    ("%s%s; always guessing gives %s %s."):format(
      self.synthetic and "Synthetic data, " or "",
      self.protocol,
      metric,
      report.cell(self.baseline[metric], true)
    ),
  }
  notes[1] = notes[1]:gsub("^%l", string.upper)
  local function add(condition, format, ...)
    notes[#notes + 1] = condition and format:format(...) or nil
  end
  add(
    own.positive,
    "The positive class is %s.",
    own.positive and column.spell(own, core.matrix(own.positive))[1]
  )
  add(
    self.shared_subjects == 0 and self.protocol:find("test set"),
    "No test subject was in training."
  )
  add(
    (self.shared_subjects or 0) > 0,
    "Test subjects who were also in training: %s.",
    self.shared_subjects
  )
  add(self.training_rows, "These are training rows: the scores flatter the model.")
  add(
    self.shared_rows > 0 and not self.training_rows,
    "Test rows identical to a training row: %d.",
    self.shared_rows
  )
  add(
    self.unsupervised and self.unsupervised[1],
    "Fitted beforehand on the test rows too, without labels: %s.",
    table.concat(self.unsupervised or {}, ", ")
  )
  return notes
end

---@param self Result
---@param rows table[]
---@param names string[] the metrics to show; the first is marked at its best
---@return Report
function analyse.table(self, rows, names)
  local metric, best = names[1], analyse.best(self, names[1])
  local lines = util.map(
    rows,
    function(row)
      return util.copy(row, { sd = row.sd[metric], tuned = row.tuned and tuned_text(row.tuned) })
    end
  )
  local function if_any(field)
    return util.find(lines, function(line) return line[field] and line[field] ~= 0 end)
        and { field }
      or {}
  end
  local fields = util.join(
    { "method" },
    self.varied,
    { "n" },
    if_any("failed"),
    { metric },
    if_any("sd"),
    util.slice(names, 2, #names),
    if_any("tuned")
  )
  local made = report.new(fields, lines, notes_on(self, metric))
  made.marked, made.exact =
    #self > 1 and util.positions(rows)[best] or nil, util.positions(self.varied)
  if if_any("sd")[1] then
    table.insert(made.notes, 1, ("sd is that of %s over the folds."):format(metric))
  end
  if made.marked then
    table.insert(made.notes, 1, ("* The best %s, chosen on the test rows."):format(metric))
  end
  return made
end

---@param self Result
---@param metric? string
---@return string[]
function analyse.shown(self, metric)
  return util.unique(
    util.join({ metrics.check(metric, self.target) }, metrics.shown_for(self.target))
  )
end

---The counts of each true label (down) and predicted label (across), and those labels.
---@param self Result
---@param row table
---@return Matrix, any[]
function analyse.confusion(self, row)
  local outcomes = metrics.as_labels(result.outcomes(self, row.index))
  local labels = core.join({ outcomes.truth, outcomes.predicted }, true):distinct()
  if #labels > analyse.MOST_GROUPS then
    util.fail("a confusion matrix of %d labels is too large; group them with data:bin", #labels)
  end
  return core.tabulate {
    down = core.match(outcomes.truth, labels),
    across = core.match(outcomes.predicted, labels),
    rows = #labels,
    cols = #labels,
  },
    column.spell(self.target, labels)
end

return analyse
