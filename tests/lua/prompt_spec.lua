-- The prompt, on a real terminal that tmux provides.
local support = require "support"

local TMUX = "tmux -u -S tmux.socket -f /dev/null "

local function tmux(command) return (select(2, support.shell(TMUX .. command .. "; echo"))) end
local function screen(flags)
  return (tmux("capture-pane -p -J -S -200 " .. (flags or "")):gsub("%s+$", ""))
end
local function press(keys) tmux("send-keys " .. keys) end
local function type_(text) tmux("send-keys -l " .. support.quote((text:gsub(";$", "\\;")))) end

local function await(pattern)
  for _ = 1, 1500 do
    if screen():find(pattern) then return screen() end
    os.execute("sleep 0.02")
  end
  error(("%q never appeared in:\n%s"):format(pattern, screen()))
end

local function clear()
  press("C-u C-l")
  for _ = 1, 1500 do
    tmux("clear-history")
    if screen() == "fl>" then return end
  end
end

-- Enters a line, and gives what it printed.
local function enter(line)
  clear()
  type_(line)
  press("Enter")
  return (await("\nfl>$"):match("^[^\n]*\n(.-)\n?fl>$"))
end

local function start(environment)
  tmux(
    ("new-session -d -x 80 -y 24 %s"):format(
      support.quote(("env LANG=C.UTF-8 PAGER=cat %s %s"):format(environment or "", support.program))
    )
  )
  return await("fl>$")
end

describe("the prompt", function()
  before_each(function() start() end)
  after_each(function()
    tmux("kill-server")
    os.remove("tmux.socket")
  end)

  it("greets in two lines, prints values, and mutes after a semicolon", function()
    assert.matches("^facelab [^\n]+\n[^\n]*tour%(%)[^\n]*help%(%)[^\n]*\nfl>$", screen())
    assert.same({ "3", "6", "", "7" }, { enter("1 + 2"), enter("_ * 2"), enter("7;"), enter("_") })
    assert.equal("{1, 2, a = {b = true}}", enter("{1, 2, a = {b = true}}"))
  end)

  it("keeps locals, continues pipelines, and survives a variable called table", function()
    enter("local x, y = 1, 2; table, select, string = 3, 4, 5")
    assert.equal("10", enter("x + y + table + select"))
    enter("p = fl.scale()")
    enter("| fl.sqrt()")
    assert.equal("fl.scale() | fl.sqrt()", enter("p"))
    assert.equal("fl.scale() | fl.sqrt() | fl.train.ridge()", enter("| fl.train.ridge()"))
    assert.matches("300 rows", enter("fl.simulate.ordinal()"))
    assert.matches("\n +p +fl.scale%(%)", enter("who()"))
  end)

  it("explains a mistake in a line, with the traceback on request", function()
    enter("faces = fl.simulate.moons()")
    assert.equal("error: there is no variable 'facs'; did you mean faces?", enter("facs"))
    assert.matches("did you mean faces:split%?$", enter("faces:splt()"))
    assert.matches("no method 'filter'; faces has .*where", enter("faces:filter()"))
    assert.matches("stack traceback", enter("traceback()"))
  end)

  it("never floods", function()
    enter("t = {} t.t = t for i = 1, 1e5 do t[i] = {i} end")
    for _, line in ipairs {
      "t",
      "fl.simulate.ordinal{features = 500}",
      "fl.simulate.ordinal{features = 500}:matrix()",
      "('x'):rep(1e6)",
    } do
      local output = enter(line)
      assert.is_true(#output < 2500 and select(2, output:gsub("\n", "")) < 25, output)
      assert.is_truthy(output:find("not shown") or output:find("%d+ more"), output)
    end
  end)

  it("completes names, options, columns and paths, without running code", function()
    support.write("unusual.csv", "")
    enter(
      "data = fl.simulate.ordinal() trap = setmetatable({}, {__index = function() os.exit(1) end})"
    )
    for typed, completed in pairs {
      ["fl.select.ran"] = "fl.select.rankboost",
      ["data:desc"] = "data:describe",
      ["fl.select.plo{dims = 3, lam"] = "fl.select.plo{dims = 3, lambda =",
      ["fl.evaluate(fl.scale(), data, {rep"] = "fl.evaluate(fl.scale(), data, {repeats =",
      ['data:with{target = "gen'] = 'data:with{target = "gender"',
      ['fl.train.svm{kernel = "p'] = 'fl.train.svm{kernel = "polynomial"',
      ['fl.load("unus'] = 'fl.load("unusual.csv"',
      ['fl.load("./unus'] = 'fl.load("./unusual.csv"',
      ['fl.load("/pro'] = 'fl.load("/proc/',
      ["trap.x.y"] = "trap.x.y",
    } do
      clear()
      type_(typed)
      press("Tab")
      assert.is_truthy(await("fl> " .. completed:gsub("%p", "%%%0") .. "$"))
    end
  end)

  it("gives help", function()
    assert.matches("equation 11.*eta = 10.*Example", enter("?plo"))
    assert.matches("fl.project.klda", enter('help "discriminant"'))
  end)

  it("stops work with Ctrl-C and keeps the variables; at the prompt it clears the line", function()
    enter("data = fl.simulate.ordinal{rows = 3000}")
    for _, work in ipairs {
      "fl.evaluate(fl.train.ohrank(), data, {repeats = 1000})",
      "print('s left') while true do end",
      "print('s left') coroutine.wrap(function() while true do end end)()",
    } do
      clear()
      type_(work)
      press("Enter")
      await("\n[^\n]*[%%s] [el][ve][af][lt]")
      press("C-c")
      await("error: interrupted\nfl>$")
    end
    type_("for i = 1, 2 do")
    press("Enter")
    await("%.%.>$")
    type_("oops")
    press("C-c")
    await("\nfl>$")
    assert.equal("3000", enter("#data"))
  end)

  it("takes a paste with prompts and output in it", function()
    support.write(
      "paste.txt",
      "fl> a = 20\nfl> function twice(x)\n..>   return 2 * x\n..> end\nfl> twice(a)\n40\nfl> twice(a) + 2"
    )
    tmux("load-buffer paste.txt")
    tmux("paste-buffer -p")
    press("Enter")
    assert.is_truthy(await("\n40\n42\nfl>$"))
  end)

  it("remembers whole blocks in another shell, and reads the init file", function()
    for _, line in ipairs { "do", "print(greeting .. '!')", "end" } do
      type_(line)
      press("Enter")
    end
    await("error")
    support.write("facelab/init.lua", "greeting = 'hello'")
    finally(function() os.remove("facelab/init.lua") end)
    start()
    press("Up Enter")
    assert.is_truthy(await("hello!"))
  end)

  it("saves a script that replays", function()
    for _, line in ipairs {
      "local n = 3",
      "nonsense()",
      "p = fl.scale()",
      "| fl.sqrt()",
      "p",
      "n * 2",
      "?scale",
      "print(_ + 1)",
      "save_script 'replay.lua'",
    } do
      enter(line)
    end
    assert.same({ 0, "fl.scale() | fl.sqrt()\n6\n7\n", "" }, { support.facelab("replay.lua") })
  end)

  it("uses colour unless NO_COLOR is set", function()
    assert.matches("\27%[", screen("-e"))
    start("NO_COLOR=1")
    enter("fl.simulate.moons()")
    assert.is_nil(screen("-e"):find("\27%["))
  end)

  it("gives a tour", function()
    if support.sanitized then return pending("it is slow under the sanitizers") end
    type_("tour()")
    for stop = 1, 9 do
      press("Enter")
      await(stop .. " of 9.*" .. (stop < 9 and "q stops:$" or "That is all"))
    end
    assert.is_nil(screen():find("error"))
  end)
end)
