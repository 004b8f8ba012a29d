-- facelab's side of one job:  ours.lua JOB INPUT ANSWER.npz
-- Prints the best time of several runs, loading excluded, and the peak memory.
local fl = require "facelab"

local name, path, answer_path = arg[1], arg[2], arg[3]
local jobs = {}
local svm = fl.train.svm { probability = false } -- as the peers'

---@param data Dataset
---@param pipeline table
---@param share? number of the rows that train
---@param labelled? number of those
---@return number # the mean absolute error, which for labels 0 and 1 is the error rate
local function error_of(data, pipeline, share, labelled)
  local count = math.floor(#data * (share or 0.5))
  local trains = data:labels():present():which():le(count)
  local train, test = data:take(trains:which()), data:take(trains:eq(0):which())
  if labelled then
    local kept = fl.matrix(fl.range(0, count - 1)):lt(labelled * count)
    train = train:with { columns = { y = train:labels() * kept / kept } }
  end
  local predicted = (fl.scale() | pipeline):fit(train):predict(test)
  return (fl.matrix(predicted) - test:labels()):abs():mean()
end

for job, step in pairs {
  scale = fl.scale(),
  sqrt = fl.sqrt(),
  impute = fl.impute(),
  pca = fl.project.pca { dims = 20 },
  lda = fl.project.lda { ridge = 0 },
  kpls = fl.project.kpls { dims = 20, kernel = "linear" },
  kcca = fl.project.kcca(),
  bif = fl.extract.bif(),
  lbp = fl.extract.lbp(),
  hog = fl.extract.hog(),
  gist = fl.extract.gist(),
  pixels = fl.extract.pixels(),
  mirror = fl.mirror() | fl.extract.pixels(),
  concat = fl.concat { fl.scale(), fl.project.pca { dims = 20 } },
} do
  jobs[job] = function(data) return (data | step):matrix() end
end

for job, selector in pairs(fl.select) do
  jobs[job] = function(data)
    return fl.matrix(
      (fl.scale() | selector { dims = math.min(150, #data:names() // 2) }):fit(data).selected
    ) - 1
  end
end

for _, job in ipairs { "kpca", "skpca", "klda" } do
  jobs[job] = function(data) return error_of(data, fl.project[job]() | fl.scale() | svm) end
end

for job, learner in pairs {
  ohrank = fl.train.ohrank(),
  svm = svm,
  ["svm-rbf"] = fl.train.svm { kernel = "rbf", probability = false },
  svr = fl.train.svr { C = 1 },
  ridge = fl.train.ridge(),
  lsrank = fl.train.lsrank(),
  fuse = fl.fuse { fl.train.svr { C = 1 }, fl.train.ridge() },
  ensemble = fl.ensemble(fl.train.svm { kernel = "rbf" }, { size = 0.25 }),
} do
  jobs[job] = function(data) return error_of(data, learner) end
end

jobs["semi-ohrank"] = function(data)
  return error_of(data, fl.train.ohrank { rho = 0.01 }, 0.5, 6 / 7)
end

function jobs.nystrom(data)
  return error_of(data, fl.project.kpca { nystrom = math.min(2000, #data // 8) } | fl.scale() | svm)
end

jobs["nystrom-train"] = function(data)
  return #(fl.project.kpca { nystrom = 2000 } | fl.scale() | fl.train.svm()):fit(data).eigenvalues
end

function jobs.morph(data)
  return error_of(data, fl.project.skpca() | fl.scale() | svm, 10280.5 / #data)
end

function jobs.encode(data)
  local subjects = data:matrix("subject")
  local digit = subjects - ((subjects + 0.5) / 10 - 0.5):round() * 10
  return (data:with { columns = { digit = digit } } | fl.encode { columns = { "digit" } }):matrix()
end

function jobs.graph(data) return (data | fl.graph()).graph.edges:columns(3):sum() end

function jobs.study(data)
  local methods, dims = {}, fl.vary(fl.range(10, 150, 10))
  for k, selector in ipairs { "plo", "laplacian", "fisher", "lar" } do
    methods[k] = { selector, fl.scale() | fl.select[selector] { dims = dims } | fl.train.ohrank() }
  end
  local means = { 0, 0, 0, 0 }
  for i, row in ipairs(fl.evaluate(methods, data)) do
    means[(i + 14) // 15] = means[(i + 14) // 15] + row.mae / 15
  end
  return means
end

function jobs.lopo(data)
  local pipeline = fl.scale() | fl.select.fisher() | fl.train.ohrank { C = fl.tune { 0.3, 1, 3 } }
  return fl.evaluate(pipeline, data, { folds = "lopo" }).mae
end

function jobs.read() return fl.load(path):matrix() end
function jobs.resize() return fl.load(path) | fl.resize() end
function jobs.align() return fl.load(path) | fl.align() end
function jobs.aam() return (fl.load(path) | fl.extract.aam()):matrix() end
function jobs.warp() return fl.load(path) | fl.align() | fl.warp() end
function jobs.detect() return #(fl.load(path) | fl.detect()) end

function jobs.write(data)
  local file = "out." .. name:match("%-(.*)")
  os.remove(file)
  fl.save(data, file)
  return data:matrix()
end

function jobs.plot(data)
  local kind = name:match("%-(.*)")
  local is_series = kind == "curve" or kind == "histogram"
  fl.plot(is_series and data:matrix():columns(1) or data, { kind = kind, file = "out.png" })
  return 0
end

---Crops, from the pixels that the peer gets too.
---@param data Dataset
---@return Dataset
local function as_crops(data)
  local folder = path:gsub("%.npz$", "")
  if not pcall(fl.load, folder) then
    os.execute(("mkdir %q"):format(folder))
    for i = 1, #data do
      local row = (data:matrix():take(i) * 255):round():list()
      local file <close> = assert(io.open(("%s/%06d.pgm"):format(folder, i), "wb"))
      file:write("P5 60 70 255\n", string.char(table.unpack(row)))
    end
  end
  return fl.load(folder) | fl.resize()
end

local job = jobs[name] or jobs[name:match("^%a+")]
local data = path:find("%.npz$") and job ~= jobs.read and fl.load(path) or nil
if data and path:find("pixels[^/]*$") then data = as_crops(data) end
if name == "plot-graph" then data = data | fl.graph() end
if name == "plot-bars" or name == "plot-confusion" then
  data = fl.evaluate({ ridge = fl.train.ridge(), lsrank = fl.train.lsrank { nystrom = 50 } }, data)
end

local best, total, runs, answer = math.huge, 0, 0, nil
while total < 0.5 or (runs < 5 and total < 2) do
  answer = nil -- luacheck: ignore 311
  collectgarbage()
  local started = fl.clock()
  answer = job(data)
  local seconds = fl.clock() - started
  best, total, runs = math.min(best, seconds), total + seconds, runs + 1
end

local peak = fl.memory()
if type(answer) == "table" and answer.images then
  answer = (answer | fl.extract.pixels()):matrix() * 255
end
answer = fl.matrix(type(answer) == "number" and { answer } or answer)
fl.save(fl.dataset { features = answer:slice(1, math.min(#answer, 200)) }, answer_path)
print(('{"seconds": %g, "megabytes": %g}'):format(best, peak / 1e6))
