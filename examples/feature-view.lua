-- Do just two features show a trend with age? PLO picks them on 300 rows, and the other rows are
-- drawn on the same two (Li et al. 2015, Fig. 4).
--
--   facelab --example feature-view [FOLDER or TABLE]
local fl = require "facelab"
local study = require "facelab.study"

local given = study.arguments(arg)
local data = study.crops(study.data(given, "age"))
local features = study.features(data, fl.extract.bif())

local train, test = data:split { test = math.max(#data - 300, #data // 2), seed = given.seed }
local model = (features | fl.select.plo { dims = 2 }):fit(train)
print(model[#model])

study.plot(given, "feature-view", {
  fl.panel(train | model, { title = #train .. " training rows" }),
  fl.panel(test | model, { title = #test .. " test rows" }),
})

if data.images then
  study.plot(given, "feature-view-face", (features | fl.select.plo()):fit(data))
end
