-- The command line.
local fl = require "facelab"
local support = require "support"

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
