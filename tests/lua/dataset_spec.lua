local fl = require "facelab"
local support = require "support"

local people = fl.simulate.ordinal { rows = 100, features = 4 }

describe("a dataset", function()
  it("gives its rows and columns back, with false for what is missing", function()
    local data = fl.dataset {
      features = { { 1, 2.5 }, { false, 4 } },
      target = { "b", false },
      subject = { 7, 8 },
    }
    assert.same({ 2, 2, 2 }, { #data, data:shape() })
    assert.same(
      { { false, 4 }, { "b", false }, { 2.5, 4 }, { "x1", "x2" } },
      { data:row(2), data:column("TARGET"), data:column("x2"), data:names() }
    )
    assert.same({ 1, 4 }, { data:describe()[3].missing, data:describe()[4].max })
  end)

  it("names the place of a mistake", function()
    support.fails(function() fl.dataset { features = { { 1, 2 }, { 3 } } } end, "row 2")
    support.fails(function() fl.dataset { features = { { 1, "x" } } } end, "row 1, column 2")
    support.fails(
      function() fl.dataset { features = { { 1 } }, target = { 1, 2 } } end,
      "'target' must be a list of 1 value"
    )
    support.fails(function() people:take { 0 } end, "no row 0")
    support.fails(function() people:column("gendre") end, "did you mean 'gender'")
    support.fails(function()
      people:where(function(row) return row.aeg end)
    end, "did you mean 'age'")
    support.fails(function() people.shape() end, "with a colon")
  end)

  it("explains a column used as a field, and a missing value in a comparison", function()
    local gappy = fl.dataset { features = { { 1 }, { 2 } }, columns = { age = { 3, false } } }
    support.fails(function() return gappy.age end, 'data:column("age")')
    support.fails(function()
      gappy:where(function(row) return row.age < 5 end)
    end, "'age' is missing in row 2")
  end)

  it("has a kind that follows its target", function()
    local function kind(target) return fl.dataset { features = { 1, 2, 3 }, target = target }.kind end
    assert.same(
      { "class", "class", "ordinal", "ordinal" },
      { kind { "a", "b", "c" }, kind { 3, 5, 3 }, kind { 1, 2, 3 }, kind { "8-12", "66+", "0-2" } }
    )
  end)

  it(
    "bins by the count of edges at or below",
    function()
      assert.same(
        { 1, 2, 2, 4, false },
        fl.dataset { features = { 1, 2, 3, 4, 5 }, target = { 4, 5, 9, 15, false } }
          :bin({ 5, 10, 15 })
          :column("target")
      )
    end
  )

  it("never makes a feature of a former target", function()
    local data = people:with { target = "x1" }:with { target = "gender", features = "x*" }
    assert.same({ "x2", "x3", "x4" }, data:names())
    support.fails(function() data:with { features = { "age" } } end, "a former target")
    support.fails(
      function() return data:with { target = "age" } | fl.encode { columns = { "gender" } } end,
      "has been the target"
    )
  end)

  it("splits without a subject in common, and unlabels each class in proportion", function()
    local train, test = people:split { test = 0.3 }
    assert.same({ 70, 30 }, { #train, #test })
    assert.equal(20, #train:matrix("subject"):distinct() + #test:matrix("subject"):distinct())
    local some = people:with { target = "gender" }:unlabel { keep = 0.2 }:labels()
    assert.same({ 10, 10 }, { some:eq(1):sum(), some:eq(2):sum() })
  end)
end)

describe("a model", function()
  local train, test = people:split()

  it("replays the steps that its training data had been through", function()
    local scale = fl.scale():fit(train)
    local model = fl.train.ridge():fit(train | scale)
    assert.same(model:predict(test | scale), model:predict(test))
    assert.same(model:predict(test), (scale | model):predict(test))
    support.fails(
      function() model:predict(test | fl.scale()) end,
      "their scale was fitted on other rows"
    )
    support.fails(function() model:predict(test | fl.sqrt()) end, "made another way")
  end)

  it("matches columns by name", function()
    local model = (fl.scale() | fl.train.ridge()):fit(train)
    assert.same(
      model:predict(test),
      model:predict(test:with { features = { "x3", "x1", "x4", "x2" } })
    )
    support.fails(
      function()
        model:predict(
          fl.dataset { features = { { 1, 2, 3, 4 } }, names = { "x1", "x2", "x3", "z" } }
        )
      end,
      "no feature 'x4'"
    )
  end)

  it("answers in the user's spelling and order", function()
    local labels = {}
    for i, age in ipairs(people:column("age")) do
      labels[i] = age < 20 and "young" or age < 45 and "grown" or "old"
    end
    local data = people:with { columns = { stage = labels }, target = "stage" }
    support.fails(function() data:with { kind = "ordinal" } end, "order = {")
    local ordered = data:with { order = { "young", "grown", "old" } }
    assert.same(people:bin({ 20, 45 }):labels():list(), ordered:labels():list())
    assert.matches("^[ygo]%l+$", fl.train.ridge():fit(ordered):predict(ordered)[1])
  end)

  it("imputes and encodes from the training rows alone", function()
    local function make(rows, kinds)
      return fl.dataset { features = rows, columns = { kind = kinds } }
    end
    local model = (fl.impute { with = "median" } | fl.encode()):fit(
      make({ 1, 2, 9 }, { "b", "a", "b" })
    )
    local made = make({ false, 5 }, { "b", "new" }) | model
    assert.same(
      { { "x1", "kind=a", "kind=b" }, { { 2, 0, 1 }, { 5, 0, 0 } } },
      { made:names(), made:matrix():rows() }
    )
  end)
end)

describe("the | operator", function()
  it("shows the line that was meant", function()
    support.fails(function() return people | fl.scale end, "fl.scale()")
    support.fails(
      function() return fl.scale() | fl.train.ridge():fit(people) end,
      "(fl.scale() | fl.train.ridge()):fit(data)"
    )
    support.fails(function() return people | fl.train.ridge() end, ":fit(data)")
    support.fails(function() return fl.train.ridge() | fl.scale() end, "must come last")
  end)
end)

describe("a matrix", function()
  it("does arithmetic, products and statistics", function()
    local m = fl.matrix { { 1, 2 }, { 3, false }, { 5, 9 } }
    assert.same({ { -1, -2.5 }, { 1, false }, { 3, 4.5 } }, (m - m:mean() + 1):rows())
    assert.same({ { 1, 2 }, { 5, 9 } }, m:take({ 1, 3 }):dot({ { 1, 0 }, { 0, 1 } }):rows())
    assert.same({ 3, 2, { 5, 9 } }, { m:columns(1):median(), m:get(1, 2), m[3] })
    support.fails(function() return m + m:transpose() end, "3 by 2", "2 by 3")
  end)
end)

it(
  "ranges include their ends",
  function()
    assert.same(
      { { 0.1, 0.2, 0.3 }, { 0.01, 0.1, 1, 10 }, { 3, 2 } },
      { fl.range(0.1, 0.3, 0.1), fl.logrange(0.01, 10), fl.range(3, 2, -1) }
    )
  end
)
