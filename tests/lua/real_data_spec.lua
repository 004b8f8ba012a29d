-- Figures that a correct implementation reaches. The data is not part of facelab; FACELAB_DATA says where it is.
local fl = require "facelab"
local support = require "support"

local function with(name, description, test)
  it(description, function()
    if not support.real(name) then return pending("there is no " .. name .. " in FACELAB_DATA") end
    if support.sanitized and not name:find("/") then
      return pending("it is slow under the sanitizers")
    end
    return test(support.real(name))
  end)
end

describe("on real data", function()
  with("fgnet", "PLO's MAE on FG-NET is at most 1.15 groups", function(path)
    local pipeline = fl.align()
      | fl.extract.bif()
      | fl.scale()
      | fl.select.plo()
      | fl.train.ohrank()
    local result = fl.evaluate(pipeline, fl.load(path):bin(fl.range(5, 50, 5)))
    assert.same({ 1002, true }, { result.n, result.mae <= 1.15 })
  end)

  with(
    "fgnet",
    "the detector finds FG-NET's eyes, and a model trained on its landmark files takes a bare photograph",
    function(path)
      if not support.has_detector then return pending("built without dlib") end
      local photos = fl.load(path):sample(100)
      local marked, found = photos.images.landmarks, (photos | fl.detect()).images.landmarks
      local mean = fl.matrix(fl.range(1, 6)) * 0 + 1 / 6
      local miss = (found:columns(fl.range(73, 83, 2)):dot(mean) - marked:columns(63))
        / (marked:columns(73) - marked:columns(63))
      assert.is_true(miss:abs():lt(0.1):sum() >= 94)
      local bare = fl.load(support.write("bare/photo.jpg", support.read(photos.images.items[1])))
      local model = (fl.align() | fl.extract.hog() | fl.train.ridge()):fit(photos)
      assert.near(model:predict(photos)[1], model:predict(bare)[1], 8)
      support.fails(
        function() (fl.extract.aam() | fl.train.ridge()):fit(photos):predict(bare) end,
        "train with fl.detect() first"
      )
    end
  )

  with("utkface", "KLDA tells gender on UTKFace", function(path)
    local faces = fl.load(path, { target = "gender" }):sample(3000) | fl.resize() | fl.extract.lbp()
    assert.is_true(
      fl.evaluate(fl.scale() | fl.project.klda() | fl.train.svm(), faces, { folds = 2 }).accuracy
        > 0.8
    )
  end)

  with("orca/train_pyrim10.0", "text, ARFF and LIBSVM files of one data set agree", function(path)
    local text = fl.load(path, { target = -1 })
    for _, extension in ipairs { "-0.arff", "-0.libsvm" } do
      local other = fl.load((path:gsub("%.0$", extension)))
      support.near(text:matrix(), other:matrix(), 1e-12)
      support.near(text:labels(), other:labels(), 0)
    end
  end)

  for name, shape in pairs {
    ["mat/ORL_32x32.mat"] = { 400, 1024, 40 },
    ["mat/colon.mat"] = { 62, 2000, 2 },
    ["mat/COIL20.mat"] = { 1440, 1024, 20 },
    ["tables/arrhythmia.data"] = { 452, 279, 13 },
  } do
    with(name, name .. " has its published size", function(path)
      local data = fl.load(path, { target = path:find("tables") and -1 or nil })
      assert.same(shape, { #data, #data:names(), #data:labels():distinct() })
    end)
  end
end)
