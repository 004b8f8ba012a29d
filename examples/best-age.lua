-- The best age estimator found so far, leaving one person out at a time. Data without subjects is
-- split once instead. Everything that learns is refitted in each fold.
--
--   facelab --example best-age [FOLDER]
local fl = require "facelab"
local study = require "facelab.study"

local given = study.arguments(arg)
local faces = study.landmarks(study.data(given, "age"))

-- Mirrored copies double the training faces. Shape, shape-free texture and GIST share one kernel.
local recipe = study.age_recipe()

fl.show(recipe)

local result = study.hold_out({ best = recipe }, faces, given)
print(result)
print(result:by("age", { 10, 20, 30, 40, 50, 60 }))
if study.has(faces, "gender") then print(result:by("gender")) end
study.plot(given, "best-age", result, { kind = "predicted", title = "Held-out predictions" })
print(("MAE %.2f years"):format(result.mae))
