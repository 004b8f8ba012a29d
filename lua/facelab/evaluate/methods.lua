-- What users ask of a result.
local analyse = require "facelab.evaluate.analyse"
local column = require "facelab.data.column"
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local hints = require "facelab.hints"
local metrics = require "facelab.evaluate.metrics"
local options = require "facelab.options"
local report = require "facelab.show.report"
local result = require "facelab.evaluate.result"
local types = require "facelab.types"
local util = require "facelab.util"

local method = types.documented(
  "result",
  "result",
  "result = fl.evaluate({ridge = fl.train.ridge(), OHRank = fl.train.ohrank()}, fl.simulate.ordinal())"
)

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
      util.copy(
        analyse.best(self, metrics.check(metric, self.target)),
        { chosen_on_test = #self > 1 }
      )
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
      hints.suggest(name, util.pluck(self.held_out.columns, "name"))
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
  summary = "The scores for each value of an annotation, or for each range between edges. By the target, it gives the MAE by class.",
  details = "The table shows the usual metrics; its rows hold them all.",
  example = 'print(result:by("gender"))\nprint(result:by("age", {20, 40}))',
}, function(self, name, edges)
  types.expect(name, "string", "result:by")
  if edges ~= nil then column.check_edges(edges, "result:by") end
  local found, lines = held_out_column(self, name), {}
  local groups = edges and in_ranges(found.values, edges) or found
  local values, labels = column.distinct(groups)
  if #values > analyse.MOST_GROUPS then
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
  local made = report.new(
    util.join(
      #self > 1 and { "method" } or {},
      self.varied,
      { found.name, "n" },
      analyse.shown(self)
    ),
    lines
  )
  made.exact = util.positions(util.join(self.varied, { found.name }))
  return made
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
    util.join({ "truth" }, util.upto(#labels)),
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
