-- Spoils the manifests of .flab files at random, then loads and uses them. Errors are fine; a crash is not.
--   flab.lua SECONDS FILE...
local core = require "facelab.core"
local fl = require "facelab"

local people = fl.simulate.ordinal { rows = 20, features = 4 }

local function spoil(manifest)
  local at, change = math.random(#manifest), math.random(3)
  local pattern = ({ "%-?%d+", '"%d+_[%w_]*"', "true" })[change]
  local others = {}
  for found in manifest:gmatch(pattern) do
    others[#others + 1] = found
  end
  local replacement = change == 3 and "false"
    or math.random(4) == 1 and change == 1 and math.random(-1, 5000)
    or others[math.random(#others + 1)]
  return manifest:sub(1, at) .. manifest:sub(at + 1):gsub(pattern, tostring(replacement), 1)
end

local function use(value)
  pcall(tostring, value)
  pcall(function() return value:predict(people) end)
  pcall(function() return value:by("gender") end)
  for _, case in ipairs(rawget(value, "models") or {}) do
    pcall(function() return case.model:scores(case.data), case.model:probabilities(case.data) end)
  end
end

local deadline, runs = fl.clock() + tonumber(arg[1]), 0
while fl.clock() < deadline do
  local arrays = core.read_arrays(arg[math.random(2, #arg)], "flab")
  arrays[1].plain = true
  for _ = 1, math.random(4) do
    arrays[1].value = spoil(arrays[1].value)
  end
  core.write_arrays("spoilt.flab", "zip", arrays)
  pcall(function() use(fl.load("spoilt.flab")) end)
  runs = runs + 1
end
print(("Done %d runs"):format(runs))
