-- Text labels as people write them: one class spelt in several ways, and ranges that have an order.
local column = require "facelab.data.column"
local matrix = require "facelab.matrix"
local util = require "facelab.util"

local labels = {}

local GENDERS = { f = "F", female = "F", w = "F", woman = "F", m = "M", male = "M", man = "M" }

---@param text string
---@return string? # "F" or "M"
function labels.gender(text) return GENDERS[text:lower():match("^%s*(.-)%s*$")] end

---What spellings of one label have in common. Single letters keep their case, as "a" and "A" may be two classes.
---@param level string
---@param is_gender boolean
---@return string
local function essence(level, is_gender)
  local trimmed = level:match("^%s*(.-)%s*$")
  return is_gender and labels.gender(trimmed) or #trimmed > 1 and trimmed:lower() or trimmed
end

---Each level's spelling: the commonest of its variants, or "F" and "M" for genders spelt in several ways.
---@param self Column
---@return table<string, string>
local function spellings(self)
  local name = self.name:lower()
  local is_gender = name == "gender"
    or name == "sex"
    or #util.filter(self.levels, labels.gender) == #self.levels
  local counts = column.tally(self.values, matrix.range(1, #self.levels)):list()
  local commonest, mixed, rename = {}, false, {}
  for code, level in ipairs(self.levels) do
    local rival = commonest[essence(level, is_gender)]
    mixed = mixed or rival ~= nil
    if not rival or counts[code] > counts[rival] then
      commonest[essence(level, is_gender)] = code
    end
  end
  for _, level in ipairs(self.levels) do
    rename[level] = mixed and is_gender and labels.gender(level)
      or self.levels[commonest[essence(level, is_gender)]]
  end
  return rename
end

---Where a label such as "3-7", "(25, 32)", "<18", "under 5" or "66+" begins.
---@param level string
---@return number?
local function lower_bound(level)
  local lead, number = level:lower():match("^(%D-)(%-?%d+%.?%d*)")
  lead = lead and lead:gsub("[%s(%[=]", "")
  local nudge = ({
    [""] = 0,
    ["<"] = -1,
    ["≤"] = -1,
    under = -1,
    upto = -1,
    [">"] = 1,
    ["≥"] = 0,
    over = 1,
  })[lead or false]
  return nudge and tonumber(number) + nudge * 1e-9
end

---Sorts the levels, by their numbers if each begins at one of its own. Returns whether they did.
---@param levels string[]
---@return boolean
local function sort_levels(levels)
  local bounds, seen = {}, {}
  for _, level in ipairs(levels) do
    local bound = lower_bound(level)
    if not bound or seen[bound] then
      table.sort(levels)
      return false
    end
    bounds[level], seen[bound] = bound, true
  end
  table.sort(levels, function(a, b) return bounds[a] < bounds[b] end)
  return true
end

---Merges the spellings of each label and sorts them, unless their order is already given.
---@param self Column
---@return Column
function labels.tidy(self)
  if not self.levels or self.ordered ~= nil or self.declared then return self end
  local rename = spellings(self)
  local levels = util.unique(util.map(self.levels, function(level) return rename[level] end))
  local ordered = sort_levels(levels)
  return util.copy(column.relevel(self, levels, rename), { ordered = ordered })
end

---Spells the labels as `known` does, where it has them in another case or form.
---@param self Column
---@param known? string[]
---@return Column
function labels.respell(self, known)
  if not self.levels or not known then return self end
  local exact, rename = util.positions(known), {}
  local alike = util.positions(util.map(known, function(level) return essence(level, true) end))
  for _, level in ipairs(self.levels) do
    rename[level] = known[exact[level] or alike[essence(level, true)]] or level
  end
  return column.relevel(
    self,
    util.unique(util.map(self.levels, function(level) return rename[level] end)),
    rename
  )
end

---@param self Column
---@param order any[]
---@return Column
function labels.put_in_order(self, order)
  local levels = util.unique(util.map(order, tostring))
  local listed = util.positions(levels)
  self = labels.respell(column.as_text(self), levels)
  for _, level in ipairs(select(2, column.distinct(self))) do
    if not listed[level] then
      util.fail("order leaves out '%s', which the column '%s' has", level, self.name)
    end
  end
  return util.copy(column.relevel(self, levels), { ordered = true })
end

return labels
