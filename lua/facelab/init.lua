-- The public table, `fl`.
local axes = require "facelab.fit.axes"
local core = require "facelab.core"
local manual = require "facelab.manual"
local options = require "facelab.options"
local plot = require "facelab.plot.plot"
local step = require "facelab.fit.step"
local util = require "facelab.util"

require "facelab.data.methods"
require "facelab.evaluate.methods"

for _, family in ipairs {
  "images",
  "extract",
  "shape",
  "prepare",
  "graph",
  "select",
  "project",
  "train",
  "combine",
} do
  require("facelab.steps." .. family)
end

local fl = util.copy(step.constructors, {
  version = core.version,
  load = require "facelab.io.load",
  save = require "facelab.io.save",
  dataset = require "facelab.data.lists",
  matrix = require("facelab.matrix").new,
  simulate = require "facelab.data.simulate",
  define = require "facelab.steps.define",
  evaluate = require "facelab.evaluate.evaluate",
  halves = require("facelab.evaluate.halves").new,
  vary = axes.vary,
  tune = axes.tune,
  range = axes.range,
  logrange = axes.logrange,
  plot = plot.plot,
  panel = plot.panel,
  gnuplot = plot.gnuplot,
  show = require("facelab.show.display").show,
  help = require "facelab.show.help",
  clock = core.clock,
})

---@param count? integer
---@return integer
function fl.threads(count)
  return core.threads(
    count
      and options.check_one(
        "fl.threads",
        { "the count", type = "integer", min = 1, max = 1024 },
        count
      )
  )
end

---@return number, number
function fl.memory()
  local available, peak = core.memory()
  return peak, available
end

manual.add(fl.clock, {
  name = "fl.clock",
  summary = "Wall time in seconds, from an arbitrary start.",
  example = "started = fl.clock()\nprint(fl.clock() - started)",
})
manual.add(fl.threads, {
  name = "fl.threads",
  usage = "fl.threads([count])",
  summary = "How many threads facelab uses; given a count, sets that first.",
  example = "print(fl.threads())",
})
manual.add(fl.memory, {
  name = "fl.memory",
  summary = "The most memory that this process has held, and how much more it may take, in bytes.",
  example = "print(fl.memory())",
})

require "facelab.shell.commands"

return fl
