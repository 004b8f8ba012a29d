-- The facelab program's command line, which follows lua5.4's.
local cluster = require "facelab.cluster"
local commands = require "facelab.shell.commands"
local console = require "facelab.console"
local core = require "facelab.core"
local errors = require "facelab.shell.errors"
local fl = require "facelab.init"
local hints = require "facelab.hints"
local paths = require "facelab.io.paths"
local util = require "facelab.util"

local USAGE = [[
Usage: facelab [OPTION]... [SCRIPT [ARGUMENT]...]
A workbench for age and gender from faces. Without a script, it opens a prompt.

  -e CODE          run this Lua code
  -i               open the prompt after the script
  -l MODULE        require a module, into the global of that name
  -                read the script from standard input
  --example NAME [ARGUMENT]...
                   run a study that comes with facelab
  --threads N      use N threads; by default one for each core
  -h, --help       show this
  -v, --version    show the version
]]

local FAILED, MISUSED, INTERRUPTED = 1, 2, 130

---@return string[]
local function example_names()
  local names = util.map(
    core.resource("examples"),
    function(file) return (file:gsub("%.lua$", "")) end
  )
  table.sort(names)
  return names
end

---@param name string
---@return function
local function load_example(name)
  local source = core.resource("examples/" .. name .. ".lua")
    or util.fail("there is no example '%s'%s", name, hints.suggest(name, example_names()))
  return (assert(load(source, "=" .. name, "t", _G)))
end

local WITH_VALUE = {
  ["-e"] = function(plan, code)
    table.insert(plan.actions, function() assert(load(code, "=(command line)", "t", _G))() end)
  end,
  ["-l"] = function(plan, name)
    table.insert(
      plan.actions,
      function() _G[name:match("^[^=]*")] = require(name:match("[^=]*$")) end
    )
  end,
  ["--threads"] = function(_, count) util.blame("--threads", fl.threads, tonumber(count) or count) end,
  ["--example"] = function(plan, name) plan.example = load_example(name) end,
}

local FLAGS = {
  ["-i"] = "interactive",
  ["-h"] = "help",
  ["--help"] = "help",
  ["-v"] = "version",
  ["--version"] = "version",
}

---@param words string[]
---@return table # with `script`, the place of the script's name
local function parse(words)
  ---@type table<string, any>, integer
  local plan, k = { actions = {} }, 1
  while words[k] and words[k]:find("^%-.") and words[k] ~= "--" do
    local option, value = words[k]:match("^(%-%-[^=]+)=(.*)$")
    if not option then
      option, value = words[k]:match("^(%-[el])(.+)$")
    end
    option = option or words[k]
    if WITH_VALUE[option] then
      k = value and k or k + 1
      WITH_VALUE[option](
        plan,
        value
          or words[k]
          or util.fail(
            "%s needs a value%s",
            option,
            option == "--example" and hints.suggest("", example_names()) or ""
          )
      )
      plan.ran_code = plan.ran_code or option == "-e"
    else
      plan[FLAGS[option] or util.fail("there is no option %s; see facelab --help", option)] = true
    end
    if plan.example then return util.copy(plan, { script = k }) end
    k = k + 1
  end
  k = words[k] == "--" and k + 1 or k
  return util.copy(plan, { script = words[k] and k })
end

---@param plan table
---@param words string[]
local function run_script(plan, words)
  local name = words[plan.script or 0]
  local from_file, chunk, problem = plan.script and name ~= "-", plan.example, nil
  if not chunk then
    if from_file then paths.require(name) end
    chunk, problem = loadfile(from_file and name or nil)
  end
  return (chunk or error(problem, 0))(table.unpack(words, (plan.script or #words) + 1))
end

---Lets Ctrl-C into coroutines, and makes os.exit leave MPI properly.
local function adapt_standard_library()
  local create, wrap, exit = coroutine.create, coroutine.wrap, os.exit
  rawset(coroutine, "create", function(body) return console.watch(create(body)) end)
  rawset(coroutine, "wrap", function(body)
    return wrap(function(...)
      console.watch((coroutine.running()))
      return body(...)
    end)
  end)
  rawset(os, "exit", function(status, close)
    cluster.finish(status == false and FAILED or math.tointeger(status) or 0)
    exit(status, close)
  end)
end

---@param plan table
---@param words string[]
local function prepare(plan, words)
  _G.fl, _G.help, _G.arg = fl, fl.help, table.move(words, 0, #words, -(plan.script or 0), {})
  commands.initial = util.copy(_G)
  adapt_standard_library()
  if plan.version then
    print(
      ("facelab %s (%s, OpenBLAS on %s, %s)"):format(
        core.version,
        _VERSION,
        core.blas(),
        util.count(core.threads(), "thread")
      )
    )
  end
  local idle = not (plan.script or plan.ran_code or plan.version or plan.interactive)
  plan.interactive = plan.interactive or idle and core.terminal_size(0) ~= nil
  if plan.script or (idle and not plan.interactive) then
    table.insert(plan.actions, function() run_script(plan, words) end)
  end
end

---@param plan table
---@return integer
local function run(plan)
  for _, action in ipairs(plan.actions) do
    local done, failure = console.protect(action)
    if not done then
      local message = errors.explain(failure)
      errors.report(
        "facelab" .. (cluster.rank > 0 and ", rank " .. cluster.rank or ""),
        os.getenv("FACELAB_TRACEBACK") and errors.traceback or message
      )
      if not plan.interactive then return message:find("interrupted$") and INTERRUPTED or FAILED end
    end
  end
  if plan.interactive then require("facelab.shell.repl").run() end
  return 0
end

---@param words string[] the command line, from 0
---@return integer status
return function(words)
  cluster.start()
  local understood, plan = pcall(parse, words)
  local status = understood and 0 or MISUSED
  if not understood then
    errors.report("facelab", tostring(plan))
  elseif plan.help then
    io.stdout:write(
      USAGE,
      "\nExamples:\n",
      require("facelab.show.screen").wrap(table.concat(example_names(), ", "), 78, "  "),
      "\n"
    )
  else
    prepare(plan, words)
    status = run(plan)
  end
  cluster.finish(status)
  return status
end
