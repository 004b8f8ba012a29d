-- Pictures of a result. Each kind takes the result and the plot's options, and gives a panel.
local analyse = require "facelab.evaluate.analyse"
local core = require "facelab.core"
local hints = require "facelab.hints"
local matrix = require "facelab.matrix"
local metrics = require "facelab.evaluate.metrics"
local points = require "facelab.plot.points"
local report = require "facelab.show.report"
local result = require "facelab.evaluate.result"
local step = require "facelab.fit.step"
local util = require "facelab.util"

local kinds = {}
local MOST_LINES, MOST_CELL_LABELS = 12, 16

---@param value any
---@return string
local function spelt(value) return type(value) == "string" and value or step.literal(value) end

---The standard error of a row's score, from its spread over the folds.
---@param self Result
---@param row table
---@param metric string
---@return number
local function standard_error(self, row, metric)
  return (row.sd[metric] or 0) / math.sqrt(self.held_out.fold:max())
end

---@param self Result
---@param metric string
---@return string
local function score_label(self, metric) return metrics.title(metric, self.target) end

---An option's values along an axis: by value if they are numbers, and by place if not.
---@param self Result
---@param name string
---@return Scale scale
---@return table<string, number> place by spelling
local function option_scale(self, name)
  local values = util.pluck(util.filter(self, function(row) return row[name] ~= nil end), name)
  local texts, place = util.unique(util.map(values, spelt)), {}
  local numbers =
    util.unique(util.filter(values, function(value) return type(value) == "number" end))
  for k, text in ipairs(texts) do
    place[text] = #numbers == #texts and numbers[k] or k
  end
  table.sort(numbers)
  local log = #numbers == #texts
    and #numbers > 2
    and numbers[1] > 0
    and numbers[#numbers] / numbers[1] >= 30
    and numbers[(#numbers + 1) // 2] < numbers[#numbers] / 4
  local ticks = (#numbers < #texts or #texts <= 8)
      and util.map(texts, function(text) return { text, place[text] } end)
    or nil
  return { label = name == "dims" and "dims (features kept)" or name, log = log, ticks = ticks },
    place
end

---@param self Result
---@param wanted any
---@param otherwise? string
---@return string
local function varied_option(self, wanted, otherwise)
  if wanted and not util.positions(self.varied)[wanted] then
    util.fail("'%s' was not varied%s", wanted, hints.suggest(wanted, self.varied))
  end
  return wanted
    or otherwise
    or util.fail(
      "this kind of plot needs more varied options than the result has (%d)",
      #self.varied
    )
end

---Place, score, and the score less and plus its error. A row without the option is drawn all along it.
---@param self Result
---@param rows table[]
---@param name string
---@param place table<string, number>
---@param metric string
---@return Matrix
local function curve_of(self, rows, name, place, metric)
  local corners = {}
  for _, row in ipairs(rows) do
    local score, margin = row[metric], standard_error(self, row, metric)
    for _, text in ipairs(row[name] ~= nil and { spelt(row[name]) } or util.keys(place)) do
      corners[#corners + 1] = score and { place[text], score, score - margin, score + margin }
        or nil
    end
  end
  table.sort(corners, function(a, b) return a[1] < b[1] end)
  return #corners > 0 and core.matrix(corners) or core.filled(0, 4, 0)
end

function kinds.curve(self, wanted)
  local metric = metrics.check(wanted.metric, self.target)
  local name =
    varied_option(self, wanted.x, util.positions(self.varied).dims and "dims" or self.varied[1])
  local x, place = option_scale(self, name)
  local labels, bands, lines =
    util.map(self, function(row) return analyse.label(self, row, name) end), {}, {}
  for k, label in ipairs(util.unique(labels)) do
    local rows = util.filter(self, function(_, i) return labels[i] == label end)
    local data = curve_of(self, rows, name, place, metric)
    bands[k] = { style = "band", data = data:columns { 1, 3, 4 }, colour = k }
    lines[k] = { style = "curve", data = data, label = label, colour = k }
  end
  return {
    x = x,
    y = { label = score_label(self, metric) },
    series = util.join(self.held_out.fold:max() > 1 and bands or {}, lines),
  }
end

function kinds.bars(self, wanted)
  local metric, ticks, texts, series, reach =
    metrics.check(wanted.metric, self.target), {}, {}, {}, 0
  local methods = util.positions(util.unique(util.pluck(self, "method")))
  for k, row in ipairs(self) do
    local score, margin = row[metric] or 0, standard_error(self, row, metric)
    series[#series + 1] = {
      style = "rows",
      data = core.matrix { { k, score } },
      colour = #self.varied > 0 and methods[row.method] or 1,
    }
    series[#series + 1] = margin > 0
        and { style = "errors", data = core.matrix { { k, score, margin } } }
      or nil
    ticks[k], texts[k] =
      { analyse.label(self, row), k },
      { " " .. report.cell(row[metric], true), math.max(score + margin, 0), k, left = true }
    reach = math.max(reach, score + margin)
  end
  local least = math.min(core.matrix(util.pluck(self, metric)):min() or 0, 0)
  return {
    x = {
      label = score_label(self, metric),
      range = { 1.1 * least, reach > 0 and 1.15 * reach or 1 },
    },
    y = { ticks = ticks, range = { #self + 0.6, 0.4 } },
    lines = 2 * #self + 8,
    series = series,
    texts = texts,
  }
end

---A grid of shaded cells, each with its value written in it if there are few enough.
---@param cells Matrix column, row and value
---@param across any[] the columns' labels
---@param down any[]
---@param fixed boolean
---@return table
local function grid(cells, across, down, fixed)
  local function scale(labels)
    local every = #labels // 14 + 1
    local ticks = util.map(labels, function(label, k) return { spelt(label), k } end)
    return {
      ticks = util.filter(ticks, function(_, k) return (k - 1) % every == 0 end),
      range = { 0.5, #labels + 0.5 },
    }
  end
  local values, labelled = cells:columns(3), math.max(#across, #down) <= MOST_CELL_LABELS
  local dark = 0.45 * (values:min() or 0) + 0.55 * (values:max() or 0)
  local texts = labelled
    and util.map(
      cells:rows(),
      function(cell)
        return { report.cell(cell[3], fixed), cell[1], cell[2], light = cell[3] and cell[3] > dark }
      end
    )
  return {
    x = scale(across),
    y = scale(down),
    palette = "heat",
    series = { { style = "cells", data = cells } },
    texts = texts,
    needs_pixels = not labelled,
  }
end

function kinds.heatmap(self, wanted)
  local metric, x =
    metrics.check(wanted.metric, self.target), varied_option(self, wanted.x, self.varied[1])
  local y =
    varied_option(self, wanted.y, util.find(self.varied, function(name) return name ~= x end))
  local rows = util.filter(self, function(row) return row[x] ~= nil and row[y] ~= nil end)
  local across, down =
    util.unique(util.map(util.pluck(rows, x), spelt)),
    util.unique(util.map(util.pluck(rows, y), spelt))
  local cells, slots, left, top = {}, {}, util.positions(across), util.positions(down)
  for _, row in ipairs(rows) do -- where other options vary too, a cell shows its best
    local cell = { left[spelt(row[x])], top[spelt(row[y])], row[metric] }
    local key = cell[1] .. " " .. cell[2]
    slots[key] = slots[key] or #cells + 1
    local rival = cells[slots[key]]
    if not rival or metrics.best(metric, { rival[3], cell[3] }) == 2 then
      cells[slots[key]] = cell
    end
  end
  local panel = grid(core.matrix(cells), across, down, true)
  panel.x.label, panel.y.label, panel.shade = x, y, { label = score_label(self, metric) }
  panel.title = #rows > #across * #down and "The best score in each cell" or nil
  return panel
end

function kinds.confusion(self, wanted)
  local row = analyse.find(self, wanted.row)
  local counts, labels = analyse.confusion(self, row)
  local places, size = matrix.range(1, #labels), #labels
  local function flat(values) return (values + counts * 0):reshape(size * size, 1) end
  local panel =
    grid(core.join { flat(places:transpose()), flat(places), flat(counts) }, labels, labels, false)
  panel.x.label, panel.y.label, panel.y.range =
    "predicted " .. self.target.name, "true " .. self.target.name, { size + 0.5, 0.5 }
  return util.copy(
    panel,
    { shade = { label = "rows" }, title = analyse.label(self, row), square = true }
  )
end

---The row asked for; or all, if they are few; or each method's best.
---@param self Result
---@param wanted table
---@return table[]
local function rows_to_draw(self, wanted)
  return wanted.row and { analyse.find(self, wanted.row) }
    or #self <= MOST_LINES and self
    or analyse.leaders(self, metrics.check(wanted.metric, self.target))
end

function kinds.roc(self, wanted)
  local series = util.map(
    rows_to_draw(self, wanted),
    function(row, k)
      return {
        style = "line",
        data = self:roc(row),
        colour = k,
        label = ("%s (AUC %s)"):format(analyse.label(self, row), report.cell(row.auc, true)),
      }
    end
  )
  return {
    x = { label = "false positive rate", range = { 0, 1 } },
    y = { label = "true positive rate", range = { 0, 1 } },
    series = util.join({ { style = "guide", data = core.matrix { { 0, 0 }, { 1, 1 } } } }, series),
    square = true,
  }
end

---@param self Result
---@param wanted table
function kinds.cumulative(self, wanted)
  local rows, reach = rows_to_draw(self, wanted), 0
  local label =
    metrics.title(metrics.check("mae", self.target), self.target):gsub("^MAE", "error allowed")
  for _, row in ipairs(rows) do
    reach = math.max(reach, 3 * row.mae)
  end
  local whole = self.target.classes:eq(self.target.classes:round()):min() == 1
  local levels = whole and reach <= 60 and matrix.range(0, math.max(math.ceil(reach), 3))
    or matrix.range(0, 20) * reach / 20
  return {
    x = { label = label },
    y = { label = "cumulative score (share of rows)", range = { 0, 1 } },
    series = util.map(rows, function(row, k)
      local shares = util.map(levels:list(), function(level) return self:cumulative(level, row) end)
      return {
        style = "curve",
        data = core.join { levels, core.matrix(shares) },
        colour = k,
        label = analyse.label(self, row),
      }
    end),
  }
end

function kinds.predicted(self, wanted)
  local row = analyse.find(self, wanted.row)
  local outcomes = result.outcomes(self, row.index)
  local both, truth = core.join { outcomes.truth, outcomes.predicted }, outcomes.truth
  local whole = both:eq(both:round()):min():transpose():min() == 1
  core.seed(1) -- whole numbers would hide one another
  local spread = whole and (core.random(#both, 2) - 0.5) * 0.5 or 0
  local ticks = points.level_ticks(self.target)
  return {
    title = analyse.label(self, row) .. (whole and ", jittered" or ""),
    x = { label = "true " .. self.target.name, ticks = ticks },
    y = { label = "predicted " .. self.target.name, ticks = ticks },
    series = {
      { style = "guide", data = core.matrix { truth:min(), truth:max() } * { { 1, 1 } } },
      { style = "points", data = both + spread },
    },
    square = true,
  }
end

---@param self Result
---@return string
local function natural(self)
  local named = #self.varied == 1 and type(self[1][self.varied[1]]) == "string"
  return (#self.varied == 0 or named) and "bars"
    or #self.varied == 2 and #analyse.by_method(self) == 1 and "heatmap"
    or "curve"
end

return { kinds = kinds, natural = natural }
