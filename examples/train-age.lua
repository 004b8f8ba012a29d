-- Trains an age estimator on a folder of photographs, and saves it for the example predict. Its 90%
-- intervals come from its errors on people that it had not seen.
--
--   facelab --example train-age FOLDER MODEL.flab [annotations=TABLE] [landmarks=files]
local fl = require "facelab"
local study = require "facelab.study"

local given = study.arguments(arg, { "landmarks" })
assert(
  given[2] and given[2]:find("%.flab$"),
  "usage: facelab --example train-age FOLDER MODEL.flab"
)

-- New photographs will have detected landmarks, so the model is trained on those too.
local faces = study.data(given, "age")
if given.landmarks ~= "files" then faces = faces | fl.detect() end

local recipe = study.age_recipe()
local result = fl.evaluate(recipe, faces, { seed = given.seed })
print(result)

-- Errors grow with age, so they are measured relative to it: as log((true + 5) / (predicted + 5)).
local SOFTENING = 5
local misses = { {}, {} }
for _, row in ipairs(result:predictions()) do
  if row.truth and row.predicted then
    table.insert(
      misses[row.fold % 2 + 1],
      math.log((row.truth + SOFTENING) / (row.predicted + SOFTENING))
    )
  end
end

-- As a check, each half of the folds is covered by bounds that come from the other half.
local covered = 0
for half = 1, 2 do
  local own, other = fl.matrix(misses[half]), fl.matrix(misses[3 - half])
  covered = covered + (own:ge(other:quantile(0.05)) * own:le(other:quantile(0.95))):sum()
end
print(("The 90%% interval covers %.1f%% of held-out faces."):format(100 * covered / result.n))

local all = fl.matrix(table.move(misses[1], 1, #misses[1], #misses[2] + 1, misses[2]))
fl.save({
  model = recipe:fit(faces, { seed = given.seed }),
  interval = {
    softening = SOFTENING,
    low = math.exp(all:quantile(0.05)),
    high = math.exp(all:quantile(0.95)),
  },
}, given[2])
print("Saved as " .. given[2])
