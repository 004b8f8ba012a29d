-- What every step must do. A new step is tested here as soon as it is declared.
local fl = require "facelab"
local step = require "facelab.fit.step"
local support = require "support"
local util = require "facelab.util"

local people = fl.simulate.ordinal { rows = 40, features = 6 }:bin { 20, 40 }
local faces = fl.simulate.faces { subjects = 4, each = 3 }
local crops = faces | fl.align { width = 24, height = 28 }

support.write("flat.pgm", support.pgm(96, 116, function() return 90 end))
support.write("flat.pts", support.pts(faces.images.landmarks:row(1)))

local ARGUMENTS = {
  concat = { { fl.scale(), fl.project.pca { dims = 2 } } },
  fuse = { { fl.train.ridge(), fl.train.ohrank() } },
  ensemble = { fl.train.ohrank(), { members = 3 } },
}

local function construct(name, extra)
  local family, member = name:match("^(.*)%.(.*)$")
  local arguments = util.copy(ARGUMENTS[name] or { {} })
  arguments[#arguments] = util.copy(arguments[#arguments], extra)
  return (family and fl[family][member] or fl[name])(table.unpack(arguments))
end

-- What a model makes of data, as a matrix with a row for each row.
local function output(model, data)
  if step.predicts(model) then return fl.matrix(model:predict(data)) end
  local made = data | model
  if #made:names() > 0 then return made:matrix() end
  return model.name == "detect" and made.images.landmarks:fill(-1)
    or (made | fl.resize() | fl.extract.pixels()):matrix()
end

local function changed(change)
  local rows, labels = people:matrix():rows(), people:column("age")
  change(rows, labels)
  return fl.dataset { features = rows, target = labels, kind = "ordinal" }
end

local AWKWARD = {
  ["one row"] = people:take { 1 },
  ["two rows"] = people:take { 1, 2 },
  ["one class"] = people:where(function(row) return row.age == 1 end),
  ["one feature"] = people:with { features = "x1" },
  ["duplicate rows"] = people:take { 1, 1, 1, 1, 1, 1, 1, 2, 2, 3, 4, 5, 6, 7, 8, 9 },
  ["identical rows"] = changed(function(rows)
    for i in ipairs(rows) do
      rows[i] = rows[1]
    end
  end),
  ["constant and duplicate columns"] = changed(function(rows)
    for _, row in ipairs(rows) do
      row[1], row[3] = 7, row[2]
    end
  end),
  ["huge values"] = changed(function(rows)
    for _, row in ipairs(rows) do
      row[1] = row[1] * 1e60
    end
  end),
  ["unlabelled rows"] = people:unlabel { keep = 0.5 },
}

-- A finite answer, or a message of ours that names the step.
local function answers_or_explains(name, data)
  local ok, result = pcall(function() return output(construct(name):fit(data), data) end)
  if not ok then return assert.matches("^" .. name:gsub("%p", "%%%0") .. ": [^%[]+$", result) end
  assert.equal(#data, #result)
  assert.equal(1, fl.matrix(result:abs():lt(math.huge):list()):min())
end

for _, name in ipairs(util.keys(step.declarations)) do
  local declaration = step.declarations[name]
  local takes_images = declaration.input == "images"
  local data = not takes_images and people
    or (name:find("^extract") and name ~= "extract.aam" or name == "warp") and crops
    or faces
  if not declaration.fingerprint and (name ~= "detect" or support.has_detector) then
    describe(name, function()
      it("gives the same result from the same seed, and after saving", function()
        local model = construct(name):fit(data, { seed = 5 })
        fl.save(model, "model.flab")
        support.near(output(model, data), output(construct(name):fit(data, { seed = 5 }), data), 0)
        support.near(output(model, data), output(fl.load("model.flab"), data), 0)
      end)

      it("gives a row the same output whatever the other rows are", function()
        local model = construct(name):fit(data)
        local all = output(model, data)
        support.near(all:take { 5 }, output(model, data:take { 5 }), 1e-4)
        support.near(all:take { 9, 2, 2 }, output(model, data:take { 9, 2, 2 }), 1e-4)
      end)

      it("names an unknown option, no rows, and the wrong kind of data", function()
        support.fails(
          function() construct(name, { unlabeled = false }) end,
          "fl." .. name,
          "did you mean 'unlabelled'"
        )
        if declaration.learns then
          support.fails(function() construct(name):fit(data:take {}) end, "no rows")
        end
        if declaration.input ~= "any" then
          support.fails(
            function() construct(name):fit(takes_images and people or faces) end,
            name .. ": it needs"
          )
        end
      end)

      it("prints as the code that makes it", function()
        local code = tostring(construct(name))
        assert.equal(
          step.code(construct(name), true),
          step.code(load("return " .. code, "code", "t", { fl = fl })(), true)
        )
        assert.is_truthy(tostring(construct(name):fit(data)):find(name, 1, true))
      end)

      if takes_images then
        it("copes with one image, and with a flat one", function()
          answers_or_explains(name, data:take { 1 })
          answers_or_explains(name, fl.load("flat.pgm") | fl.align { width = 24, height = 28 })
        end)
        return
      end

      for _, case in ipairs(util.keys(AWKWARD)) do
        it("copes with " .. case, function() answers_or_explains(name, AWKWARD[case]) end)
      end

      it("names a missing value, and a wrong count of features", function()
        if name ~= "impute" and name ~= "encode" then
          local holed = changed(function(rows)
            for _, row in ipairs(rows) do
              row[2] = false
            end
          end)
          support.fails(
            function() output(construct(name):fit(holed), holed) end,
            "column 'x2'",
            "fl.impute()"
          )
        end
        if declaration.learns then
          local narrow = fl.dataset { features = people:matrix():slice(1, 5, 1, 4) }
          support.fails(
            function() output(construct(name):fit(people), narrow) end,
            "takes 6 features, and the data has 4"
          )
        end
      end)

      if declaration.nested then
        it("has the same first features for any dims", function()
          local few, many =
            output(construct(name, { dims = 1 }):fit(data), data),
            output(construct(name, { dims = 4 }):fit(data), data)
          support.near(few, many:columns(1), 1e-4)
        end)
      end
    end)
  end
end
