-- Turns a figure into a gnuplot script. Users' text enters it only through `quote`.
local core = require "facelab.core"
local screen = require "facelab.show.screen"
local util = require "facelab.util"

---@class Scale
---@field label? string
---@field log? boolean
---@field range? number[]
---@field ticks? {[1]: string, [2]: number}[]
---@field hidden? boolean

---@class Series
---@field style string one of STYLES
---@field data Matrix
---@field label? string
---@field colour? integer its place in the palette

---@class Medium
---@field as_text? boolean
---@field columns? integer of that text
---@field pixels? integer its width, if it is made of pixels

---@class Panel
---@field title? string
---@field x Scale
---@field y Scale
---@field z? Scale makes it three-dimensional
---@field shade? Scale the colour bar
---@field palette? string
---@field series Series[]
---@field texts? {[1]: string, [2]: number, [3]: number, light: boolean?, left: boolean?, size: integer?}[]
---@field square? boolean whether a unit is as long on both axes
---@field needs_pixels? boolean whether it means nothing as text
---@field lines? integer the most that it needs as text

local script = {}

---Okabe and Ito's colours, which stay apart under colour blindness; each has its own marker.
local COLOURS = {
  "#0072B2",
  "#D55E00",
  "#009E73",
  "#CC79A7",
  "#E69F00",
  "#56B4E9",
  "#555555",
  "#882255",
  "#999933",
}
local MARKERS, LETTERS = { 7, 5, 9, 13, 11, 6, 4, 8, 12, 10 }, "ox+#*@%=v^"
local PALETTES = {
  order = "defined (0 '#2c4fb5', 1 '#74add1', 2 '#f5d36b', 3 '#f46d43', 4 '#b2182b')",
  heat = "defined (0 '#f7fbff', 1 '#9ecae1', 2 '#3182bd', 3 '#08306b')",
  grey = "gray",
}

---Backquotes run commands and a newline ends a string, so everything but letters and digits goes in octal.
---@param text any
---@return string
function script.quote(text)
  return '"'
    .. tostring(text)
      :gsub("[\0-\9\11-\31\127]", " ")
      :gsub("[^A-Za-z0-9 ]", function(byte) return ("\\0%03o"):format(byte:byte()) end)
    .. '"'
end

---Each style's gnuplot clause as a picture and as text (false leaves it out). Words in capitals are
---filled in by `clause`.
local STYLES = {
  line = {
    "using 1:2 with lines lw W dt D lc rgb C",
    "using 1:2 with points pt P lc rgb C",
  },
  curve = {
    "using 1:2 with linespoints lw 2 pt P ps 0.8 lc rgb C",
    "using 1:2 with lines lt 0 lc rgb C notitle, DATA using 1:2 with points pt P lc rgb C",
  },
  band = { "using 1:2:3 with filledcurves fs transparent solid 0.13 noborder lc rgb C", false },
  guide = { "using 1:2 with lines lw 1 dt 2 lc rgb '#888888'", "using 1:2 with lines lt 0" },
  points = { "using XY with points pt P ps S lc rgb C", "using XY with points pt P lc rgb C" },
  shaded = { "using XY:Z with points pt DOT ps S lc palette", false },
  sized = {
    "using 1:2:3 with points pt 6 lw 2 ps variable lc rgb '#D55E00'",
    "using 1:2 with points pt 'o' lc rgb C",
  },
  marks = { "using 1:2 with points pt 7 ps 0.25 lc rgb '#F0E442'", false },
  edges = {
    "using 1:2:($3-$1):($4-$2) with vectors nohead lw 0.7 lc rgb '#aaaaaa'",
    "using 1:2:($3-$1):($4-$2) with vectors nohead lt 0",
  },
  bars = {
    "using 1:2:3 with boxes fs solid 0.85 border lc rgb '#ffffff' lc rgb C",
    "using 1:2:3 with boxes lc rgb C",
  },
  rows = {
    "using ($2/2):1:($2/2):(0.35) with boxxyerror fs solid 0.85 noborder lc rgb C",
    "using (0):1:2:(0) with vectors nohead lc rgb C",
  },
  errors = { "using 2:1:3 with xerrorbars pt 0 lw 1.5 lc rgb '#222222'", false },
  cells = {
    "using 1:2:(0.5):(0.5):3 with boxxyerror fs solid noborder lc palette",
    "using 1:2 with points pt ' '",
  },
  image = { "matrix with image", false },
}

---@param series Series|table
---@param panel Panel
---@param as_text boolean
---@param points integer how many the panel has
---@param name string of its data block
---@return string|false
local function clause(series, panel, as_text, points, name)
  local k = (series.colour or 1) - 1
  local fills = {
    C = ("'%s'"):format(COLOURS[k % #COLOURS + 1]),
    P = as_text and ("'%s'"):format(LETTERS:sub(k % #LETTERS + 1, k % #LETTERS + 1))
      or points > 20000 and "0"
      or tostring(MARKERS[k % #MARKERS + 1]),
    S = points > 3000 and "0.3" or points > 300 and "0.6" or "0.9",
    DOT = points > 20000 and "0" or points > 3000 and "5" or "7", -- tiny squares pass for discs, and are quicker
    W = #series.data > 5000 and "1" or "2",
    DATA = "$" .. name,
    D = tostring(k // 3 % 5 + 1),
    XY = panel.z and "1:2:3" or "1:2",
    Z = panel.z and "4" or "3",
  }
  local style = STYLES[series.style][as_text and 2 or 1]
  return style and (style:gsub("%f[%w#]%u+%f[%W]", fills))
end

---@param name string "x", "y", "z" or "cb"
---@param scale Scale
---@param as_text boolean
---@return string[]
local function scale_commands(name, scale, as_text)
  local commands = {
    scale.hidden and ("unset %stics"):format(name)
      or ("set %stics nomirror %s"):format(name, as_text and "scale 0" or "out"),
  }
  local function add(format, ...) commands[#commands + 1] = format:format(...) end
  if scale.label and not (as_text and name == "y") then
    add(
      "set %slabel %s %s",
      name,
      script.quote(scale.label),
      name == "z" and "rotate parallel" or ""
    )
  end
  if scale.log then add("set logscale %s", name) end
  if scale.range then
    add("set %srange [%s:%s]", name, util.exact(scale.range[1]), util.exact(scale.range[2]))
  end
  if scale.ticks then
    add(
      "set %stics (%s)",
      name,
      table.concat(
        util.map(scale.ticks, function(tick)
          return script.quote(screen.cut(tostring(tick[1]), 40):gsub("%%", "%%%%"))
            .. " "
            .. util.exact(tick[2]) -- the label is a short format
        end),
        ", "
      )
    )
  end
  return commands
end

---Text has no room beside the plot, so the title also names the vertical axis and the cells' values.
---@param panel Panel
---@return string
local function text_title(panel)
  local parts = { panel.title }
  parts[#parts + 1] = panel.y.label and not panel.z and "Up: " .. panel.y.label or nil
  parts[#parts + 1] = panel.palette == "heat" and panel.shade and "Cells: " .. panel.shade.label
    or nil
  return table.concat(parts, ". ")
end

---@param panel Panel
---@param medium Medium
---@param several boolean
---@return string[]
local function settings(panel, medium, several)
  local as_text = medium.as_text or false -- where a title that is too long is left out
  local title = as_text and screen.wrap(text_title(panel), medium.columns - 16) or panel.title
  local commands = {
    "reset",
    panel.x.hidden and "unset border"
      or panel.z and "set xyplane 0.1; set view 72, 18"
      or "set border 3",
    (as_text or several)
        and "set key below horizontal Left reverse samplen 1 width 1 height " .. (as_text and 0 or 1)
      or "set key outside right top Left reverse samplen 2",
    "set title " .. script.quote(title or ""),
    "set palette " .. PALETTES[panel.palette or "order"],
    panel.shade and not panel.shade.hidden and not as_text and "set colorbox" or "unset colorbox",
    (as_text or panel.palette) and "" or "set grid back lc rgb '#e4e4e4' lt 1",
    panel.square and not as_text and (panel.z and "set view equal xy" or "set size ratio -1") or "",
    panel.z and ""
      or "set autoscale noextend; set offsets graph 0.02, graph 0.02, graph 0.03, graph 0.03",
  }
  for _, axis in ipairs {
    { "x", panel.x },
    { "y", panel.y },
    { "z", panel.z },
    { "cb", panel.shade },
  } do
    commands = util.join(commands, axis[2] and scale_commands(axis[1], axis[2], as_text) or {})
  end
  for _, text in ipairs(panel.texts or {}) do
    commands[#commands + 1] = ("set label %s at %s, %s %s front%s"):format(
      script.quote(text[1]),
      util.exact(text[2]),
      util.exact(text[3]),
      text.left and "left" or "center",
      as_text and ""
        or (" font ',%d' tc rgb '%s'"):format(
          text.size or 10,
          text.light and "#ffffff" or "#222222"
        )
    )
  end
  return commands
end

---Data blocks by name. Every line starts with a number, so none can end its block early.
---@param named table<string, any>
---@return string
function script.blocks(named)
  return table.concat(util.map(util.keys(named), function(name)
    if not name:find("^%a[%w_]*$") then
      util.fail("a data block's name is letters and digits, not '%s'", name)
    end
    return ("$%s << END\n%sEND\n"):format(name, core.format_matrix(named[name]))
  end))
end

---@param panel Panel
---@param blocks table<string, Matrix> gets its data
---@param number integer
---@param medium Medium
---@param several boolean
---@return string
local function draw(panel, blocks, number, medium, several)
  local as_text = medium.as_text or false
  local clauses, points = {}, 0
  for _, series in ipairs(panel.series) do
    points = points + ((series.style == "edges" or series.style == "image") and 0 or #series.data)
  end
  for k, series in ipairs(panel.series) do
    local name = ("data%d_%d"):format(number, k)
    local style = clause(series, panel, as_text, points, name)
    if style and #series.data > 0 then
      local crowded = series.style == "line"
        and not panel.x.log
        and #series.data > 4 * (medium.pixels or math.huge)
      blocks[name] = crowded and core.thin_line(series.data, medium.pixels) or series.data
      clauses[#clauses + 1] = ("$%s %s %s"):format(
        name,
        style,
        series.label and "title " .. script.quote(series.label) or "notitle"
      )
    end
  end
  if #clauses == 0 then util.fail("there is nothing to draw") end
  local commands = util.filter(
    settings(panel, medium, several),
    function(command) return command ~= "" end
  )
  return table.concat(commands, "\n")
    .. (panel.z and "\nsplot " or "\nplot ")
    .. table.concat(clauses, ", \\\n  ")
end

---Everything but the choice of terminal. Data comes first, since a multiplot cannot define it.
---@param panels Panel[]
---@param layout {rows: integer, columns: integer, title: string?}
---@param medium Medium
---@return string
function script.of(panels, layout, medium)
  local blocks, several = {}, #panels > 1
  local drawings = util.map(
    panels,
    function(panel, number) return draw(panel, blocks, number, medium, several) end
  )
  local opening = several
    and ("set multiplot layout %d, %d%s"):format(
      layout.rows,
      layout.columns,
      layout.title and " title " .. script.quote(layout.title) or ""
    )
  return script.blocks(blocks)
    .. table.concat(
      util.join({ opening or nil }, drawings, { several and "unset multiplot" or nil }),
      "\n"
    )
    .. "\n"
end

return script
