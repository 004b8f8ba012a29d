-- How much do semi-PLO's three weights matter? Each pair is varied while the third stays put
-- (Li et al. 2015, Fig. 10).
--
--   facelab --example sensitivity [FOLDER or TABLE] [protocol=groups]
local fl = require "facelab"
local study = require "facelab.study"

local given = study.arguments(arg, { "protocol" })
local data, features, options = study.age_protocol(given)
options.labelled = not given.protocol and 0.7 or nil

local eta, lambda = fl.vary(fl.logrange(0.1, 100)), fl.vary(fl.logrange(0.1, 100))
local rho = fl.vary(fl.logrange(0.001, 1))

local panels = {}
for k, weights in ipairs { { eta, lambda, 0.01 }, { eta, 10, rho }, { 10, lambda, rho } } do
  local pipeline = features
    | fl.select.plo { eta = weights[1], lambda = weights[2] }
    | fl.train.ohrank { rho = weights[3], graph = fl.graph { on = "source" } }
  panels[k] = fl.evaluate({ ["semi-PLO"] = pipeline }, data, options)
  print(panels[k])
end
study.plot(given, "sensitivity", panels, { title = "Semi-PLO's error under other weights" })
