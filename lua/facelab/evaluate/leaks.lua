-- What the models behind a score have already seen of the rows being scored.
local column = require "facelab.data.column"
local dataset = require "facelab.data.dataset"
local fit = require "facelab.fit.fit"
local matrix = require "facelab.matrix"
local step = require "facelab.fit.step"
local util = require "facelab.util"

local leaks = {}

---@param ids Matrix
---@param among? Matrix
---@return integer
local function overlap(ids, among) return among and matrix.among(ids, among):sum() or 0 end

---@param data Dataset
---@return Dataset
local function scored(data) return dataset.keep(data, dataset.labels(data):present()) end

---Refuses to score rows whose labels went into making their features.
---@param lineage Model[]
---@param test Dataset
---@param pipeline string what is being evaluated, as code
local function refuse_lineage(lineage, test, pipeline)
  local ids = scored(test).ids
  for _, model in ipairs(lineage) do
    local count = overlap(ids, model.seen and model.seen.labelled)
    if count > 0 then
      local first =
        util.positions(util.map(lineage, function(each) return each.seen ~= nil end))[true]
      util.fail(
        "%s has seen the labels of %d of the rows to be scored, which would flatter the result. On the data as it was before, write\nfl.evaluate(%s | %s, data)",
        model.name,
        count,
        step.code(step.behind(util.slice(lineage, first, #lineage))),
        pipeline
      )
    end
  end
end

---@param seen table what a model remembers
---@param test Dataset
---@return integer
local function training_rows(seen, test) return overlap(scored(test).ids, seen.labelled) end

---How many of the test subjects and test rows have their like in training.
---@param seen table
---@param test Dataset
---@return integer? subjects nil unless both sides have subjects
---@return integer twins
local function shared(seen, test)
  local subjects = dataset.find_column(test, test.subject)
  local both = subjects
    and seen.subjects
    and overlap(column.in_terms_of(subjects, seen.subjects):distinct(), seen.subjects.values)
  return both, overlap(test.twins, seen.twins)
end

---The steps that learned, without labels, from rows that are scored.
---@param lineage Model[]
---@param test Dataset
---@return string[]
local function unsupervised(lineage, test)
  return util.pluck(
    util.filter(
      lineage,
      function(model)
        return model.name ~= "concat" and overlap(test.ids, model.seen and model.seen.ids) > 0
      end
    ),
    "name"
  )
end

---Refuses what would flatter the score, and notes what might.
---@param plan table
---@param wanted table
---@return table
function leaks.examine(plan, wanted)
  local first, facts =
    plan.candidates[1].what, { shared_subjects = plan.test.subject and 0 or nil, shared_rows = 0 }
  if not (plan.fitted and wanted.training_rows) then
    local lineage = util.unique(util.join(plan.data.lineage, plan.test.lineage))
    refuse_lineage(
      lineage,
      plan.test,
      plan.fitted and step.code(step.behind(first)) or step.code(plan.methods[1][2])
    )
    facts.unsupervised = unsupervised(lineage, plan.test)
  end
  local records = plan.fitted and {} or wanted.test and { fit.remember(plan.data, true) } or {}
  for _, candidate in ipairs(plan.fitted and plan.candidates or {}) do
    for _, member in ipairs(util.join(candidate.what.lineage, { candidate.what })) do
      records[#records + 1] = member.seen
    end
  end
  for _, seen in ipairs(records) do
    local repeated = training_rows(seen, plan.test)
    if repeated > 0 and not wanted.training_rows then
      util.fail(
        "%d of the rows to be scored were trained on, which would flatter the result.\nHold rows out with train, test = data:split(), or pass {training_rows = true}.",
        repeated
      )
    end
    facts.training_rows = facts.training_rows or repeated > 0
  end
  if #records > 0 then
    facts.shared_subjects, facts.shared_rows =
      shared(plan.fitted and first.seen or records[1], plan.test)
  end
  return facts
end

return leaks
