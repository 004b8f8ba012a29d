-- What users ask of a result.
local column = require "facelab.data.column"
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local manual = require "facelab.manual"
local matrix = require "facelab.matrix"
local metrics = require "facelab.evaluate.metrics"
local options = require "facelab.options"
local report = require "facelab.show.report"
local result = require "facelab.evaluate.result"
local step = require "facelab.fit.step"
local types = require "facelab.types"
local util = require "facelab.util"

local analyse = {}
local MOST_GROUPS = 1000

---@param name string
---@param entry table
---@param body function
local function method(name, entry, body)
  result.methods[name] = function(self, ...)
    if types.of(self) ~= "result" then util.fail("write result:%s(...), with a colon", name) end
    return body(self, ...)
  end
  entry.name = "result:" .. name
  entry.example = "result = fl.evaluate({ridge = fl.train.ridge(), OHRank = fl.train.ohrank()}, fl.simulate.ordinal())\n"
    .. entry.example
  manual.add(result.methods[name], entry)
end

---@param rows table[]
---@param metric string
---@return table
local function best_of(rows, metric)
  return rows[metrics.best(metric, util.pluck(rows, metric)) or 1]
end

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
  return util.map(analyse.by_method(self), function(rows) return best_of(rows, metric) end)
end

---A row by its number, by its method's name (the best of those), or itself; by default the best.
---@param self Result
---@param which any
---@return table
function analyse.find(self, which)
  local metric = metrics.check(nil, self.target)
  if which == nil then return best_of(self, metric) end
  if type(which) == "string" then
    local rows = util.filter(self, function(row) return row.method == which end)
    if #rows == 0 then
      util.fail(
        "the result has no method '%s'%s",
        which,
        util.suggest(which, util.unique(util.pluck(self, "method")))
      )
    end
    return best_of(rows, metric)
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

---"C = 1 (3), 3 (2)": each choice, with how many folds made it.
---@param tuned table<string, any[]>
---@return string
local function tuned_text(tuned)
  return table.concat(
    util.map(util.keys(tuned), function(name)
      local chosen = util.map(tuned[name], function(value) return step.literal(value) end)
      local distinct = util.unique(chosen)
      return name
        .. " = "
        .. table.concat(
          util.map(distinct, function(text)
            return #distinct == 1 and text
              or ("%s (%d)"):format(
                text,
                #util.filter(chosen, function(other) return other == text end)
              )
          end),
          ", "
        )
    end),
    "; "
  )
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
  local metric, best = names[1], best_of(self, names[1])
  local lines = util.map(
    rows,
    function(row)
      return util.copy(row, { sd = row.sd[metric], tuned = row.tuned and tuned_text(row.tuned) })
    end
  )
  local function if_any(field)
    return util.filter(lines, function(line) return line[field] and line[field] ~= 0 end)[1]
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

method(
  "table",
  {
    summary = "Every row with every metric, as a table to print or save.",
    example = "print(result:table())",
  },
  function(self)
    return analyse.table(
      self,
      self,
      util.unique(util.join(analyse.shown(self), metrics.suited_to(self.target)))
    )
  end
)

method(
  "summary",
  {
    usage = "result:summary([metric])",
    summary = "Each method's best row, as a table.",
    example = "print(result:summary())",
  },
  function(self, metric)
    return analyse.table(
      self,
      analyse.leaders(self, metrics.check(metric, self.target)),
      analyse.shown(self, metric)
    )
  end
)

method(
  "best",
  {
    usage = "result:best([metric])",
    summary = "The best row. It is marked chosen_on_test, since picking it flatters its score; fl.tune does not.",
    example = "print(result:best().method)",
  },
  function(self, metric)
    return result.row(
      util.copy(best_of(self, metrics.check(metric, self.target)), { chosen_on_test = #self > 1 })
    )
  end
)

---A column of the test data, for each held-out prediction.
---@param self Result
---@param name any
---@return Column
local function held_out_column(self, name)
  local found = dataset.find_column(self.held_out, type(name) == "string" and name or nil)
    or util.fail(
      "the result has no annotation '%s'%s",
      tostring(name),
      util.suggest(name, util.pluck(self.held_out.columns, "name"))
    )
  return column.take(found, self.held_out.rows)
end

---@param values Matrix
---@param edges number[]
---@return Column
local function in_ranges(values, edges)
  local levels = util.map(
    util.join({ false }, edges),
    function(low, k)
      return not low and "< " .. edges[1]
        or edges[k] and ("%s to < %s"):format(low, edges[k])
        or low .. "+"
    end
  )
  return { name = "", values = core.locate(values, edges) + 1, levels = levels }
end

method("by", {
  usage = "result:by(column, [edges])",
  summary = "Every metric for each value of an annotation, or for each range between edges. By the target, it gives the MAE by class.",
  example = 'print(result:by("gender"))\nprint(result:by("age", {20, 40}))',
}, function(self, name, edges)
  types.expect(name, "string", "result:by")
  if edges ~= nil then column.check_edges(edges, "result:by") end
  local found, lines = held_out_column(self, name), {}
  local groups = edges and in_ranges(found.values, edges) or found
  local values, labels = column.distinct(groups)
  if #values > MOST_GROUPS then
    util.fail("result:by: '%s' has %d values; give edges to group them", found.name, #values)
  end
  for i, row in ipairs(self) do
    for k, value in ipairs(values:list()) do
      local line = result.scores(self.target, result.outcomes(self, i, groups.values:eq(value)))
      for _, field in ipairs(util.join({ "method" }, self.varied)) do
        line[field] = row[field]
      end
      lines[#lines + 1] = util.copy(line, { [found.name] = labels[k] })
    end
  end
  return report.new(
    util.join(
      #self > 1 and { "method" } or {},
      self.varied,
      { found.name, "n" },
      analyse.shown(self)
    ),
    lines
  )
end)

local COMPARE = {
  { "metric", type = "string", doc = "By default the target's usual one." },
  { "level", default = 0.95, above = 0, below = 1, doc = "The interval's coverage." },
  { "draws", default = 2000, min = 10, max = 1000000, doc = "How many resamples." },
  options.SEED,
}

method("compare", {
  usage = "result:compare(a, b, {options})",
  summary = "The difference a - b between two rows, with a paired bootstrap interval over subjects.",
  details = "a and b are rows, their numbers, or methods' names, which stand for their best rows. It gives difference, low and high. Without subjects, rows are resampled.",
  options = COMPARE,
  example = 'print(result:compare("OHRank", "ridge"))',
}, function(self, a, b, given)
  if a == nil or b == nil then
    util.fail(
      'result:compare needs two rows, as in result:compare("PLO", "LAR") or result:compare(1, 2)'
    )
  end
  local wanted = options.check("result:compare", COMPARE, given)
  local metric, rows =
    metrics.check(wanted.metric, self.target), { analyse.find(self, a), analyse.find(self, b) }
  local both = self.held_out.answers[rows[1].index]:columns(1):present()
    * self.held_out.answers[rows[2].index]:columns(1):present()
  local name, first = metrics.request(metric, result.outcomes(self, rows[1].index, both))
  local _, second = metrics.request(metric, result.outcomes(self, rows[2].index, both))
  core.seed(wanted.seed)
  local draws = core.bootstrap(
    name,
    first,
    second,
    self.held_out.groups:take(self.held_out.rows):take(first.rows),
    wanted.draws
  )
  local line = {
    a = analyse.label(self, rows[1]),
    b = analyse.label(self, rows[2]),
    metric = metric,
    difference = core.metric(name, first) - core.metric(name, second),
    low = draws:quantile((1 - wanted.level) / 2),
    high = draws:quantile((1 + wanted.level) / 2),
  }
  return report.new({ "a", "b", "metric", "difference", "low", "high" }, { line }, {
    ("A %g%% interval for a - b, from %s."):format(
      100 * wanted.level,
      util.count(wanted.draws, "paired resample")
    ),
    self.varied[1]
        and (type(a) == "string" or type(b) == "string")
        and "Each method's best row was chosen on the test rows, which the interval does not allow for."
      or nil,
  })
end)

---The counts of each true label (down) and predicted label (across), and those labels.
---@param self Result
---@param row table
---@return Matrix, any[]
function analyse.confusion(self, row)
  local outcomes = metrics.as_labels(result.outcomes(self, row.index))
  local labels = core.join({ outcomes.truth, outcomes.predicted }, true):distinct()
  if #labels > MOST_GROUPS then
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

method("confusion", {
  usage = "result:confusion([row])",
  summary = "The confusion matrix of a row, by default the best: table[i][j] counts the i-th true label predicted as the j-th, and .labels names them.",
  example = "print(result:confusion()[1][1])",
}, function(self, which)
  local counts, labels = analyse.confusion(self, analyse.find(self, which))
  local lines = util.map(
    counts:rows(),
    function(line, i) return util.copy(line, { truth = labels[i] }) end
  )
  local made = report.new(
    util.join({ "truth" }, matrix.range(1, #labels):list()),
    lines,
    { "Rows are true labels; columns are predictions." }
  )
  made.labels, made.headings = labels, util.copy(labels)
  return made
end)

method("cumulative", {
  usage = "result:cumulative(error, [row])",
  summary = "The cumulative score: the share of predictions that are off by at most so much.",
  example = "print(result:cumulative(10))",
}, function(self, tolerance, which)
  types.expect(tolerance, "number", "result:cumulative")
  metrics.check("mae", self.target)
  return core.metric(
    "within",
    util.copy(result.outcomes(self, analyse.find(self, which).index), { tolerance = tolerance })
  )
end)

method("roc", {
  usage = "result:roc([row])",
  summary = "With two classes, the ROC curve of the pooled held-out scores: a matrix of false and true positive rates.",
  example = "print(fl.evaluate(fl.train.svm(), fl.simulate.moons()):roc())",
}, function(self, which)
  metrics.check("auc", self.target)
  return core.roc(result.outcomes(self, analyse.find(self, which).index))
end)

method("predictions", {
  usage = "result:predictions([row])",
  summary = "A row's held-out predictions, as a table of row, fold, the annotations, truth, predicted and, with two classes, score.",
  example = 'print(result:predictions("ridge"))',
}, function(self, which)
  local held_out, answers = self.held_out, self.held_out.answers[analyse.find(self, which).index]
  local lists = {
    row = held_out.rows:list(),
    fold = held_out.fold:list(),
    truth = column.spell(self.target, held_out.truth),
  }
  lists.predicted, lists.score =
    column.spell(self.target, answers:columns(1)), self.target.positive and answers:column(2)
  local fields = { "row", "fold" }
  for _, each in ipairs(held_out.columns) do
    if not lists[each.name] and each.name ~= self.target.name then
      fields[#fields + 1], lists[each.name] =
        each.name, column.spell(each, each.values:take(held_out.rows))
    end
  end
  return report.new(
    util.join(fields, { "truth", "predicted", lists.score and "score" }),
    util.map(held_out.rows:order():list(), function(k)
      local line = {}
      for field, list in pairs(lists) do
        line[field] = list[k]
      end
      return line
    end)
  )
end)

return analyse
