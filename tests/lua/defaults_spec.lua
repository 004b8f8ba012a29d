-- Defaults that must not mislead.
local fl = require "facelab"
local support = require "support"

describe("by default", function()
  local groups = fl.simulate.ordinal():bin { 20, 40 }

  it("a regressor's accuracy counts its nearest label", function()
    local result, hits = fl.evaluate(fl.train.ridge(), groups), 0
    for _, row in ipairs(result:predictions()) do
      local nearest = math.max(1, math.min(3, math.floor(row.predicted + 0.5)))
      hits = hits + (nearest == row.truth and 1 or 0)
    end
    assert.near(hits / #groups, result.accuracy, 1e-12)
    assert.same({ 1, 2, 3 }, result:confusion().labels)
  end)

  it("LDA holds up when the features are about as many as the rows", function()
    local data = fl.simulate.ordinal { rows = 150, features = 110 }:bin { 20, 40 }
    local function error_with(ridge)
      return fl.evaluate(fl.project.lda { ridge = ridge } | fl.train.ridge(), data).mae
    end
    assert.is_true(error_with(nil) < 0.7 * error_with(0))
  end)

  it("SVR gives the same answer in any unit of the target", function()
    local years = fl.simulate.ordinal()
    local months = years:with { columns = { age = years:labels() * 12 } }
    local svr = fl.scale() | fl.train.svr { epsilon = 0 }
    assert.near(fl.evaluate(svr, years).mae, fl.evaluate(svr, months).mae / 12, 0.05)
  end)

  it("test rows that share no label with training are refused", function()
    local function labelled(a, b)
      return fl.dataset { features = { { 1 }, { 2 }, { 3 }, { 4 } }, target = { a, a, b, b } }
    end
    support.fails(
      function() fl.evaluate(fl.train.svm(), labelled("x", "y"), { test = labelled("p", "q") }) end,
      "no test label"
    )
  end)

  it("a user's projection cannot read the labels of the rows that it is applied to", function()
    local peeking = fl.define {
      name = "project.peeking",
      fit = function() return {} end,
      apply = function(_, data) return data:labels() end,
    }
    support.fails(function() fl.evaluate(peeking() | fl.train.ridge(), groups) end, "target")
  end)

  it("an option that would do nothing, or that is a bare list, is refused", function()
    support.fails(function() fl.train.svm { gamma = fl.tune { 0.1, 1 } } end, "does nothing")
    support.fails(function() fl.select.plo { dims = { 10, 20 } } end, "fl.vary")
    support.fails(
      function() fl.evaluate(fl.train.ridge(), groups):by("age", { 3, 2 }) end,
      "rising"
    )
  end)
end)
