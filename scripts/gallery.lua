-- Draws, into the folder given, the kinds of plot that no example makes.
local fl = require "facelab"

local faces = fl.simulate.faces()
local features = faces:bin(fl.range(10, 50, 10)) | fl.align() | fl.extract.hog()
local result = fl.evaluate(
  { OHRank = fl.scale() | fl.train.ohrank(), SVR = fl.scale() | fl.train.svr() },
  features
)

fl.plot(faces:sample(12), { file = arg[1] .. "/faces.png" })
fl.plot({
  fl.panel(result, { kind = "cumulative" }),
  fl.panel(result, { kind = "predicted" }),
  fl.panel(result, { kind = "confusion" }),
  fl.panel(fl.simulate.moons { rows = 200 } | fl.graph { k = 6 }, { title = "Neighbour graph" }),
  fl.panel((fl.scale() | fl.project.kpca { dims = 40 }):fit(features), { title = "Spectrum" }),
  fl.panel(faces, { x = "age", title = "Histogram" }),
}, { file = arg[1] .. "/more.png" })
