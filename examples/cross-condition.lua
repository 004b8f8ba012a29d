-- Does a model trained under one condition hold under another? Li et al. 2015, Table IV, trained on
-- happy faces and tested on neutral ones. Any annotation will do; the default is gender.
--
--   facelab --example cross-condition [FOLDER or TABLE] [by=COLUMN]
local fl = require "facelab"
local study = require "facelab.study"

local given = study.arguments(arg, { "by" })
local data = study.crops(study.data(given, "age"))
local by = given.by or not study.has(data, "gender") and data.columns[1].name or "gender"
assert(by ~= data.target, "name an annotation to split the rows by, with by=COLUMN")
local pipeline = study.features(data, fl.extract.bif()) | fl.select.plo() | fl.train.ohrank()

local values, seen = {}, { [false] = true }
for _, value in ipairs(data:column(by)) do
  if not seen[value] then
    values[#values + 1], seen[value] = value, true
  end
end
table.sort(values)

-- Split by subject first, so that no one is on both sides, whatever the conditions.
local train, test = data:split { test = 0.4, seed = given.seed }
for _, value in ipairs(values) do
  local own = train:where(function(row) return row[by] == value end)
  print(("Trained on %d rows with %s = %s:"):format(#own, by, value))
  print(fl.evaluate(pipeline, own, { test = test }):by(by))
  print()
end
