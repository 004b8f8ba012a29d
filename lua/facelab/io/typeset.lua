-- Tables as Markdown and LaTeX, in which users' text stays text.
local report = require "facelab.show.report"
local util = require "facelab.util"

local typeset = {}

---@param text string
---@return string
local function markdown(text) return (text:gsub("%c", " "):gsub("[\\`*_|<>%[%]~&$#!]", "\\%0")) end

local LATEX = {
  ["\\"] = "\\textbackslash{}",
  ["~"] = "\\textasciitilde{}",
  ["^"] = "\\textasciicircum{}",
  ["<"] = "\\textless{}",
  [">"] = "\\textgreater{}",
  ["|"] = "\\textbar{}",
  ["["] = "{[}",
  ["*"] = "{*}",
  ["`"] = "\\textasciigrave{}",
}

---@param text string
---@return string
local function latex(text)
  return (
    text
      :gsub("%c", " ")
      :gsub("[\\~^<>|%[*`#$%%&_{}]", function(mark) return LATEX[mark] or ("\\" .. mark) end)
      :gsub("%-%-", "-{}-")
  )
end

---@param grid Report
---@param escape fun(text: string): string
---@param bold string a format for the marked row's cells
---@return string[][] lines the headings first
---@return boolean[] numeric
local function escaped_cells(grid, escape, bold)
  local lines, numeric = report.cells(grid)
  return util.map(lines, function(line, i)
    return util.map(
      line,
      function(cell)
        return (i - 1 == grid.marked and cell ~= "" and bold or "%s"):format(escape(cell))
      end
    )
  end),
    numeric
end

---@param grid Report
---@return string[]
local function notes_of(grid)
  return util.map(grid.notes, function(note) return (note:gsub("^%* The", "In bold, the")) end)
end

---@param grid Report
---@return string
function typeset.markdown(grid)
  local lines, numeric = escaped_cells(grid, markdown, "**%s**")
  table.insert(lines, 2, util.map(numeric, function(right) return right and "---:" or "---" end))
  local text = util.map(
    lines,
    function(line) return "| " .. table.concat(line, " | ") .. " |\n" end
  )
  local notes = util.map(notes_of(grid), function(note) return "\n" .. markdown(note) .. "\n" end)
  return table.concat(text) .. table.concat(notes)
end

---@param grid Report
---@return string
function typeset.latex(grid)
  local lines, numeric = escaped_cells(grid, latex, "\\textbf{%s}")
  local text = util.map(lines, function(line) return table.concat(line, " & ") .. " \\\\\n" end)
  table.insert(text, 2, "\\hline\n")
  local notes = util.map(notes_of(grid), function(note) return "% " .. latex(note) .. "\n" end)
  local alignments = util.map(numeric, function(right) return right and "r" or "l" end)
  return ("%s\\begin{tabular}{%s}\n\\hline\n%s\\hline\n\\end{tabular}\n"):format(
    table.concat(notes),
    table.concat(alignments),
    table.concat(text)
  )
end

return typeset
