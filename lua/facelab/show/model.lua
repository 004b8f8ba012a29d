-- A model, as it prints.
local report = require "facelab.show.report"
local screen = require "facelab.show.screen"
local step = require "facelab.fit.step"
local util = require "facelab.util"

---What one step learned, in a line.
---@param model Model
---@return string
local function learned(model)
  local state, options = type(model.state) == "table" and model.state or {}, model.options
  local parts =
    { model.seen and "fitted on " .. util.count(#model.seen.ids, "row") or "learns nothing" }
  local function add(text) parts[#parts + 1] = text or nil end
  add(
    state.picks
      and ("kept %d of %s"):format(options.dims, util.count(#model.input_names, "feature"))
  )
  add(model.eigenvalues and util.count(#model.eigenvalues, "component"))
  add(
    model.name:find("^train%.%a+rank$")
      and state.labels
      and util.count(#state.labels - 1, "threshold")
  )
  add(model.name == "train.svm" and util.count(#state.labels, "class"))
  add(state.basis and model.name:find("^train") and util.count(#state.basis, "support vector"))
  add(options.gamma and "gamma = " .. util.number(options.gamma, 4))
  add(state.parts and util.count(#state.parts, "part"))
  return table.concat(parts, ", ")
end

---@param model Model
---@return Report?
local function findings(model)
  if model.selected then
    local names, merits = model.names, model.merits
    return report.new(
      { "rank", "index", "name", "score" },
      util.map(
        model.selected,
        function(index, k) return { rank = k, index = index, name = names[k], score = merits[k] } end
      )
    )
  end
  return model.eigenvalues
    and report.new(
      { "component", "eigenvalue" },
      util.map(
        model.eigenvalues,
        function(value, k) return { component = k, eigenvalue = value } end
      )
    )
end

---@param model Model
---@param on Screen
---@return string
return function(model, on)
  local members = step.list(model)
  local goal = step.predicts(model)
      and (" that predicts %s (%s)"):format(model.target.name, model.target.kind)
    or ""
  local lines, before =
    { screen.paint(on, "bold", "model" .. screen.harmless(goal)) }, members[1].lineage
  lines[2] = before[1]
    and screen.paint(on, "dim", "  after " .. table.concat(util.pluck(before, "name"), " | "))
  for k, member in ipairs(members) do
    lines[#lines + 1] = screen.cut(
      ("  %s%-16s %s"):format(model[1] and ("[%d] "):format(k) or "", member.name, learned(member)),
      on.width
    )
  end
  lines[#lines + 1] = model.tuned and "  tuned: " .. step.literal(model.tuned):sub(2, -2)
  local found = not model[1] and findings(model)
  lines[#lines + 1] = found
      and report.text(found, util.copy(on, { rows = on.rows < math.huge and 10 or on.rows }))
    or nil
  return table.concat(lines, "\n")
end
