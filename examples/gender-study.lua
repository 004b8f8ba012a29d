-- Which descriptor and projection tell gender best? Three by three, under a linear SVM whose C is
-- tuned on a subsample (Kempfert et al. 2019, Table 5 and Fig. 5).
--
--   facelab --example gender-study [FOLDER or TABLE] [annotations=TABLE]
local fl = require "facelab"
local study = require "facelab.study"

local given = study.arguments(arg)
local data, options = study.gender_protocol(given)
options.tune = { rows = 1000 }

local methods = {}
for _, descriptor in ipairs(data.images and { "bif", "hog", "lbp" } or { "table" }) do
  for _, projection in ipairs { "kpca", "skpca", "klda" } do
    local pipeline = study.features(data, data.images and fl.extract[descriptor]())
      | fl.project[projection]()
      | fl.scale()
      | fl.train.svm { C = fl.tune { 1, 0.1, 0.01 } }
    table.insert(methods, { (descriptor .. " " .. projection):upper(), pipeline })
  end
end

local result = fl.evaluate(methods, data, options)
print(result)

print("\nSeconds for both alternations; a descriptor's first row includes its extraction:")
for _, row in ipairs(result) do
  print(("  %-12s %5.1f"):format(row.method, row.seconds))
end
print(("The whole study took at most %.2f GB of memory.\n"):format(fl.memory() / 1e9))

study.plot(given, "gender-study", result, { kind = result[1].auc and "roc" or "bars" })
