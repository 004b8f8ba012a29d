-- Do unlabelled faces help? (Li et al. 2015, Figs. 5 and 12; with protocol=groups, Fig. 9.)
--
--   facelab --example semi-supervised [FOLDER or TABLE] [protocol=groups] [rho=0.01]
local fl = require "facelab"
local study = require "facelab.study"

local given = study.arguments(arg, { "protocol", "rho" })
local data, features, options = study.age_protocol(given)

-- Semi-OHRank stays smooth along a graph of all the rows, built before selection.
local smooth = fl.train.ohrank { rho = given.rho or 0.01, graph = fl.graph { on = "source" } }

---@param dims any
---@return table
local function methods(dims)
  local on_labelled = fl.select.plo { dims = dims, unlabelled = false }
  return {
    { "PLO", features | on_labelled | fl.train.ohrank() },
    { "PLO_SO", features | on_labelled | smooth },
    { "semi-PLO", features | fl.select.plo { dims = dims } | smooth },
  }
end

-- The groups protocol has its own unlabelled rows. Otherwise some training rows lose their label.
options.labelled = not given.protocol and fl.vary { 0.5, 0.7 } or nil
local by_share = fl.evaluate(methods(150), data, options)
print(by_share)
study.plot(given, "semi-supervised", by_share, { kind = "bars", title = "With unlabelled rows" })

if not given.protocol then
  options.labelled = 0.7
  local by_dims = fl.evaluate(methods(fl.vary(fl.range(10, 150, 10))), data, options)
  print(by_dims:summary())
  study.plot(given, "semi-supervised-dims", by_dims, { title = "With 70% of the labels" })
end
