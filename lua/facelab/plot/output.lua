-- Running gnuplot, and getting its picture to a file or onto the terminal.
local core = require "facelab.core"
local paths = require "facelab.io.paths"
local progress = require "facelab.progress"
local screen = require "facelab.show.screen"
local util = require "facelab.util"

---A script in its two forms, and the picture's size in pixels.
---@class Drawing
---@field script fun(medium: Medium): {source: string, lines: integer?}[] as text, one for each panel
---@field width integer
---@field height integer
---@field needs_pixels? boolean
---@field raw? boolean whether the commands are the user's

local output = {}

output.TERMINALS = { "text", "sixel", "kitty", "iterm", "window" }

---Closing the terminal and the output completes the picture.
local ORDER = [[
set output '/dev/stdout'
load '/dev/stdin'
set terminal unknown
unset output
reset session
printerr "\004"
]]

---Starting gnuplot takes longer than most plots, so one process draws all that leave nothing behind.
---@param source string
---@param own_flags? string[] ask for a process of its own
---@return string
local function gnuplot(source, own_flags)
  if not core.find_program("gnuplot") then
    util.fail("plots need gnuplot, which was not found; on Debian, install the package gnuplot-nox")
  end
  local succeeded, picture, errors = core.run(
    util.join({ "gnuplot", "-d" }, own_flags or {}, { own_flags and "/dev/stdin" or "/dev/fd/3" }),
    "set encoding utf8\n" .. source,
    not own_flags and ORDER or nil
  )
  local last = errors:match("([^\n]+)%s*$")
  if not succeeded then
    util.fail(
      "gnuplot: %s",
      last and last:gsub('^"/dev/stdin" line %d+: ', "") or "it stopped without a message"
    )
  end
  for line in errors:gmatch("[^\n\4]+") do
    if not line:find("empty %a+ range") then
      progress.say("gnuplot: %s", (line:gsub('^"/dev/stdin" line %d+: ', "")))
    end
  end
  return picture
end

---@param drawing Drawing
---@param terminal string with W and H for the size
---@param how? {scale: number?, pixels: integer?}
---@return string
local function picture_script(drawing, terminal, how)
  how = how or {}
  local size = {
    W = util.number(drawing.width * (how.scale or 1), 5),
    H = util.number(drawing.height * (how.scale or 1), 5),
  }
  return ("set terminal %s %s\n%s"):format(
    terminal:gsub("%f[%w][WH]%f[%W]", size),
    drawing.raw and "" or "noenhanced",
    drawing.script({ pixels = how.pixels })[1].source
  )
end

---@param drawing Drawing
---@param terminal string
---@param how? {scale: number?, pixels: integer?}
---@return string
local function picture_of(drawing, terminal, how)
  return gnuplot(picture_script(drawing, terminal, how), drawing.raw and {} or nil)
end

local PNG = "pngcairo size W, H font 'sans,11' background '#ffffff'"

local FILE_TYPES = {
  png = function(drawing) return picture_of(drawing, PNG, { pixels = drawing.width }) end,
  svg = function(drawing)
    return picture_of(drawing, "svg size W, H font 'sans,13' background '#ffffff'")
  end,
  pdf = function(drawing)
    return picture_of(drawing, "pdfcairo size W, H font 'sans,13'", { scale = 1 / 130 })
  end,
  gp = function(drawing)
    return "# gnuplot this.gp > picture.png\nset encoding utf8\n" .. picture_script(drawing, PNG)
  end,
}

---@param drawing Drawing
---@param path string
function output.to_file(drawing, path)
  local make = FILE_TYPES[paths.extension(path)]
    or util.fail("a plot's file must end in .png, .svg, .pdf or .gp, and %s does not", path)
  core.write_file(path, make(drawing))
end

---@type string?
local detected

---@return string
local function detect_terminal()
  local term, program = os.getenv("TERM") or "", os.getenv("TERM_PROGRAM") or ""
  if not core.terminal_size(1) or term == "dumb" then return "text" end
  local multiplexed = os.getenv("TMUX") or term:find("^screen")
  if
    not multiplexed and (term:find("kitty") or term:find("ghostty") or os.getenv("KITTY_WINDOW_ID"))
  then
    return "kitty"
  end
  if
    not multiplexed
    and (program == "iTerm.app" or program == "WezTerm" or os.getenv("LC_TERMINAL") == "iTerm2")
  then
    return "iterm"
  end
  io.stdout:flush()
  detected = detected
    or (term:find("sixel") or (core.terminal_attributes() or ""):find(";4[;c]")) and "sixel"
    or "text"
  return detected
end

---The drawing, made no larger than the window.
---@param drawing Drawing
---@return Drawing
local function fitted(drawing)
  local columns, rows, width, height = core.terminal_size(1)
  if not columns then return drawing end
  local scale = math.min(
    1.5,
    (width > 0 and width or 8 * columns) / drawing.width,
    0.85 * (height > 0 and height or 17 * rows) / drawing.height
  )
  return util.copy(
    drawing,
    { width = math.floor(drawing.width * scale), height = math.floor(drawing.height * scale) }
  )
end

local SHOW = {}

function SHOW.text(drawing)
  if drawing.needs_pixels then
    local name = os.tmpname()
    local _ <close> = util.on_exit(function() os.remove(name) end)
    local path = ("%s-facelab/plot.png"):format(name) -- in a folder that only the user can read
    core.make_folder(path:match("^(.*)/"))
    output.to_file(drawing, path)
    return ("This terminal shows no pictures, so it was written to %s\n"):format(path)
  end
  local columns, rows = core.terminal_size(1)
  columns, rows = math.min(columns or 80, 160) - 1, math.max(math.min((rows or 27) - 3, 40), 12)
  local colours = screen.has_colour(1) and "ansi256" or "mono"
  return table.concat(util.map(drawing.script { as_text = true, columns = columns }, function(part)
    local terminal = ("set terminal dumb size %d, %d nofeed noenhanced %s\n"):format(
      columns,
      math.min(rows, part.lines or rows),
      colours
    )
    local text = gnuplot(terminal .. part.source, drawing.raw and {} or nil)
    text = text:gsub("\f", ""):gsub(" +\n", "\n")
    return (text:gsub("^\n+", ""):gsub("%s*$", "\n", 1))
  end))
end

function SHOW.sixel(drawing)
  return picture_of(fitted(drawing), "sixelgd size W, H truecolor font 'sans,10'") .. "\n"
end

function SHOW.kitty(drawing)
  local encoded, parts = core.base64(FILE_TYPES.png(fitted(drawing))), {}
  for at = 1, #encoded, 4096 do
    parts[#parts + 1] = ("\27_G%sm=%d;%s\27\\"):format(
      at == 1 and "a=T,f=100,q=2," or "",
      at + 4096 <= #encoded and 1 or 0,
      encoded:sub(at, at + 4095)
    )
  end
  return table.concat(parts) .. "\n"
end

function SHOW.iterm(drawing)
  local png = FILE_TYPES.png(fitted(drawing))
  return ("\27]1337;File=inline=1;size=%d:%s\a\n"):format(#png, core.base64(png))
end

function SHOW.window(drawing)
  local known = " " .. gnuplot("set print '-'; print GPVAL_TERMINALS", {}) .. " "
  local terminal = util.find(
    { "qt", "wxt", "x11" },
    function(name) return known:find("%s" .. name .. "%s") end
  )
  if not terminal then
    util.fail("this gnuplot has no window; on Debian, install the package gnuplot-qt")
  end
  if not (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")) then
    util.fail("there is no display to open a window on")
  end
  gnuplot(picture_script(drawing, terminal .. " size W, H"), { "--persist" })
  return ""
end

---@param drawing Drawing
---@param wanted {terminal: string?}
function output.to_terminal(drawing, wanted)
  local terminal = wanted.terminal or os.getenv("FACELAB_TERMINAL") or detect_terminal()
  if not SHOW[terminal] then
    util.fail("FACELAB_TERMINAL must be one of %s", table.concat(output.TERMINALS, ", "))
  end
  local text = SHOW[terminal](drawing)
  core.hide_progress()
  io.stdout:write(text)
  io.stdout:flush()
end

return output
