-- The best gender classifier found so far, leaving one person out at a time. Data without subjects
-- is split once instead.
--
--   facelab --example best-gender [FOLDER] [annotations=TABLE]
local fl = require "facelab"
local study = require "facelab.study"

local given = study.arguments(arg)
local faces = study.landmarks(study.data(given, "gender"))

-- A wide crop takes in the hair, which says more about a child's gender than the face does.
local wide = fl.align { width = 72, height = 96, eye_x = 0.33, eye_y = 0.42 }
local evened = fl.sqrt() | fl.scale()
local recipe = fl.mirror()
  | fl.concat {
    wide | fl.extract.gist { grid = 8 } | evened,
    wide | fl.extract.lbp { radius = 2, block = 12 } | evened,
    fl.align() | fl.extract.gist { grid = 8 } | evened,
    fl.extract.aam(),
    weights = { 1, 1, 1, 1 },
  }
  | fl.train.ridge { kernel = "rbf", gamma = 0.5, ridge = 0.05 }

local result = study.hold_out({ best = recipe }, faces, given)
print(result)
if study.has(faces, "age") then print(result:by("age", { 10, 20, 40 })) end
print(("Accuracy %.3f"):format(result.accuracy))
