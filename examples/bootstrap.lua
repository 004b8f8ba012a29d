-- Can five small models vote as well as one large one? Each member trains on a bootstrap sample of
-- 1,000 rows (Kempfert et al. 2019, section 8 and Table 9).
--
--   facelab --example bootstrap [FOLDER or TABLE] [annotations=TABLE]
local fl = require "facelab"
local study = require "facelab.study"

local given = study.arguments(arg)
local data, options = study.gender_protocol(given)
local size = math.min(1000, #data // 8)

for _, descriptor in ipairs(data.images and { "bif", "hog", "lbp" } or { "table" }) do
  local features = data.images and data | fl.extract[descriptor]() or data
  local methods = {}
  for _, projection in ipairs { "kpca", "skpca", "klda" } do
    local pipeline = fl.impute()
      | fl.scale()
      | fl.project[projection]()
      | fl.scale()
      | fl.train.svm()
    table.insert(methods, { projection:upper(), pipeline })
    table.insert(
      methods,
      { projection:upper() .. ", 5 of " .. size, fl.ensemble(pipeline, { size = size }) }
    )
  end
  local result = fl.evaluate(methods, features, options)
  print(("\n%-20s accuracy  seconds"):format(descriptor:upper()))
  for _, row in ipairs(result) do
    print(("  %-18s %8.3f %8.1f"):format(row.method, row.accuracy, row.seconds))
  end
end
