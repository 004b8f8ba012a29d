-- The read-evaluate-print loop.
local commands = require "facelab.shell.commands"
local complete = require "facelab.shell.complete"
local console = require "facelab.console"
local core = require "facelab.core"
local display = require "facelab.show.display"
local errors = require "facelab.shell.errors"
local hints = require "facelab.hints"
local history = require "facelab.shell.history"
local manual = require "facelab.manual"
local memo = require "facelab.fit.memo"
local progress = require "facelab.progress"
local screen = require "facelab.show.screen"
local util = require "facelab.util"

local repl = {}
local PROMPT, MORE = "fl> ", "..> "
local declared = { _ = true }

---The variable whose assignment set `_`, which a script would not do by itself.
---@type string|false|nil
local last_assigned

---The prompt's view of the globals, in which reading a name that was never set is an error.
local environment = setmetatable({}, {
  __index = function(_, name)
    local value = _G[name]
    if value ~= nil or declared[name] then return value end
    local in_fl = _G.fl and rawget(_G.fl, name) and "fl." .. name
    local nearest = in_fl or hints.nearest(tostring(name), util.keys(_G))
    return util.fail(
      "there is no variable '%s'%s",
      tostring(name),
      nearest and ("; did you mean %s?"):format(nearest) or ""
    )
  end,
  __newindex = function(_, name, value)
    _G[name], declared[name] = value, true
  end,
})

---Called at the end of a statement, so that its locals outlive it.
local function keep_locals()
  for k = 2, math.huge do
    local name, value = debug.getlocal(2, k --[[@as integer]])
    if not name then break end
    if not name:find("^%(") then environment[name] = value end
  end
end

---`?x` asks for help, and a leading | continues the last assignment or value.
---@param source string
---@return string
local function expand(source)
  local topic = source:match("^%s*%?%s*(.-)%s*$") or source:match("^%s*(help)%s*$") and ""
  if not topic then
    return (
      source:gsub(
        "^%s*|",
        last_assigned and ("%s = %s |"):format(last_assigned, last_assigned) or "_ |"
      )
    )
  end
  local is_value = topic:find("^[%a_][%w_.]*$") and complete.resolve(topic)
  local is_ours = type(is_value) ~= "function" or manual.index[is_value]
  return topic == "" and "help()"
    or is_value and is_ours and ("help(%s)"):format(topic)
    or ("help(%q)"):format((topic:gsub("^[%w_]+:", "")))
end

---@param source string
---@return function? chunk
---@return string? problem
---@return boolean? is_expression
local function compile(source)
  local chunk = load("return " .. source, "=prompt", "t", environment)
  if chunk then return chunk, nil, true end
  local plain, problem = load(source, "=prompt", "t", environment)
  return plain and (load(
    "local __keep = ...; " .. source .. "\n;__keep()",
    "=prompt",
    "t",
    environment
  ) or plain),
    problem
end

---@param source string
---@return boolean
local function is_incomplete(source)
  local chunk, problem = compile(expand(source))
  if chunk then return false end
  local _, as_expression = load("return " .. expand(source), "=prompt", "t")
  return (problem or ""):find("<eof>$") ~= nil
    or (as_expression or ""):find("<eof>$") ~= nil
      and not (as_expression or ""):find("<eof> expected")
end

---@param source string
---@param is_expression? boolean
---@param shown boolean
---@return string?
local function as_statement(source, is_expression, shown)
  local called = source:match("^%s*([%w_]+)%s*[(\"']")
  if called == "help" or commands.globals[called or ""] then return nil end
  local ending = source:find("%-%-") and "\n" or ""
  source = is_expression and source:gsub(";%s*$", "") or source
  if shown then return ("_ = fl.show(%s%s)"):format(source, ending) end
  return is_expression and "_ = " .. source or source:find("^%s*%(") and ";" .. source or source
end

---@param source string
---@param has_value? boolean
---@param shown boolean
local function record(source, has_value, shown)
  local transcript = commands.transcript
  if last_assigned and source:find("%f[%w_]_%f[^%w_]") then
    transcript[#transcript + 1] = "_ = " .. last_assigned
  end
  transcript[#transcript + 1] = as_statement(source, has_value, shown)
end

---@param source string
local function evaluate(source)
  local chunk, problem, is_expression = compile(source)
  if not chunk then error(problem, 0) end
  local values = is_expression and table.pack(chunk()) or table.pack(chunk(keep_locals))
  local shown, assigned =
    values.n > 0 and not source:find(";%s*$"),
    not is_expression and source:match("^%s*([%a_][%w_]*)%s*=")
  record(source, is_expression and values.n > 0, shown and is_expression == true)
  if values.n > 0 or assigned then
    _G._, last_assigned = assigned and _G[assigned] or values[1], assigned
  end
  if shown then display.show(table.unpack(values, 1, values.n)) end
end

---@param block string
---@return boolean
local function run(block)
  local source = expand(block)
  local done, failure = console.protect(evaluate, source)
  if not done then
    progress.reset()
    memo.reset()
    errors.report("error", errors.explain(failure, source))
  end
  io.stdout:flush()
  return done
end

---The lines of what was typed or pasted. Where some start with a prompt, the others were output.
---@param text string
---@return string[]
local function without_prompts(text)
  local lines = util.split(text:gsub("\r\n?", "\n"), "\n")
  local prompted = util.filter(
    lines,
    function(line) return line:find("^%s*fl>") or line:find("^%s*%.%.>") end
  )
  return #prompted == 0 and lines
    or util.map(prompted, function(line) return (line:gsub("^%s*..> ?", "")) end)
end

---Cuts lines into whole statements. A line that starts with | belongs to the one before. Nil if the last is unfinished.
---@param lines string[]
---@return string[]?
local function blocks_of(lines)
  local blocks, open = {}, nil
  for k, line in ipairs(lines) do
    open = open and open .. "\n" .. line or line
    if not is_incomplete(open) and not (lines[k + 1] or ""):find("^%s*|") then
      blocks[#blocks + 1], open = open:find("%S") and open or nil, nil
    end
  end
  return not open and blocks or nil
end

---@param prompt string
---@return string|false|nil
local function read_line(prompt)
  if not core.terminal_size(0) then return io.stdin:read("l") end
  return console.read_line(
    screen.has_colour(1) and "\1\27[1;36m\2" .. prompt .. "\1\27[0m\2" or prompt,
    complete.matches
  )
end

---@return string[]? blocks none after Ctrl-C; nil at the end of input
---@return string? text
local function read_blocks()
  local lines = {}
  repeat
    local text = read_line(#lines == 0 and PROMPT or MORE)
    if text == nil and #lines > 0 then
      errors.report("error", "the input ended inside a statement")
    end
    if not text then return (text == false or #lines > 0) and {} or nil end
    lines = util.join(lines, without_prompts(text))
    local blocks = blocks_of(lines)
    if blocks then return blocks, (table.concat(lines, "\n"):gsub("%s+$", "")) end
  until false
end

local function start()
  for name, command in pairs(commands.globals) do
    if _G[name] == nil then
      _G[name], commands.initial[name] = command, command
    end
  end
  if not core.terminal_size(0) then return end
  io.stdout:write(
    ("facelab %s: age and gender from faces, and other labels from many features.\n"):format(
      core.version
    ),
    "Try tour() for a first study, help() or ?name for help, and Ctrl-D to leave.\n"
  )
  for _, block in ipairs(history.read()) do
    console.remember(block)
  end
  local init = history.folder("XDG_CONFIG_HOME", ".config") .. "/init.lua"
  if core.file_kind(init) then run(("dofile(%q);"):format(init)) end
end

function repl.run()
  start()
  local previous
  for blocks, text in read_blocks do
    if text and text:find("%S") and text ~= previous and core.terminal_size(0) then
      console.remember(text)
      history.append(text)
      previous = text
    end
    for _, block in ipairs(blocks) do
      local word = block:match("^%s*(%a+)%(?%)?%s*$")
      if (word == "exit" or word == "quit") and _G[word] == nil then return end
      if not run(block) then break end
    end
  end
end

return repl
