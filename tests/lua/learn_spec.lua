-- Learners and projections as users meet them. Their mathematics is tested in tests/core.
local fl = require "facelab"
local support = require "support"

local people = fl.simulate.ordinal { rows = 120, features = 5 }

describe("OHRank", function()
  it("predicts only training labels, gaps and all", function()
    local data = people:bin { 20, 45 }
    data = data:with { columns = { age = data:labels() ^ 3 } }
    assert.same(
      { 1, 8, 27 },
      fl.matrix(fl.train.ohrank():fit(data):predict(data)):distinct():list()
    )
  end)

  it("bins a continuous target into 32 levels", function()
    local data = fl.simulate.ordinal { rows = 400 }
    assert.equal(
      31,
      #fl.train.ohrank():fit(data:with { target = "x1" }):scores(data:with { target = "x1" })[1]
    )
  end)

  it("gains from unlabelled rows on two moons", function()
    local train, test = fl.simulate.moons():unlabel { keep = 4 }, fl.simulate.moons { seed = 2 }
    local result = fl.evaluate(
      fl.train.ohrank { gamma = 4, C = 100, rho = fl.vary { 0, 100 } },
      train,
      { test = test }
    )
    assert.is_true(result[1].accuracy < 0.95 and result[2].accuracy > 0.99, tostring(result))
  end)

  it("has the same scores in single precision as in double, with a graph", function()
    local data = (fl.simulate.ordinal { rows = 1100 }:bin { 20, 45 } | fl.scale()):unlabel {
      keep = 0.6,
    }
    local single, double = fl.train.ohrank { rho = 1 }, fl.train.ohrank { rho = 1 + 1e-9 }
    support.near(double:fit(data):scores(data), single:fit(data):scores(data), 3e-3)
  end)

  it("comes close to the exact result with nystrom, with and without a graph", function()
    local data = fl.simulate.ordinal { rows = 500, features = 2 }:bin { 20, 45 }
    for _, rho in ipairs { 0, 0.1 } do
      local exact = fl.train.ohrank { rho = rho }:fit(data):scores(data)
      support.near(exact, fl.train.ohrank { rho = rho, nystrom = 300 }:fit(data):scores(data), 0.1)
    end
  end)
end)

it("a ridge system has the same solution in single precision as in double", function()
  local data = fl.simulate.ordinal { rows = 1100 } | fl.scale()
  local single, double = fl.train.lsrank { ridge = 0.01 }, fl.train.lsrank { ridge = 0.01 - 1e-12 }
  support.near(double:fit(data):scores(data), single:fit(data):scores(data), 3e-3)
end)

it("a large kernel model gives one row the answer that it gives it in a batch", function()
  local data = fl.simulate.ordinal { rows = 300, features = 3600 }
  local model = fl.train.ridge { kernel = "rbf" }:fit(data)
  assert.near(model:predict(data)[7], model:predict(data:take { 7 })[1], 1e-3)
end)

describe("the SVM", function()
  local genders = people:with { target = "gender" }

  it("has probabilities that never fall as the score rises, even on two points", function()
    for _, data in ipairs { genders, fl.dataset { features = { { -1 }, { 1 } }, target = { 0, 1 } } } do
      local model = fl.train.svm():fit(data)
      local chances = fl.matrix(model:probabilities(data))
        :take(fl.matrix(model:scores(data)):order())
      assert.is_true((chances:slice(2, #data) - chances:slice(1, #data - 1)):min() >= 0)
    end
  end)

  it("has probabilities that sum to 1 and favour the true class", function()
    local rings = fl.simulate.rings { rows = 150 }
    local labels, right = rings:column("class"), 0
    for i, chances in
      ipairs(fl.train.svm { kernel = "rbf", gamma = 1 }:fit(rings):probabilities(rings))
    do
      assert.near(1, chances[1] + chances[2] + chances[3], 1e-12)
      right = right + chances[labels[i]] / #rings
    end
    assert.is_true(right > 0.85)
  end)

  it("scores the positive class", function()
    local usual, turned =
      fl.train.svm():fit(genders), fl.train.svm():fit(genders:with { positive = "F" })
    support.near(-fl.matrix(usual:scores(genders)), turned:scores(genders), 1e-9)
    support.near(1 - fl.matrix(usual:probabilities(genders)), turned:probabilities(genders), 1e-9)
  end)

  it("weighs a class as if its rows were repeated", function()
    local rows = fl.range(1, #genders)
    for i, gender in ipairs(genders:column("gender")) do
      rows[#rows + 1] = gender == "F" and i or nil
    end
    support.near(
      fl.train.svm():fit(genders:take(rows)):scores(genders),
      fl.train.svm { weights = { F = 2 } }:fit(genders):scores(genders),
      1e-3
    )
  end)
end)

describe("ridge regression", function()
  it("satisfies its normal equations, with more features than rows too", function()
    for _, data in ipairs { people, fl.simulate.ordinal { rows = 10, features = 30 } } do
      local model = fl.train.ridge { ridge = 3 }:fit(data)
      local residual = data:labels() - model:predict(data)
      assert.near(0, residual:sum(), 1e-7)
      support.near(residual:transpose():dot(data:matrix()), model.weights * 3, 1e-6)
    end
  end)
end)

describe("the least-squares ranker", function()
  it("is a ridge regression on each threshold's ramp", function()
    local data = people:bin { 20, 30, 45 }
    local scores = fl.matrix(fl.train.lsrank { softness = 0.6 }:fit(data):scores(data))
    for k = 1, 3 do
      local away = data:labels() - (k + 0.5)
      local ramp = data:with {
        columns = { age = (away / away:abs():quantile(0.6)):at_least(-1):at_most(1) },
        kind = "ordinal",
      }
      support.near(
        fl.train.ridge { ridge = 0.1, kernel = "rbf" }:fit(ramp):predict(ramp),
        scores:columns(k),
        1e-9
      )
    end
  end)
end)

describe("projections", function()
  local function unit(scores) return ((scores - scores:mean()) / scores:std()):abs() end

  it(
    "PCA gives uncorrelated scores whose variances are its eigenvalues, down to tiny ones",
    function()
      local spread = fl.dataset {
        features = (people:matrix() * { { 1, 1e-1, 1e-2, 1e-4, 1e-5 } }):dot(
          people:matrix():slice(1, 5)
        ) + 100,
      }
      local model = fl.project.pca():fit(spread)
      local scores = (spread | model):matrix() / fl.matrix({ model.eigenvalues }):sqrt()
      local identity = fl.matrix(fl.range(1, 5)):eq { fl.range(1, 5) }
      support.near(identity, scores:transpose():dot(scores) / (#spread - 1), 1e-4)
    end
  )

  it("SKPCA's scores under nystrom are close to the exact ones", function()
    local data = fl.simulate.swiss_roll { rows = 600 }
    local function scores(nystrom)
      return (data | fl.project.skpca { dims = 3, nystrom = nystrom }):matrix()
    end
    support.near(scores(nil), scores(200), 1e-3)
  end)

  it("LDA works on x = y = 0, 1, 1, and with more features than rows", function()
    local data = fl.dataset { features = { { 0 }, { 1 }, { 1 } }, target = { 0, 1, 1 } }
    support.near({ 2 ^ 0.5, -0.5 ^ 0.5, -0.5 ^ 0.5 }, (data | fl.project.lda()):matrix(), 1e-9)
    local wide = fl.simulate.ordinal { rows = 12, features = 40 }:bin { 35 }
    support.near(
      unit(wide:labels()),
      (wide | fl.project.lda { ridge = 0 }:fit(wide)):matrix():abs(),
      1e-6
    )
  end)

  it("linear KCCA without a ridge is least squares, for one label", function()
    local fitted = fl.matrix(fl.train.ridge { ridge = 0 }:fit(people):predict(people))
    support.near(
      unit(fitted),
      (people | fl.project.kcca { kernel = "linear", ridge = 0 }):matrix():abs(),
      1e-8
    )
  end)

  it("linear KPLS is NIPALS", function()
    local x, y = people:matrix() - people:matrix():mean(), people:labels()
    local scores = (people | fl.project.kpls { kernel = "linear", dims = 4 }):matrix()
    for c = 1, 4 do
      local w = x:transpose():dot(y)
      local t = x:dot(w / math.sqrt((w ^ 2):sum()))
      support.near(t:abs(), scores:columns(c):abs(), 1e-8)
      x = x - t:dot(t:transpose():dot(x)) / (t ^ 2):sum()
    end
  end)

  it(
    "take several label columns",
    function()
      assert.equal(2, #fl.project.kcca { targets = { "age", "gender" } }:fit(people).eigenvalues)
    end
  )

  it("KPCA's fit and transform agree where eigenvalues vanish", function()
    local data = fl.dataset { features = { { 1, 1 }, { 0, 0 }, { 1, 1 }, { 0, 1e-9 } } }
    local scores = (data | fl.project.kpca { dims = 3 }):matrix()
    assert.equal(1, scores:width())
    support.near(scores, (data | fl.project.kpca { dims = 3 }:fit(data)):matrix(), 1e-9)
  end)

  it("say when fewer components exist than were asked for", function()
    local _, _, errors =
      support.facelab([[-e 'fl.project.klda{dims = 100}:fit(fl.simulate.rings{rows = 30})']])
    support.contains(errors, "dims = 100 was asked for, and only 2 exist")
  end)
end)

describe("combinations", function()
  it("fuse is the weighted mean", function()
    local a, b = fl.train.ohrank(), fl.train.ridge()
    local wanted = fl.matrix(a:fit(people):predict(people)) * 0.7
      + fl.matrix(b:fit(people):predict(people)) * 0.3
    support.near(wanted, fl.fuse { a, b, weights = { 7, 3 } }:fit(people):predict(people), 1e-9)
  end)

  it("an ensemble gives its members' median, or their majority", function()
    local function answers(data)
      local model, each = fl.ensemble(fl.train.ohrank(), { members = 3, size = 20 }):fit(data), {}
      for k, member in ipairs(model.state.parts) do
        each[k] = member:predict(data)
      end
      support.near(fl.matrix(each):median():transpose(), model:predict(data), 0)
      assert.are_not.same(each[1], each[2])
    end
    answers(people)
    answers(people:bin { 35 })
  end)

  it("concat sets features side by side", function()
    local both = people | fl.concat { fl.scale(), fl.sqrt() }
    assert.same({ "x5", "2:x1" }, { both:names()[5], both:names()[6] })
    support.near((people | fl.sqrt()):matrix(), both:matrix():slice(1, #people, 6), 0)
    local variances = (people | fl.concat { fl.scale(), fl.sqrt(), weights = { 1, 3 } })
      :matrix()
      :std() ^ 2
    support.near({ 0.25, 0.75 }, variances:reshape(2, 5):dot { 1, 1, 1, 1, 1 }, 1e-12)
  end)
end)

describe("a step of the user's own", function()
  it("tunes, evaluates, saves and has help", function()
    fl.define {
      name = "train.quantile",
      summary = "Always the same quantile.",
      options = { share = 0.5 },
      fit = function(data, options) return data:labels():quantile(options.share) end,
      predict = function(level, data)
        assert.is_nil(data.target)
        return data:matrix():columns(1) * 0 + level
      end,
    }
    local model = fl.train.quantile { share = fl.tune { 0.05, 0.5, 0.95 } }:fit(people)
    assert.equal(0.5, model.tuned.share)
    local result = fl.evaluate(fl.train.quantile(), people)
    assert.near(result.baseline.mae, result.mae, 0.3) -- the same guess, made in each fold
    fl.save(model, "own.flab")
    assert.same(model:predict(people), fl.load("own.flab"):predict(people))
    support.contains(
      select(3, support.facelab([[-e 'fl.load "own.flab"']])),
      "'train.quantile' is not defined"
    )
    support.contains(
      select(
        2,
        support.facelab([[-e 'help(fl.define{name = "select.x", summary = "Mine.", fit = print})']])
      ),
      "Mine."
    )
  end)

  it("may select or project", function()
    local selector =
      fl.define { name = "select.last", fit = function(data) return fl.range(1, #data:names()) end }
    assert.same({ "x5", "x4" }, selector { dims = 2 }:fit(people).names)
    fl.define { name = "project.short", fit = function() end, apply = function() return { 1, 2 } end }
    support.fails(
      function() return people | fl.project.short() end,
      "project.short: apply must give 120 values"
    )
  end)
end)
