-- A report is a list of records with an order of fields. It prints as a table that fits the terminal.
local core = require "facelab.core"
local screen = require "facelab.show.screen"
local step = require "facelab.fit.step"
local types = require "facelab.types"
local util = require "facelab.util"

---@class Report
---@field fields any[]
---@field notes string[]
---@field headings? table<any, any> for fields that are not their own heading
---@field exact? table<any, any> fields whose numbers are not rounded
---@field marked? integer the best record
---@field count? integer how many records there are, if only the first and last are held
---@field width? integer the same for fields
---@field [any] any

local report = {}
local _, metatable = types.define("report")
local GAP, WIDEST_CELL = "  ", 36

---A report of one record has that record's fields.
function metatable.field(self, key)
  if rawlen(self) == 1 and type(key) == "string" then return self[1][key] end
  return nil
end

---@param fields any[]
---@param records table[]
---@param notes? string[]
---@return Report
function report.new(fields, records, notes)
  return setmetatable(
    util.copy(util.slice(records, 1, #records), { fields = fields, notes = notes or {} }),
    metatable
  )
end

---@param value any
---@param fixed? boolean whether to give three decimals, so that a column lines up
---@return string
function report.cell(value, fixed)
  if not value or value ~= value then return value == nil and "" or "-" end
  if type(value) ~= "number" then
    return type(value) == "string" and value or step.literal(value)
  end
  if fixed then return (("%.3f"):format(value):gsub(",", ".")) end
  return util.number(value, math.abs(value) < 1e6 and math.abs(value) >= 1e4 and 6 or 4)
end

---@param self Report
---@return string[]
function report.headings(self)
  return util.map(
    self.fields,
    function(field) return tostring(self.headings and self.headings[field] or field) end
  )
end

---Whether a field holds only numbers, and whether three decimals suit them.
---@param records table[]
---@param field any
---@return boolean, boolean
local function survey(records, field)
  local numeric, fractional, largest = true, false, 0
  for _, record in ipairs(records) do
    local value = record[field]
    numeric = numeric and (not value or type(value) == "number")
    if type(value) == "number" and math.abs(value) < math.huge then
      fractional, largest =
        fractional or math.type(value) == "float", math.max(largest, math.abs(value))
    end
  end
  return numeric, fractional and largest < 1e6 and (largest >= 0.002 or largest == 0)
end

---The text of every cell, the headings first; and which columns are numbers.
---@param self Report
---@param records? table[]
---@return string[][], boolean[]
function report.cells(self, records)
  records = records or self
  local lines, numeric =
    util.join({ report.headings(self) }, util.map(records, function() return {} end)), {}
  for j, field in ipairs(self.fields) do
    local fixed
    numeric[j], fixed = survey(records, field)
    for i, record in ipairs(records) do
      local value = record[field]
      lines[i + 1][j] = self.exact
          and self.exact[field]
          and value ~= nil
          and type(value) ~= "string"
          and step.literal(value)
        or report.cell(value, fixed)
    end
  end
  return lines, numeric
end

---The numbers of the first and last few of `count`, if there are more than `most`.
---@param count integer
---@param most number
---@return integer[]
function report.ends(count, most)
  local shown = {}
  for k = 1, math.min(count, most) do
    shown[k] = (count <= most or k <= (most + 1) // 2) and k or count - most + k
  end
  return shown
end

---The columns that fit, from the left, with room kept for the last.
---@param widths integer[]
---@param room number
---@return integer[]
local function fitting_columns(widths, room)
  local kept, used = {}, widths[#widths] + #GAP + 3
  for j, width in ipairs(widths) do
    used = used + (j < #widths and width + #GAP or 0)
    kept[#kept + 1] = (j == 1 or j == #widths or used <= room + (j == #widths - 1 and 3 or 0)) and j
      or nil
  end
  return kept
end

---@param cells string[]
---@param layout {kept: integer[], widths: integer[], numeric: boolean[], cut: boolean}
---@return string
local function join_cells(cells, layout)
  local padded = util.map(layout.kept, function(j)
    local space = (" "):rep(layout.widths[j] - core.text_width(cells[j]))
    return layout.numeric[j] and space .. cells[j] or cells[j] .. space
  end)
  if layout.cut then table.insert(padded, #padded, "…") end
  return (table.concat(padded, GAP):gsub(" +$", ""))
end

---@param lines string[][]
---@param on Screen
---@return integer[]
local function measure(lines, on)
  local widths = {}
  for _, line in ipairs(lines) do
    for j, cell in ipairs(line) do
      line[j] = screen.cut(
        screen.harmless(cell),
        on.width < math.huge and math.max(WIDEST_CELL, on.width // 3) or math.huge
      )
      widths[j] = math.max(widths[j] or 0, core.text_width(line[j]))
    end
  end
  return widths
end

---@param self Report
---@param on Screen
---@return string
function report.text(self, on)
  local shown, count, width =
    report.ends(#self, on.rows),
    rawget(self, "count") or #self,
    rawget(self, "width") or #self.fields
  local lines, numeric = report.cells(self, util.map(shown, function(i) return self[i] end))
  local layout = { widths = measure(lines, on), numeric = numeric }
  layout.kept = #self.fields > 0 and fitting_columns(layout.widths, on.width - 2) or {}
  layout.cut = #layout.kept < width
  local heading = join_cells(lines[1], layout)
  local out = {
    "  " .. screen.paint(on, "bold", heading),
    "  " .. screen.paint(on, "dim", ("─"):rep(core.text_width(heading))),
  }
  for k, i in ipairs(shown) do
    local line = join_cells(lines[k + 1], layout)
    out[#out + 1] = i == self.marked and screen.paint(on, "green", "* " .. line) or "  " .. line
    if k == (#shown + 1) // 2 and count > #shown then
      out[#out + 1] = screen.paint(on, "dim", "  ⋮")
    end
  end
  local hidden = util.join(
    count > #shown and { util.count(count - #shown, "row") } or {},
    layout.cut and { util.count(width - #layout.kept, "column") } or {}
  )
  for _, note in
    ipairs(
      util.join(
        #hidden > 0 and { table.concat(hidden, " and ") .. " not shown." } or {},
        self.notes
      )
    )
  do
    out[#out + 1] = screen.paint(on, "dim", screen.wrap(screen.harmless(note), on.width))
  end
  return table.concat(out, "\n")
end

return report
