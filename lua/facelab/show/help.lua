-- help(), from the manual's entries.
local contents = require "facelab.show.contents"
local hints = require "facelab.hints"
local manual = require "facelab.manual"
local screen = require "facelab.show.screen"
local step = require "facelab.fit.step"
local types = require "facelab.types"
local util = require "facelab.util"

---@param entry Entry
---@param on Screen
---@return string
local function page(entry, on)
  local width, parts =
    math.min(on.width, 100), { screen.paint(on, "bold", contents.usage_of(entry)) }
  local function add(title, text)
    parts[#parts + 1] = (title and screen.paint(on, "bold", title) .. "\n" or "") .. text
  end
  add(nil, screen.wrap(entry.summary .. "\n" .. (entry.details or ""), width, "  "))
  if entry.equation then
    add(nil, screen.paint(on, "cyan", screen.wrap(entry.equation, width, "    ")))
  end
  if entry.options then
    add(
      "Options",
      table.concat(
        util.map(entry.options, function(option)
          local text, label =
            screen.wrap(contents.meaning(option), width, (" "):rep(22)),
            "  " .. contents.setting(option)
          return screen.paint(on, "cyan", label)
            .. (#label < 21 and text:sub(#label + 1) or "\n" .. text)
        end),
        "\n"
      )
    )
  end
  if entry.example then add("Example", "  " .. entry.example:gsub("\n", "\n  ")) end
  return table.concat(parts, "\n\n")
end

---@param entries Entry[]
---@param on Screen
---@return string
local function listing(entries, on)
  return table.concat(
    util.map(
      entries,
      function(entry)
        return screen.paint(on, "cyan", ("  %-27s"):format(entry.name))
          .. screen.cut(entry.summary, on.width - 29)
      end
    ),
    "\n"
  )
end

---@param on Screen
---@return string
local function overview(on)
  local width = math.min(on.width, 100)
  local lines = util.map(contents.sections(), function(section)
    local family
    local names = util.map(section.entries, function(entry)
      local prefix, member = entry.name:match("^(.*[.:])(.*)$")
      local repeated = prefix == family and prefix ~= "fl."
      family = prefix
      return repeated and member or entry.name
    end)
    return screen.paint(on, "bold", ("%-13s"):format(section.title))
      .. screen.wrap(table.concat(names, ", "), width, (" "):rep(13)):sub(14)
  end)
  return 'Steps join with | into pipelines, which fl.evaluate scores.\nhelp(fl.load) or ?load explains one thing; help "word" searches.\n\n'
    .. table.concat(lines, "\n")
end

---@param pattern string
---@return Entry[]
local function named_like(pattern)
  return util.filter(manual.entries, function(entry) return entry.name:find(pattern) end)
end

---The entries that a word names, or else those that mention it.
---@param word string
---@return Entry[]
local function search(word)
  local plain = word:gsub("%p", "%%%0")
  local named = manual.index[word] and { manual.index[word] }
    or manual.index["fl." .. word] and { manual.index["fl." .. word] }
    or util.join(
      named_like("[.:]" .. plain:lower() .. "$"),
      named_like("^fl%." .. plain:gsub("^fl%%%.", "") .. "%.")
    )
  return #named > 0 and named
    or util.filter(manual.entries, function(entry)
      local text = entry.name .. page(entry, { width = 1e9, rows = 0, colour = false })
      return text:lower():gsub("%s+", " "):find(word:lower(), 1, true)
    end)
end

local OF_TYPE = {
  dataset = "^data:",
  result = "^result:",
  row = "^fl%.evaluate",
  report = "^result:table",
  matrix = "^fl%.matrix",
  graph = "^fl%.graph",
  halves = "^fl%.halves",
  panel = "^fl%.panel",
}

---@param subject any
---@return Entry[]
local function entries_for(subject)
  local kind = types.of(subject)
  if kind == "string" then return search(subject) end
  if kind == "axis" then return { manual.index["fl." .. subject.kind] } end
  if kind == "step" or kind == "pipeline" or kind == "model" then
    local own = util.map(
      step.list(subject),
      function(each) return manual.index["fl." .. each.name] end
    )
    return util.unique(util.join(own, kind == "model" and named_like("^model:") or {}))
  end
  if kind == "table" then
    return util.filter(
      manual.entries,
      function(entry) return manual.index[subject[entry.name:match("[^.]*$")] or 0] == entry end
    )
  end
  return OF_TYPE[kind] and named_like(OF_TYPE[kind]) or { manual.index[subject] }
end

---@param ... any
local function help(...)
  local subject, on = ..., screen.current()
  if select("#", ...) == 0 or subject == package.loaded["facelab.init"] then
    return screen.page(overview(on))
  end
  local entries = subject ~= nil and entries_for(subject) or {}
  if #entries == 0 then
    local nearest = type(subject) == "string"
      and hints.nearest(
        subject:match("[^.:]*$"),
        util.map(manual.entries, function(entry) return entry.name:match("[^.:]*$") end)
      )
    util.fail(
      "there is no help on %s; %s",
      type(subject) == "string" and "'" .. subject .. "'" or types.describe(subject),
      nearest and ("did you mean '%s'?"):format(nearest) or "help() lists everything"
    )
  end
  screen.page(#entries == 1 and page(entries[1], on) or listing(entries, on))
end

manual.add(help, {
  name = "help",
  usage = 'help(x), ?x or help "word"',
  summary = "Explains a function, step or value; searches for a word; or, given nothing, lists everything. Also fl.help.",
  example = 'help(fl.select.plo)\nhelp "kernel"',
})

return help
