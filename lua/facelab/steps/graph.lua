-- The neighbour graph: a step of its own, and an option of the steps that use one.
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local memo = require "facelab.fit.memo"
local step = require "facelab.fit.step"
local types = require "facelab.types"
local util = require "facelab.util"

---@class Graph
---@field k integer
---@field nodes integer
---@field edges Matrix a row for each: from, to and weight

local graph = {}
local Graph, metatable = types.define("graph")

function metatable.__len(self) return #self.edges end

---The rows joined to row `i`, and the weights of those edges.
---@param i integer
---@return integer[], number[]
function Graph:neighbours(i)
  local from, to = self.edges:columns(1), self.edges:columns(2)
  local touching = (from:eq(i) + to:eq(i)):which()
  return (from + to - i):take(touching):list(), self.edges:take(touching):column(3)
end

---@param data Dataset
---@param options table
---@return Graph
local function build(data, options)
  return memo.get(dataset.key("graph", data.key, options.k, options.on), function()
    local features = options.on == "source" and data.source or data.features
    return setmetatable({
      k = math.min(options.k, #data - 1),
      on = options.on,
      nodes = #data,
      edges = core.graph(features, options.k),
    }, metatable)
  end)
end

local construct = step.declare("graph", {
  summary = "Joins rows that are among each other's k nearest.",
  details = [[
data | fl.graph() gives a dataset whose .graph has .edges, a matrix of from, to and weight, and :neighbours(i); fl.plot draws it. The steps that follow use it, until rows or features change. As a step's graph option, it is built on that step's training rows.
Li et al. print 2 sigma in the weight, which depends on the features' units and underflows on pixels.]],
  equation = "A_ij = exp(-d_ij^2 / (2 sigma^2)), sigma the mean distance to the k-th neighbour",
  input = "features",
  options = {
    { "k", default = 10, min = 1, doc = "Neighbours of each row; at most all the others." },
    {
      "on",
      default = "input",
      choices = { "input", "source" },
      doc = "The features as they are, or as they were before any selection or projection.",
    },
  },
  example = "fl.plot(fl.simulate.moons{rows = 100} | fl.graph{k = 5})",
  training = function(data, options)
    local rows = dataset.keep(data, data.usable)
    local built = build(rows, options)
    if rows ~= data then
      local ends = util.map(
        { 1, 2 },
        function(j) return core.gather_rows(data.usable:which(), built.edges:columns(j)) end
      )
      built = setmetatable(
        util.copy(
          built,
          { nodes = #data, edges = core.join { ends[1], ends[2], built.edges:columns(3) } }
        ),
        metatable
      )
    end
    return dataset.derive(data, { graph = built, graph_options = options })
  end,
})

---@type Option
graph.OPTION = {
  "graph",
  type = "step",
  doc = "An fl.graph{...}. By default the data's own graph, or else fl.graph().",
}

---The edges for a step that is being fitted on `data`.
---@param data Dataset
---@param options table
---@return Matrix
function graph.edges(data, options)
  if options.graph and options.graph.name ~= "graph" then
    util.fail("graph must be an fl.graph{...}, not fl.%s", options.graph.name)
  end
  if data.graph and not options.graph then return data.graph.edges end
  return build(
    data,
    options.graph and options.graph.options or data.graph_options or construct().options
  ).edges
end

return graph
