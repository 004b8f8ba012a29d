-- The code in the manual.
local core = require "facelab.core"
local fl = require "facelab"
local manual = require "facelab.manual"
local support = require "support"
local util = require "facelab.util"

describe("the manual", function()
  local function runs(code, name, environment)
    local quiet = { print = function(...) return util.map({ ... }, tostring) end, help = fl.help }
    local original = io.stdout
    finally(function() io.stdout = original end) -- luacheck: ignore 122
    io.stdout = io.open("manual.txt", "w") -- luacheck: ignore 122
    assert(
      load(
        code,
        "=" .. name,
        "t",
        setmetatable(environment or {}, { __index = util.copy(_G, quiet) })
      )
    )()
  end

  for _, entry in ipairs(util.copy(manual.entries)) do
    if entry.example and (entry.name ~= "fl.detect" or support.has_detector) then
      it("has a working example of " .. entry.name, function()
        assert.has_no.errors(function() runs(entry.example, entry.name) end)
      end)
    end
  end

  for _, page in ipairs(util.join({ "../README.md" }, core.list_folder(support.root .. "/docs"))) do
    if
      page:find("%.md$")
      and page ~= "reference.md"
      and support.read(support.root .. "/docs/" .. page):find("```lua")
    then
      it("has working code in " .. page, function()
        if support.sanitized then return pending("it is slow under the sanitizers") end
        local variables = {}
        for code in support.read(support.root .. "/docs/" .. page):gmatch("```lua\n(.-)```") do
          assert.has_no.errors(function() runs(code, page, variables) end)
        end
      end)
    end
  end

  it("has an entry for every public function", function()
    for name, value in pairs(fl) do
      for member, each in pairs(type(value) == "table" and value or { value }) do
        assert.is_true(type(each) ~= "function" or manual.index[each] ~= nil, name .. " " .. member)
      end
    end
  end)

  it("has a reference page that is up to date", function()
    local _, made = support.facelab([[-e 'io.write(require("facelab.show.reference")(), "\n")']])
    assert.is_true(
      made == support.read(support.root .. "/docs/reference.md") .. "\n",
      "run scripts/docs"
    )
  end)
end)
