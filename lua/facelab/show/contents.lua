-- The manual's sections and wording, which help() and the reference share.
local manual = require "facelab.manual"
local options = require "facelab.options"
local step = require "facelab.fit.step"
local util = require "facelab.util"

local contents = {}

---Each section's title, and the patterns of its entries' names. The first that matches has the entry.
local SECTIONS = {
  { "Data", "^fl%.load", "^fl%.save", "^fl%.dataset", "^fl%.matrix", "^fl%.simulate" },
  { "Datasets", "^data:" },
  {
    "Images",
    "^fl%.detect",
    "^fl%.align",
    "^fl%.resize",
    "^fl%.mirror",
    "^fl%.warp",
    "^fl%.extract",
  },
  { "Preparing", "^fl%.scale", "^fl%.sqrt", "^fl%.impute", "^fl%.encode", "^fl%.graph" },
  { "Selectors", "^fl%.select" },
  { "Projections", "^fl%.project" },
  { "Learners", "^fl%.train" },
  { "Combining", "^fl%.concat", "^fl%.fuse", "^fl%.ensemble", "^fl%.define" },
  { "Models", "^step:", "^model:" },
  { "Evaluating", "^fl%.evaluate", "^fl%.vary", "^fl%.tune", "range$", "^fl%.halves", "^result:" },
  { "Plots", "^fl%.plot", "^fl%.panel", "^fl%.gnuplot" },
  { "Other", "" },
}

---@return {title: string, entries: Entry[]}[]
function contents.sections()
  local placed = {}
  return util.map(SECTIONS, function(section)
    local entries = {}
    for _, pattern in ipairs(util.slice(section, 2, #section)) do
      for _, entry in ipairs(manual.entries) do
        if not placed[entry] and entry.name:find(pattern) then
          entries[#entries + 1], placed[entry] = entry, true
        end
      end
    end
    return { title = section[1], entries = entries }
  end)
end

---@param entry Entry
---@return string
function contents.usage_of(entry)
  return entry.usage or entry.name .. (entry.options and "{options}" or "()")
end

---@param option Option
---@return string
function contents.setting(option)
  return option[1] .. (option.default ~= nil and " = " .. step.literal(option.default) or "")
end

---@param option Option
---@return string
function contents.meaning(option)
  return (option.doc or "")
    .. (
      option.choices
        and (" One of %s."):format(options.describe(option):gsub(" or ", ", "):gsub("\t", "\\t"))
      or ""
    )
end

return contents
