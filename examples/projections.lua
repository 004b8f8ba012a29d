-- What does each projection make of classes that no line separates? (Kempfert et al. 2019, Figs. 1 to 3.)
--
--   facelab --example projections
local fl = require "facelab"
local study = require "facelab.study"

local given = study.arguments(arg)

-- As in the paper, each gamma was picked by eye.
for _, case in ipairs {
  { name = "wine_chocolate", gamma = 1, kind = "scatter3d" },
  { name = "rings", gamma = 2, kind = "scatter" },
  { name = "swiss_roll", gamma = 0.04, kind = "scatter3d" },
} do
  local data = fl.simulate[case.name] { seed = given.seed }
  local kernel = { gamma = case.gamma }
  study.plot(given, "projections-" .. case.name, {
    fl.panel(data, { kind = case.kind, title = "The data" }),
    fl.panel(data | fl.project.klda(kernel), { title = "KLDA" }),
    fl.panel(data | fl.project.kpca(kernel), { title = "KPCA" }),
    fl.panel(data | fl.project.skpca(kernel), { title = "SKPCA" }),
    fl.panel(data | fl.project.pca(), { title = "PCA" }),
    fl.panel(data | fl.project.lda(), { title = "LDA" }),
  }, { title = (case.name:gsub("_", " "):gsub("^%l", string.upper)) })
end
