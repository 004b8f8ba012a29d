-- Are two descriptors better than one? BIF's and GIST's predictions are averaged, 0.7 to 0.3
-- (Li et al. 2015, Table VIII). For a table, its features and their principal components stand in.
--
--   facelab --example fusion [FOLDER or TABLE]
local fl = require "facelab"
local study = require "facelab.study"

local given = study.arguments(arg)
local data, first, options = study.age_protocol(given)
local second, names = fl.extract.gist { grid = 8 } | fl.scale(), { "BIF", "GIST" }
if not data.images then
  second, names = first | fl.project.pca(), { "features", "components" }
end

local methods = {}
for _, selector in ipairs { { "RankBoost", fl.select.rankboost() }, { "PLO", fl.select.plo() } } do
  local learner = selector[2] | fl.train.ohrank()
  local both = fl.fuse { first | learner, second | learner, weights = { 0.7, 0.3 } }
  table.insert(methods, { selector[1] .. ", " .. names[1], first | learner })
  table.insert(methods, { selector[1] .. ", " .. names[2], second | learner })
  table.insert(methods, { selector[1] .. ", fused", both })
end

local result = fl.evaluate(methods, data, options)
print(result)
print(result:compare("PLO, fused", "PLO, " .. names[1]))
study.plot(given, "fusion", result, { title = "One descriptor, or two" })
