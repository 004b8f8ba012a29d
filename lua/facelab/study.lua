-- What the examples share: their command line, their data, and where their pictures go.
local core = require "facelab.core"
local fl = require "facelab.init"
local hints = require "facelab.hints"
local progress = require "facelab.progress"
local util = require "facelab.util"

local study = {}

local LOAD_OPTIONS =
  { "target", "subject", "features", "kind", "annotations", "encoding", "delimiter", "decimal" }
local COMMON = util.join(LOAD_OPTIONS, { "rows", "seed", "subjects", "pictures", "checkpoint" })

---The words of a command line: paths by position, and name=value settings by name.
---@param words string[]
---@param own? string[] the settings that this example has, beside the common ones
---@return table
function study.arguments(words, own)
  local given, names = {}, util.join(own or {}, COMMON)
  for _, word in ipairs(words) do
    local name, value = word:match("^([%a_]+)=(.*)$")
    if name and not core.file_kind(word) then
      if not util.positions(names)[name] then
        util.fail("there is no setting '%s'%s", name, hints.suggest(name, names))
      end
      given[name] = tonumber(value) or value
    else
      given[#given + 1] = word
    end
  end
  return given
end

---@param data Dataset
---@param name string
---@return boolean
function study.has(data, name) return util.positions(util.pluck(data.columns, "name"))[name] ~= nil end

---The folder or table that was given, or else simulated faces. A gender.csv in the folder is joined.
---@param given table
---@param target? string the one that the example is about, if the data has it
---@return Dataset
function study.data(given, target)
  local data
  if given[1] then
    local options, genders = {}, given[1] .. "/gender.csv"
    for _, name in ipairs(LOAD_OPTIONS) do
      options[name] = given[name]
    end
    options.annotations = options.annotations or core.file_kind(genders) and genders
    data = fl.load(given[1], options)
  else
    print("These faces are synthetic drawings, so the figures say nothing about real ones.")
    print(
      "To run on real data, add a folder of photographs, such as FG-NET, or a table to the command.\n"
    )
    data = fl.simulate.faces { subjects = given.subjects, seed = given.seed }
  end
  if target and not given.target and (study.has(data, target) or data.images) then
    data = data:with { target = target }
  end
  if not data.target and not data.images then
    data = data:with { target = -1 }
    progress.say(
      "No column has a target's usual name, so the last, %s, is taken; target=NAME chooses another.",
      data.target
    )
  end
  return given.rows and data:sample(given.rows, { seed = given.seed }) or data
end

---Whether the images are cropped round the face already, judging by a few.
---@param data Dataset
---@return boolean
local function are_crops(data)
  local detector = core.find_module("dlib")
  if not detector then return true end
  return (core.detect(detector, data:sample(9).images):columns(2):median() or 1) > 0.6
end

---The steps that make these images into crops of one size.
---@param data Dataset
---@return table
function study.cropper(data)
  return data.images.landmarks and fl.align()
    or are_crops(data) and fl.resize()
    or fl.detect() | fl.align()
end

---Photographs with landmarks, from their files or else from the detector.
---@param data Dataset
---@return Dataset
function study.landmarks(data)
  return data.images and not data.images.landmarks and data | fl.detect() or data
end

---Faces as crops; a table as it is.
---@param data Dataset
---@return Dataset
function study.crops(data) return data.images and data | study.cropper(data) or data end

---What to put first in a pipeline: the descriptor for crops, or fl.impute for a table; then fl.scale.
---@param data Dataset
---@param descriptor? table
---@return table
function study.features(data, descriptor)
  return (data.images and descriptor or fl.impute()) | fl.scale()
end

---The age paper's protocols. By default, FG-NET's: 11 age groups, BIF and five folds. With protocol=groups,
---that of Images of Groups: 7 age groups, GIST, and 6,000 labelled, 1,000 unlabelled and 2,000 test rows.
---@param given table
---@return Dataset data
---@return table features the steps to put first
---@return table options for fl.evaluate
function study.age_protocol(given)
  local data, options =
    study.data(given, "age"), { seed = given.seed, checkpoint = given.checkpoint }
  if given.protocol == nil then
    data = study.crops(data.images and data:bin(fl.range(5, 50, 5)) or data)
    return data, study.features(data, fl.extract.bif()), options
  end
  if given.protocol ~= "groups" then util.fail("protocol must be groups, or be left out") end
  print("The Images of Groups protocol, with this data standing in for that set.\n")
  data, options.test = study
    .crops(data:sample(9000):bin { 3, 8, 13, 20, 37, 66 })
    :split { test = 2 / 9, seed = given.seed }
  return data:unlabel { keep = 6 / 7 }, study.features(data, fl.extract.gist()), options
end

---The gender paper's protocol: alternating halves, three men to each woman, and as many black people as white.
---@param given table
---@return Dataset data
---@return table options for fl.evaluate
function study.gender_protocol(given)
  local data, ratios = study.crops(study.data(given, "gender")), {}
  if data.images then ratios.gender = { M = 3, F = 1 } end
  if data.images and study.has(data, "race") then
    local races = util.positions(data:column("race"))
    ratios.race = races.white and races.black and { white = 1, black = 1 }
      or races.W and races.B and { W = 1, B = 1 }
      or nil
  end
  if given[1] and not study.has(data, "id_num") then
    print("The MORPH-II protocol, with this data standing in for that set.\n")
  end
  return data,
    { folds = fl.halves { ratios = ratios }, seed = given.seed, checkpoint = given.checkpoint }
end

---The best age estimator found so far, for photographs with landmarks. docs/results.md says how it was chosen.
---@return table
function study.age_recipe()
  local evened = fl.sqrt() | fl.scale()
  local shape_free = fl.align { width = 80, height = 84, eye_x = 0.305, eye_y = 0.24 } | fl.warp()
  return fl.mirror()
    | fl.concat {
      fl.extract.aam { dims = 150, shape = 1.5 },
      shape_free | fl.concat {
        fl.extract.bif { bands = 4 } | evened,
        fl.extract.hog() | evened,
        weights = { 1, 1 },
      },
      fl.align() | fl.extract.gist { grid = 8 } | evened,
      weights = { 1.5, 2, 0.75 },
    }
    | fl.train.lsrank { gamma = 0.2, ridge = 0.01 }
end

---Leaves one person out at a time or, without subjects, holds out a fifth of the rows once.
---@param pipeline table
---@param data Dataset
---@param given table
---@return Result
function study.hold_out(pipeline, data, given)
  local options =
    { seed = given.seed, checkpoint = given.checkpoint, folds = data.subject and "lopo" }
  if not data.subject then
    data, options.test = data:split { seed = given.seed }
  end
  return fl.evaluate(pipeline, data, options)
end

---Text as one cell of CSV, which a spreadsheet will not run.
---@param text string
---@return string
function study.csv_text(text) return text:find("^[%w_][%w_. /-]*$") and text or core.csv_text(text) end

---Draws in the terminal, and saves NAME.png here or in the folder `pictures`.
---@param given table
---@param name string
---@param value any
---@param options? table
function study.plot(given, name, value, options)
  if not core.find_program("gnuplot") then
    return progress.say("No plot: gnuplot is not installed (on Debian, gnuplot-nox).")
  end
  local file = (given.pictures and given.pictures .. "/" or "") .. name .. ".png"
  fl.plot(value, util.copy(options or {}, { file = file }))
  fl.plot(value, options)
  print(("Saved as %s\n"):format(file))
end

return study
