-- The example scripts.
local core = require "facelab.core"
local fl = require "facelab"
local support = require "support"
local util = require "facelab.util"

describe("the example", function()
  fl.save(fl.simulate.ordinal { rows = 120 }, "people.csv")
  local function runs(arguments)
    local status, output, errors = support.facelab("--example " .. arguments)
    assert.equal(0, status, errors)
    assert.matches("%d%.%d", output)
    return output
  end

  for _, file in ipairs(core.resource("examples")) do
    local name = file:gsub("%.lua$", "")
    if name ~= "train-age" and name ~= "predict" then
      it(name .. " runs on simulated faces and on a table", function()
        if support.sanitized and name ~= "fusion" then
          return pending("it is slow under the sanitizers")
        end
        local size = (name == "gender-study" or name == "bootstrap") and " subjects=30"
          or " subjects=8 rows=48"
        assert.matches("[Ss]ynthetic", runs(name .. size))
        if name ~= "projections" and name ~= "best-age" and name ~= "best-gender" then
          runs(name .. " people.csv")
        end
      end)
    end
  end

  it("train-age saves a model that predict uses", function()
    local faces = fl.simulate.faces { subjects = 10, each = 4 }
    support.write_faces(
      faces,
      "photos",
      function(subject, age, _, i)
        return ("%03dA%02d%s"):format(subject, age, string.char(97 + i % 4))
      end,
      "photos"
    )
    runs("train-age photos age.flab landmarks=files")
    local lines = util.split(
      select(2, support.facelab("--example predict age.flab photos/001*.pgm sheet=sheet.png")),
      "\n"
    )
    local age, low, high = lines[2]:match(",([%d.]+),([%d.]+),([%d.]+)$")
    assert.same({ "file,age,low,high", 6 }, { lines[1], #lines })
    assert.is_true(
      tonumber(low) <= tonumber(age)
        and tonumber(age) <= tonumber(high)
        and support.exists("sheet.png")
    )
  end)
end)
