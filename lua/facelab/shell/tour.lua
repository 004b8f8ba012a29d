-- tour(): a first study, a line at a time. It has variables of its own, and leaves the user's alone.
local core = require "facelab.core"
local display = require "facelab.show.display"
local screen = require "facelab.show.screen"

local STOPS = {
  {
    'First, some faces. These are drawings; fl.load("folder") reads photographs, and tables too.',
    "faces",
    "fl.simulate.faces{subjects = 40}",
  },
  {
    "Everything is a step, and | sends data through steps: here, to aligned crops and then to features.",
    "features",
    "faces | fl.align() | fl.extract.bif()",
  },
  {
    "A graph joins faces that look alike. PLO prefers features that change little along it.",
    nil,
    "fl.plot(features | fl.scale() | fl.graph{k = 3})",
  },
  {
    "Fitting a step gives a model. This one selects features that also follow age.",
    nil,
    "fl.select.plo{dims = 5}:fit(features | fl.scale())",
  },
  {
    "A projection makes new features instead.",
    nil,
    "fl.plot(features | fl.scale() | fl.project.kpls{dims = 2})",
  },
  {
    "Steps join into a pipeline. Ending with a learner, it can be trained to predict.",
    "model",
    "(fl.scale() | fl.select.plo{dims = 50} | fl.train.ohrank()):fit(features)",
  },
  {
    "A model repeats every step, so it takes new faces as they come.",
    nil,
    "model:predict(fl.simulate.faces{subjects = 1, seed = 2})",
  },
  {
    "To know how good a pipeline is, evaluate it. Each fold refits all of it, on other people.",
    "result",
    "fl.evaluate(fl.scale() | fl.select.plo{dims = fl.vary{5, 20, 80}} | fl.train.ohrank(), features)",
  },
  { 'And plot that. Add {file = "mae.pdf"} for a paper.', nil, "fl.plot(result)" },
}

---@param on Screen
---@return boolean
local function go_on(on)
  local console = package.loaded["facelab.console"]
  if not (console and core.terminal_size(0) and core.terminal_size(1)) then return true end
  local answer = console.read_line(
    on.colour and "\1\27[2m\2Enter goes on, q stops: \1\27[0m\2" or "Enter goes on, q stops: ",
    function() return {} end
  )
  return answer == ""
end

return function()
  local on, variables = screen.current(), { fl = package.loaded["facelab.init"] }
  for k, stop in ipairs(STOPS) do
    if k > 1 and not go_on(on) then return end
    local text, name, code = stop[1], stop[2], stop[3]
    io.stdout:write(
      "\n",
      screen.paint(on, "bold", screen.wrap(("%d of %d. %s"):format(k, #STOPS, text), on.width)),
      "\n"
    )
    io.stdout:write(
      screen.paint(on, "cyan", "fl> " .. (name and name .. " = " or "") .. code),
      "\n"
    )
    local value = assert(load("return " .. code, "=tour", "t", variables))()
    variables[name or "_"] = value and display.show(value)
  end
  io.stdout:write(
    "\nThat is all. help() lists every function, and facelab --example age-study is the full study.\n"
  )
end
