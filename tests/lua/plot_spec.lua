local fl = require "facelab"
local support = require "support"

local people = fl.simulate.ordinal { rows = 60, features = 6 }:bin { 20, 40 }
local dims = fl.vary { 2, 4, 6 }
local curves = fl.evaluate(
  { LAR = fl.select.lar { dims = dims } | fl.train.ohrank(), all = fl.train.ridge() },
  people
)
local moons = fl.simulate.moons { rows = 60 }

-- What is drawn, as SVG and as text.
local function drawn(value, options)
  options = options or {}
  fl.save({ value, options }, "plot.flab")
  local status, text, errors = support.facelab([[-e 'fl.plot(table.unpack(fl.load "plot.flab"))']])
  assert.same({ 0, "" }, { status, errors })
  options.file = "plot.svg"
  fl.plot(value, options)
  return support.read("plot.svg"), text
end

describe("each kind of plot is labelled, as a picture and as text:", function()
  local crops = fl.simulate.faces { subjects = 3, each = 4 } | fl.align()
  local grid = fl.evaluate(
    fl.select.lar { dims = dims } | fl.train.ridge { ridge = fl.vary { 1, 100 } },
    people
  )
  for name, case in pairs {
    curve = { curves, {}, "MAE (age groups)", "LAR", "all" },
    bars = { curves, { kind = "bars" }, "LAR, dims = 4", ("%.3f"):format(curves[1].mae) },
    heatmap = { grid, {}, "ridge", ("%.3f"):format(grid[6].mae) },
    cumulative = { curves, { kind = "cumulative" }, "error allowed" },
    predicted = { curves, { kind = "predicted" }, "predicted age" },
    confusion = { curves, { kind = "confusion" }, "true age" },
    roc = { fl.evaluate(fl.train.svm(), moons), { kind = "roc" }, "AUC 0." },
    scatter = { people, {}, "x1", "x2", "age" },
    ["one feature"] = { moons | fl.project.lda(), {}, "spread at random" },
    scatter3d = { fl.simulate.swiss_roll { rows = 50 }, { kind = "scatter3d" }, "class 4" },
    graph = { people | fl.graph(), {}, "pca1" },
    histogram = { people, { x = "gender" }, "gender", "rows" },
    spectrum = { fl.project.pca():fit(people), {}, "eigenvalue" },
    locations = {
      (fl.extract.hog() | fl.select.fisher { dims = 5 }):fit(crops),
      {},
      "5 selected features",
    },
    lists = { { up = { 1, 2, 3 }, down = { 3, false, 1 } }, {}, "up", "down" },
    ["named bars"] = { { small = 1, large = 5 }, { kind = "bars" }, "large" },
    panels = {
      { fl.panel(moons, { title = "First" }), fl.panel(curves, { title = "Second" }) },
      {},
      "First",
      "Second",
    },
  } do
    it(name, function()
      local svg, text = drawn(case[1], case[2])
      for k = 3, #case do
        support.contains(svg, case[k])
        support.contains(text, case[k])
      end
    end)
  end

  it("a contact sheet says which file it went to", function()
    local svg, text = drawn(crops, { captions = "gender" })
    support.contains(svg, "<image")
    assert.equal(12, select(2, svg:gsub(">[FM]<", "")))
    assert.equal("\137PNG", support.read(text:match("written to (%S+)")):sub(1, 4))
  end)
end)

describe("a plot", function()
  it("keeps a long title as text, and has no control characters", function()
    local _, text = drawn(curves, { title = ("word "):rep(20) .. "last" })
    support.contains(text, "last")
    assert.is_nil(text:find("\f"))
  end)

  it("keeps a long line's ends, spikes and gaps when it is thinned to pixels", function()
    local points = {}
    for i = 1, 1000 do
      points[i] = { i, i == 333 and 9 or i == 334 and -9 or i ~= 700 and math.sin(i) }
    end
    local thin = require("facelab.core").thin_line(points, 20)
    local y = thin:columns(2)
    assert.is_true(#thin < 50)
    assert.same(
      { 1, 1000, -9, 9, 1 },
      { thin:get(1, 1), thin:get(#thin, 1), y:min(), y:max(), #y - y:count() }
    )
  end)

  it("goes to PNG, PDF and a script that stands alone", function()
    for _, extension in ipairs { "png", "pdf", "gp" } do
      fl.plot(math.sin, { file = "sine." .. extension })
    end
    assert.same(
      { "\137PNG", "%PDF" },
      { support.read("sine.png"):sub(1, 4), support.read("sine.pdf"):sub(1, 4) }
    )
    assert.equal(
      support.read("sine.png") .. "\n",
      (select(2, support.shell("gnuplot sine.gp; echo")))
    )
  end)

  it("speaks each terminal's image protocol", function()
    for terminal, opening in pairs { sixel = "\27P", kitty = "\27_Ga=T", iterm = "\27]1337;File=" } do
      support.contains(
        select(
          2,
          support.shell(
            ("FACELAB_TERMINAL=%s %s -e 'fl.plot{1, 2}'"):format(terminal, support.program)
          )
        ),
        opening
      )
    end
  end)

  it("keeps titles, labels and file names as text", function()
    local nasty = "`touch ran` \"; system 'touch ran'\nEND face_id @x 100%s \\ é"
    fl.plot(
      { [nasty] = 2, ["5%s `id`"] = 1 },
      { kind = "bars", title = nasty, xlabel = nasty, file = "|touch ran.svg" }
    )
    assert.equal(
      2,
      select(2, support.read("|touch ran.svg"):gsub("END face_id @x 100%%s \\ é", ""))
    )
    support.contains(support.read("|touch ran.svg"), "5%s `id`")
    assert.is_false(support.exists("ran") or support.exists("ran.svg"))
  end)

  it("passes on gnuplot's error, and leaves the old file", function()
    support.write("old.png", "precious")
    support.fails(
      function() fl.gnuplot("plot nonsense(x)", { file = "old.png" }) end,
      "gnuplot",
      "undefined function: nonsense"
    )
    assert.equal("precious", support.read("old.png"))
    support.fails(function() fl.plot(curves, { kind = "curves" }) end, "did you mean 'curve'")
  end)

  it("draws a plot the same whatever came before it, and ignores ~/.gnuplot", function()
    support.write(".gnuplot", "set label 'theirs' at 1, 1; set linetype 1 lw 9\n")
    local plain = "fl.plot{1, 3} for _, kind in ipairs{'png', 'svg'} do "
      .. "fl.plot({1, 3}, {file = NAME .. '.' .. kind}) end"
    support.write("first.lua", "NAME = 'first' " .. plain)
    support.write("later.lua", [[
      NAME = "later"
      local faces, people = fl.simulate.faces { subjects = 2 }, fl.simulate.ordinal { rows = 30 }
      fl.plot({ people, fl.panel(people, { kind = "scatter3d" }), faces }, { file = "busy.png" })
      os.execute("pkill -KILL -x gnuplot -P $PPID")
      pcall(fl.plot, { 1, 2 }, { file = "racing.png" })
      fl.plot(people, { file = "busy.svg", title = "Busy", width = 300 })
      fl.plot(faces, { file = "busy.pdf" })
      fl.gnuplot("set linetype 1 lw 7; set fit quiet; plot x", { file = "raw.png" })
    ]] .. plain)
    local function shown(name)
      local status, text = support.shell(("HOME=$PWD %s %s.lua"):format(support.program, name))
      return { status, text, support.read(name .. ".png"), support.read(name .. ".svg") }
    end
    assert.same(shown("first"), shown("later"))
    assert.is_nil(support.read("later.svg"):find("theirs"))
  end)

  it("says what to install if gnuplot is missing", function()
    local status, output, errors = support.shell(
      "PATH=/nowhere " .. support.program .. " -e 'print(#fl.simulate.moons()) fl.plot{1}'"
    )
    assert.same({ 1, "400\n" }, { status, output })
    support.contains(errors, "gnuplot-nox")
  end)
end)
