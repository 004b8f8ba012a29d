-- Which features tell age best? Seven selectors at 10, 20, ... 150 features under OHRank
-- (Li et al. 2015, Table VII and Fig. 11; with protocol=groups, Table V and Fig. 7).
--
--   facelab --example age-study [FOLDER or TABLE] [protocol=groups]
local fl = require "facelab"
local study = require "facelab.study"

local given = study.arguments(arg, { "protocol" })
local data, features, options = study.age_protocol(given)

-- One vary is one axis. Each selector runs once a fold, since its first 10 picks lead its first 150.
local dims = fl.vary(fl.range(10, 150, 10))
local selectors = {
  PLO = fl.select.plo,
  LAR = fl.select.lar,
  RankBoost = fl.select.rankboost,
  AdaBoost = fl.select.adaboost,
  ["FS-ED"] = fl.select.fsed,
  Laplacian = fl.select.laplacian,
  Fisher = fl.select.fisher,
}

local methods = {}
for name, selector in pairs(selectors) do
  methods[name] = features | selector { dims = dims, unlabelled = false } | fl.train.ohrank()
end
if given.protocol then
  methods["AdaBoost + SVM"] = features
    | fl.select.adaboost { dims = dims }
    | fl.train.svm { kernel = "rbf" }
end

local result = fl.evaluate(methods, data, options)
print(result:summary())
study.plot(given, "age-study", result, { title = "Error against the count of selected features" })
