-- Gender from 109 AAM features, leaving one person out at a time (Kempfert et al. 2019, Table 8 and
-- Fig. 6). The AAM learns, so it is refitted without each person, once for all three projections.
--
--   facelab --example gender-lopo [FOLDER or TABLE] [annotations=TABLE]
local fl = require "facelab"
local study = require "facelab.study"

local given = study.arguments(arg)
local data = study.landmarks(study.data(given, "gender"))

local features = study.features(data, fl.extract.aam())
local classifier = fl.scale() | fl.train.svm { C = fl.tune { 1, 0.01 } }

local result = fl.evaluate(
  {
    { "KPCA", features | fl.project.kpca() | classifier },
    { "SKPCA", features | fl.project.skpca() | classifier },
    { "KLDA", features | fl.project.klda() | classifier },
  },
  data,
  { folds = data.subject and "lopo" or 10, seed = given.seed, checkpoint = given.checkpoint }
)

print(result)
study.plot(given, "gender-lopo", result, { kind = result[1].auc and "roc" or "bars" })
