-- What does each of PLO's four terms add? It is run with only some of them (Li et al. 2015, Fig. 8).
--
--   facelab --example ablation [FOLDER or TABLE] [protocol=groups]
local fl = require "facelab"
local study = require "facelab.study"

local given = study.arguments(arg, { "protocol" })
local data, features, options = study.age_protocol(given)

-- P variants only preserve, and R variants only remove redundancy: of Locality, Order, or both.
local variant = fl.vary { "PL", "PO", "POL", "RL", "RO", "ROL", "PLO" }
local plo = fl.select.plo { variant = variant, unlabelled = false }

local result = fl.evaluate({ PLO = features | plo | fl.train.ohrank() }, data, options)
print(result)
study.plot(given, "ablation", result, { kind = "bars", title = "PLO with some of its terms" })
