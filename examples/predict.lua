-- Estimates ages with a model from the example train-age. Prints file, age and a 90% interval as CSV;
-- a photograph in which no face is found gets empty cells.
--
--   facelab --example predict MODEL.flab PHOTO or FOLDER... [sheet=PICTURE.png]
local fl = require "facelab"
local study = require "facelab.study"

local given = study.arguments(arg, { "sheet" })
assert(given[2], "usage: facelab --example predict MODEL.flab PHOTO...")
local saved = fl.load(given[1])
assert(saved.model and saved.interval, given[1] .. " was not written by the example train-age")

local photos = fl.load { table.unpack(given, 2) }
local ages, interval = saved.model:predict(photos), saved.interval

---@param age number
---@param factor number
---@return number
local function bound(age, factor)
  return math.max((age + interval.softening) * factor - interval.softening, 0)
end

print("file,age,low,high")
local captions = {}
for i, file in ipairs(photos:column("file")) do
  local age = ages[i]
  local low, high = age and bound(age, interval.low), age and bound(age, interval.high)
  print(study.csv_text(file) .. (age and (",%g,%.1f,%.1f"):format(age, low, high) or ",,,"))
  captions[i] = age and ("%g (%.0f to %.0f)"):format(age, low, high) or "no face"
end

if given.sheet then
  fl.plot(
    photos,
    { captions = captions, count = math.min(#photos, 96), landmarks = false, file = given.sheet }
  )
end
