-- The text of docs/reference.md.
local contents = require "facelab.show.contents"
local util = require "facelab.util"

---@param text string
---@return string
local function markdown(text) return (text:gsub("[|*_<%[]", "\\%0"):gsub("\n", "\n\n")) end

---@param entry Entry
---@return string
local function markdown_page(entry)
  local parts = {
    "### " .. markdown(entry.name),
    ("`%s`"):format(contents.usage_of(entry)),
    markdown(entry.summary .. (entry.details and "\n" .. entry.details or "")),
  }
  parts[#parts + 1] = entry.equation and "    " .. entry.equation
  local own = util.filter(
    entry.options or {},
    function(option) return option[1] ~= "unlabelled" end
  )
  parts[#parts + 1] = own[1]
    and "| Option | Meaning |\n|---|---|\n"
      .. table.concat(
        util.map(
          own,
          function(option)
            return ("| `%s` | %s |"):format(
              contents.setting(option),
              markdown(contents.meaning(option))
            )
          end
        ),
        "\n"
      )
  parts[#parts + 1] = entry.example and "```lua\n" .. entry.example .. "\n```"
  return table.concat(parts, "\n\n")
end

---@return string
return function()
  local parts = {
    "# Reference",
    "`scripts/docs` makes this page from the declarations that `help()` shows. Every step also takes\n`unlabelled = false`, to ignore rows that have no label.",
  }
  for _, section in ipairs(contents.sections()) do
    parts = util.join(parts, { "## " .. section.title }, util.map(section.entries, markdown_page))
  end
  return table.concat(parts, "\n\n") .. "\n"
end
