-- The terminal: its size, its colours, and text fitted to it.
local core = require "facelab.core"
local util = require "facelab.util"

---How much room a value may take, and whether it may use colour.
---@class Screen
---@field width number
---@field rows number for a table
---@field colour boolean

local screen = {}
local CODES = { bold = "1", dim = "2", red = "31", green = "32", cyan = "36" }

---@param descriptor integer
---@return boolean
function screen.has_colour(descriptor)
  return core.terminal_size(descriptor) ~= nil
    and (os.getenv("NO_COLOR") or "") == ""
    and os.getenv("TERM") ~= "dumb"
end

---Standard output. In a file or a pipe, tables are not cut.
---@return Screen
function screen.current()
  local columns, rows = core.terminal_size(1)
  return {
    width = columns or math.huge,
    rows = rows and math.max(math.min(rows - 10, 30), 8) or math.huge,
    colour = screen.has_colour(1),
  }
end

---@param on {colour: boolean}
---@param style string
---@param text string
---@return string
function screen.paint(on, style, text)
  return on.colour and text ~= "" and ("\27[%sm%s\27[0m"):format(CODES[style], text) or text
end

---Text from a user's data, with nothing in it that would command the terminal.
---@param text string
---@return string
function screen.harmless(text)
  return (
    text
      :gsub("[\0-\31\127]", function(mark) return ("\\%d"):format(mark:byte()) end)
      :gsub("\194[\128-\159]", "?")
  )
end

---@param text string
---@param width number
---@return string
function screen.cut(text, width)
  if core.text_width(text) <= width then return text end
  local ends = utf8.len(text)
      and utf8.offset(text, math.floor(math.min(width, utf8.len(text) --[[@as integer]])))
    or width
  repeat
    text = text:sub(1, ends - 1)
    ends = utf8.len(text) and utf8.offset(text, -1) or #text
  until core.text_width(text) < width or text == ""
  return text .. "…"
end

---Breaks each paragraph into lines.
---@param text string
---@param width number
---@param indent? string
---@return string
function screen.wrap(text, width, indent)
  local lines = {}
  for paragraph in text:gmatch("[^\n]+") do
    lines[#lines + 1] = ""
    for word in paragraph:gmatch("%S+") do
      if
        lines[#lines] ~= "" and #(indent or "") + core.text_width(lines[#lines] .. word) >= width
      then
        lines[#lines + 1] = ""
      end
      lines[#lines] = lines[#lines] .. (lines[#lines] == "" and "" or " ") .. word
    end
  end
  return table.concat(util.map(lines, function(line) return (indent or "") .. line end), "\n")
end

---Prints text, through the user's pager if it is taller than the terminal.
---@param text string
function screen.page(text)
  local _, height = core.terminal_size(1)
  local pager = os.getenv("PAGER")
    or core.find_program("less") and "less -FRX"
    or core.find_program("more") and "more"
  if
    not height
    or not core.terminal_size(0)
    or select(2, text:gsub("\n", "")) < height - 1
    or not pager
    or pager == ""
  then
    io.stdout:write(text, "\n")
    return
  end
  local path = os.tmpname()
  local _ <close> = util.on_exit(function() os.remove(path) end)
  core.write_file(path, text .. "\n")
  io.stdout:flush()
  os.execute(("LESS=${LESS:-FRX} %s < %s"):format(pager, path))
end

return screen
