-- The command line, the examples, and the code in the manual.
local core = require "facelab.core"
local fl = require "facelab"
local manual = require "facelab.manual"
local support = require "support"
local util = require "facelab.util"

describe("the program", function()
  it("runs scripts, -e and piped input as lua5.4 does", function()
    support.write("args.lua", "#!/usr/bin/env facelab\nprint(x, arg[0], #arg, ...)")
    assert.same({ 0, "1\targs.lua\t2\ta\t-e\n", "" }, { support.facelab("-e x=1 args.lua a -e") })
    assert.same({ 0, "b\n", "" }, { support.facelab("- b", "print(...)") })
    assert.same({ 0, "3\n", "" }, { support.facelab("--threads 3", "print(fl.threads())") })
    assert.same({ 0, "1\n2\n", "" }, { support.facelab("-i -e 'x = 1 print(x)'", "x + 1") })
    assert.equal(7, (support.facelab("-e 'os.exit(7)'")))
    assert.matches("^facelab " .. fl.version, (select(2, support.facelab("--version"))))
  end)

  it("fails with the place in the user's script, on standard error", function()
    support.write("bad.lua", "\nfl.select.plo{dim = 3}")
    assert.same(
      { 1, "", "facelab: bad.lua:2: fl.select.plo has no option 'dim'; did you mean 'dims'?\n" },
      { support.facelab("bad.lua") }
    )
    support.contains(
      select(3, support.facelab("-e 'fl.select.fishr()'")),
      "did you mean fl.select.fisher?"
    )
    assert.equal(2, (support.facelab("--nonsense")))
    support.contains(select(3, support.facelab("--example age-stdy")), "did you mean 'age-study'")
  end)

  it("prints whole tables, without colour, into a pipe", function()
    local _, output = support.facelab(
      "-e 'fl.show(fl.evaluate(fl.train.ridge{ridge = fl.vary(fl.range(1, 60))}, fl.simulate.ordinal()))'"
    )
    assert.same({ 60 }, { select(2, output:gsub("ridge +%d+ +300", "")), output:find("\27") })
  end)

  it("is the same library in stock lua5.4", function()
    if support.sanitized then return pending("lua5.4 is not built with the sanitizers") end
    local code =
      "local fl = require 'facelab' print(fl.evaluate(fl.train.ohrank(), fl.simulate.ordinal()).mae)"
    local status, output =
      support.shell(("LUA_CPATH='%s/?.so;;' lua5.4 -"):format(support.build), code)
    assert.same({ 0, (select(2, support.facelab("-", code))) }, { status, output })
  end)
end)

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
        local on_faces = not support.sanitized or name == "fusion" or name == "gender-lopo"
        if on_faces then
          assert.matches(
            "[Ss]ynthetic",
            runs(
              name
                .. (
                  (name == "gender-study" or name == "bootstrap") and " subjects=30"
                  or " subjects=8 rows=48"
                )
            )
          )
        end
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
    local _, made =
      support.facelab([[-e 'io.write(require("facelab.show.help").reference(), "\n")']])
    assert.is_true(
      made == support.read(support.root .. "/docs/reference.md") .. "\n",
      "run scripts/docs"
    )
  end)
end)
