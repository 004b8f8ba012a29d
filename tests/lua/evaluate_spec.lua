local core = require "facelab.core"
local fl = require "facelab"
local support = require "support"
local util = require "facelab.util"

local people = fl.simulate.ordinal { rows = 100, features = 8 }

-- The result of a learner that answers with its first feature.
local function scored(truth, predicted, scores, kind)
  local echo = fl.define {
    name = "train.echo",
    fit = function() end,
    predict = function(_, data) return data:matrix():columns(1), data:matrix():columns(2) end,
  }
  local data = fl.dataset {
    features = fl.matrix({ predicted, scores or predicted }):transpose(),
    target = truth,
    kind = kind,
  }
  return fl.evaluate(echo():fit(data), data, { training_rows = true })
end

-- How often each of the core's functions is called.
local function count_calls(action)
  local counts, originals =
    {}, { graph = core.graph, select = core.select, describe = core.describe }
  for name, original in pairs(originals) do
    counts[name] = 0
    core[name] = function(...)
      counts[name] = counts[name] + 1
      return original(...)
    end
  end
  local ok, problem = pcall(action)
  for name, original in pairs(originals) do
    core[name] = original
  end
  assert(ok, problem)
  return counts
end

describe("metrics", function()
  it("agree with scikit-learn and SciPy on ordered labels", function()
    local result = scored({ 1, 2, 2, 3, 4, 4, 4, 1 }, { 1, 3, 2, 2, 4, 1, 4, 2 })
    local wanted = {
      mae = 0.75,
      rmse = 1.224745,
      accuracy = 0.5,
      one_off = 0.875,
      balanced_accuracy = 0.416667,
      kendall = 0.391304,
      spearman = 0.429487,
      kappa = 0.460674,
    }
    for name, value in pairs(wanted) do
      assert.near(value, result[name], 1e-6, name)
    end
    assert.same({ 1, 0, 0, 2 }, { table.unpack(result:confusion()[4]) })
    assert.same({ 0.5, 0.5, 1, 1 }, util.pluck(result:by("target"), "mae"))
    assert.equal(0.875, result:cumulative(2))
  end)

  it(
    "weigh kappa by the labels' values, so labels 1 and 3 are as 1 and 2, and a gap counts",
    function()
      assert.near(0.5, scored({ 1, 3, 1, 3 }, { 1, 3, 3, 3 }).kappa, 1e-12)
      assert.near(0.400000, scored({ 1, 2, 4 }, { 1, 2, 2 }).kappa, 1e-6)
    end
  )

  it("count ties as halves in AUC, and leave it undefined on one class", function()
    local result = scored({ 0, 0, 1, 1, 1 }, { 0, 1, 1, 1, 0 }, { 0.1, 0.6, 0.6, 0.9, 0.2 })
    assert.same({ 4.5 / 6, 2 / 3, 0.5 }, { result.auc, result.tpr, result.tnr })
    assert.same(
      { { 0, 0 }, { 0, 1 / 3 }, { 0.5, 2 / 3 }, { 0.5, 1 }, { 1, 1 } },
      result:roc():rows()
    )
    local lopo = fl.evaluate(fl.train.svm(), people:with { target = "gender" }, { folds = "lopo" })
    assert.is_false(lopo.mean.auc)
    assert.is_true(lopo.auc > 0 and lopo.auc < 1)
  end)
end)

describe("folds", function()
  local function fold_of(data, options)
    return util.pluck(fl.evaluate(fl.train.ridge(), data, options):predictions(), "fold")
  end

  it("keep subjects together, and give each row one turn", function()
    local folds = fold_of(people)
    assert.equal(100, #folds)
    for i = 1, 100 do
      assert.equal(folds[i - (i - 1) % 5], folds[i])
    end
    assert.are_not.same(folds, fold_of(people, { seed = 2 }))
    assert.equal(20, #util.unique(fold_of(people, { folds = "lopo" })))
    assert.equal(300, #fold_of(people, { repeats = 3 }))
  end)

  it("keep identical rows together, and balance the classes", function()
    local rows = people:matrix():take(util.join(fl.range(1, 50), fl.range(1, 50)))
    local data = fl.dataset {
      features = rows,
      target = fl.matrix(util.join(fl.range(1, 50), fl.range(1, 50))):gt(10),
    }
    local folds = fold_of(data)
    assert.same(util.slice(folds, 1, 50), util.slice(folds, 51, 100))
    for fold = 1, 5 do
      assert.equal(2, fl.matrix(util.slice(folds, 1, 10)):eq(fold):sum())
    end
    support.fails(function() fold_of(people:take(fl.range(1, 15))) end, "5 folds", "3 groups")
  end)

  it("give the same as fitting by hand, with a class missing from a fold", function()
    local data = people:bin { 20, 40, people:labels():max() }
    local pipeline = fl.scale() | fl.select.plo { dims = 3 } | fl.train.ohrank()
    local table_ = fl.evaluate(pipeline, data):predictions()
    for fold = 1, 5 do
      local model = pipeline:fit(data:where(function(_, i) return table_[i].fold ~= fold end))
      local held_out = util.filter(table_, function(line) return line.fold == fold end)
      assert.same(
        util.pluck(held_out, "predicted"),
        model:predict(data:take(util.pluck(held_out, "row")))
      )
    end
  end)

  it("make halves in the stated ratios, with the same ages and no subject in common", function()
    local data = fl.simulate.ordinal { rows = 2000 }:bin { 20, 40 }
    local splits = require("facelab.evaluate.folds").make(
      data,
      fl.halves { ratios = { gender = { M = 3, F = 1 } }, size = 400 },
      1
    )
    local first, second = data:take(splits[1].train), data:take(splits[2].train)
    assert.same(
      { 400, 400, 100, 100 },
      { #first, #second, first:matrix("gender"):eq(1):sum(), second:matrix("gender"):eq(1):sum() }
    )
    assert.equal(first:labels():sum(), second:labels():sum())
    local tested = util.positions(data:take(splits[1].test):column("subject"))
    assert.is_nil(
      util.filter(first:column("subject"), function(subject) return tested[subject] end)[1]
    )
    assert.same(
      {},
      util.filter(second:column("subject"), function(subject) return not tested[subject] end)
    )
  end)
end)

describe("varied options", function()
  it("cross unless they are one object, and are qualified when they clash", function()
    local dims = fl.vary { 2, 3 }
    assert.equal(
      2,
      #fl.evaluate(
        fl.select.lar { dims = dims } | fl.project.pca { dims = dims } | fl.train.ridge(),
        people
      )
    )
    local result = fl.evaluate(
      fl.select.lar { dims = fl.vary { 4, 5 } } | fl.project.pca { dims = dims } | fl.train.ridge(),
      people,
      { labelled = fl.vary { 0.5, 1 } }
    )
    assert.same(
      { 8, 4, 3, 1 },
      { #result, result[4]["lar.dims"], result[4]["pca.dims"], result[4].labelled }
    )
    assert.near(
      fl.evaluate(
        fl.select.lar { dims = 4 } | fl.project.pca { dims = 3 } | fl.train.ridge(),
        people
      ).mae,
      result[4].mae,
      1e-9
    )
    assert.is_true(result:best().chosen_on_test)
  end)

  it("take methods in name order, or in a list's own", function()
    local a, b = fl.train.ridge(), fl.train.svr()
    assert.same({ "a", "b" }, util.pluck(fl.evaluate({ b = b, a = a }, people), "method"))
    assert.same({ "b", "a" }, util.pluck(fl.evaluate({ { "b", b }, { "a", a } }, people), "method"))
  end)

  it("share one selection a fold, and one descriptor in all", function()
    local faces = fl.simulate.faces { subjects = 6, each = 4 }
    local pipeline = fl.align()
      | fl.extract.hog()
      | fl.scale()
      | fl.select.fisher { dims = fl.vary { 5, 10 } }
      | fl.train.ridge()
    assert.same(
      { describe = 1, select = 3, graph = 0 },
      count_calls(function() fl.evaluate(pipeline, faces, { folds = 3 }) end)
    )
  end)
end)

describe("tuning", function()
  it("redoes neither the selection for C nor the graph for eta", function()
    local function calls(eta, C)
      return count_calls(
        function() (fl.select.plo { eta = eta, dims = 3 } | fl.train.ohrank { C = C }):fit(people) end
      )
    end
    assert.same({ describe = 0, select = 4, graph = 4 }, calls(10, fl.tune { 0.3, 1, 3 }))
    assert.same({ describe = 0, select = 7, graph = 4 }, calls(fl.tune { 1, 10 }, 1))
  end)

  it("chooses the better, the earlier in a tie, and says so", function()
    assert.equal(
      1,
      fl.train
        .ridge { ridge = fl.tune { 1e6, 1 } }
        :fit(people, { tune = { rows = 50, metric = "rmse" } }).options.ridge
    )
    assert.equal(5, fl.train.ridge { degree = fl.tune { 5, 2 } }:fit(people).tuned.degree)
    local result = fl.evaluate(fl.train.ridge { ridge = fl.tune { 1e6, 1 } }, people)
    assert.same({ 1, 1, 1, 1, 1 }, result.tuned.ridge)
    support.contains(tostring(result), "ridge = 1")
  end)

  it("keeps subjects apart, so that memorising them does not win", function()
    local subject = people:matrix("subject")
    local data = fl.dataset {
      features = subject + people:matrix("x5") * 1e-3,
      target = (subject * 2.4):cos(),
      subject = subject,
    }
    local pipeline = fl.train.ridge { kernel = "rbf", gamma = 1, ridge = fl.tune { 1e-3, 1e6 } }
    assert.same(
      { 1e6, 1e-3 },
      { pipeline:fit(data).tuned.ridge, pipeline:fit(data:with { subject = false }).tuned.ridge }
    )
  end)
end)

describe("leaks", function()
  local train, test = people:split()

  it("are refused, with the pipeline to write", function()
    local selected = people | fl.scale() | fl.select.lar { dims = 2 }
    support.fails(
      function() fl.evaluate(fl.train.ridge(), selected) end,
      "fl.evaluate(fl.scale() | fl.select.lar{dims = 2} | fl.train.ridge(), data)"
    )
    local first, second = selected:split()
    support.fails(
      function() fl.evaluate(fl.train.ridge():fit(first), second) end,
      "select.lar has seen"
    )
    support.fails(
      function() fl.evaluate(fl.train.ridge(), people, { test = test }) end,
      "20 of the rows"
    )
    fl.save(fl.train.ridge():fit(train), "seen.flab")
    support.fails(
      function() fl.evaluate(fl.load("seen.flab"), people) end,
      "80 of the rows",
      "training_rows = true"
    )
  end)

  it("are marked where they are allowed", function()
    support.contains(
      tostring(fl.evaluate(fl.train.ridge():fit(train), train, { training_rows = true })),
      "These are training rows"
    )
    support.contains(
      tostring(fl.evaluate(fl.train.ridge(), people | fl.scale())),
      "without labels: scale"
    )
    assert.equal(
      1,
      fl.evaluate(
        fl.train.ridge(),
        people:take(fl.range(1, 52)),
        { test = people:take(fl.range(53, 100)) }
      ).shared_subjects
    )
  end)

  it(
    "do not arise from a selector fitted on other rows",
    function()
      assert.equal(
        20,
        fl.evaluate(fl.train.ridge(), test | fl.select.lar { dims = 2 }:fit(train), { folds = 2 }).n
      )
    end
  )

  it("do not let noise be predicted", function()
    local noise = fl.simulate.ordinal { rows = 100, features = 500, noise = 1000 }
    local result = fl.evaluate(fl.scale() | fl.select.lar { dims = 10 } | fl.train.ridge(), noise)
    assert.is_true(result.mae > result.baseline.mae)
  end)
end)

describe("a result", function()
  it("compares two rows with an interval round their difference", function()
    local result = fl.evaluate(
      { good = fl.train.ridge(), flat = fl.train.ridge { ridge = 1e9 }, same = fl.train.ridge() },
      people
    )
    local gap = result:compare("good", "flat")
    assert.near(result[2].mae - result[1].mae, gap.difference, 1e-12)
    assert.is_true(gap.low < gap.difference and gap.difference < gap.high and gap.high < 0)
    assert.same({ 0, 0 }, { result:compare(2, 3).low, result:compare(2, 3).high })
    local by = result:by("gender")
    assert.near(result[1].mae, (by[1].mae + by[2].mae) / 2, 1e-12)
  end)

  it("matches test labels by their spelling, and refuses other groups", function()
    local train =
      fl.dataset { features = { 1, 2, 3, 4, 5, 6 }, target = { "a", "a", "b", "b", "c", "c" } }
    assert.equal(
      0.5,
      fl.evaluate(
        fl.train.svm { C = 100 },
        train,
        { test = fl.dataset { features = { 7, 8 }, target = { "c", "d" } } }
      ).accuracy
    )
    local first, second = people:split()
    support.fails(
      function() fl.evaluate(fl.train.ridge(), first:bin { 30 }, { test = second }) end,
      "data:bin{30}"
    )
  end)
end)

describe("a checkpoint", function()
  support.write(
    "killed.lua",
    [[
    local fits = 0
    fl.define{name = "select.counted", fit = function(data)
      fits = fits + 1
      if fits == tonumber(arg[1]) then os.execute("kill -9 $PPID") end
      return data:matrix():std()
    end}
    local data = fl.simulate.ordinal{seed = tonumber(arg[2])}
    print(fl.evaluate(fl.select.counted{dims = 3} | fl.train.ohrank(), data, {checkpoint = arg[3]}).mae, fits)]]
  )

  it("resumes a killed run to the same result, and notices other data", function()
    local whole = select(2, support.facelab("killed.lua 0 1")):match("%S+")
    assert.equal(137, (support.facelab("killed.lua 4 1 saved")))
    assert.equal(whole .. "\t2\n", (select(2, support.facelab("killed.lua 0 1 saved"))))
    local _, output, errors = support.facelab("killed.lua 0 2 saved")
    assert.matches("\t5\n", output)
    support.contains(errors, "has changed")
  end)
end)

describe("memory", function()
  it("is refused before the work starts, with the figure and the alternative", function()
    local _, _, errors = support.shell(
      "FACELAB_MEMORY=1 "
        .. support.program
        .. [[ -e 'fl.train.ohrank():fit(fl.simulate.ordinal{rows = 30000})']]
    )
    assert.matches("needs 3%.6%d GB.*nystrom", errors)
  end)

  it("stays flat over a thousand fits", function()
    if support.sanitized then return pending("AddressSanitizer holds on to freed memory") end
    local _, output = support.facelab(
      "-",
      [[
      local data, early = fl.simulate.ordinal{rows = 200, features = 200}, nil
      for k = 1, 1000 do
        (fl.scale() | fl.train.ridge()):fit(data)
        early = k == 200 and fl.memory() or early
      end
      print(fl.memory() - early)]]
    )
    assert.is_true(tonumber(output) < 10e6)
  end)
end)

it("always guessing is at chance on balanced classes, even with one person held out", function()
  local genders = fl.simulate.ordinal { rows = 40 }:with { target = "gender" }
  assert.equal(0.5, fl.evaluate(fl.train.svm(), genders, { folds = "lopo" }).baseline.accuracy)
end)

describe("under mpirun", function()
  local function mpirun(ranks, script)
    support.write("ranks.lua", script)
    local options = "--oversubscribe --mca btl self,vader --mca oob_tcp_if_include lo"
    return support.shell(
      ("OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 timeout 120 mpirun %s -n %d %s ranks.lua"):format(
        options,
        ranks,
        support.program
      )
    )
  end

  it("results match one process's, and are printed and saved once", function()
    if not core.find_module("mpi") then return pending("built without MPI") end
    local script = [[
      local data = fl.simulate.ordinal{rows = 100}
      local result = fl.evaluate(fl.select.lar{dims = fl.vary{2, 4}} | fl.train.ohrank{C = fl.tune{1, 3}}, data, {checkpoint = "shared"})
      fl.save(result, "ranks.flab")
      print(fl.load("ranks.flab"), table.concat(fl.ensemble(fl.train.ohrank(), {members = 4}):fit(data):predict(data), " "))]]
    local status, output = mpirun(3, script)
    assert.equal(0, status)
    assert.equal(select(2, support.facelab("-", (script:gsub("shared", "alone")))), output)
    local _, resumed, errors = mpirun(2, script)
    assert.equal(output, resumed)
    support.contains(errors, "10 of 10 fits are done")
  end)

  it("an error on one rank ends all of them", function()
    if not core.find_module("mpi") then return pending("built without MPI") end
    local status, _, errors = mpirun(
      2,
      [[
      local faulty = fl.define{name = "select.faulty", fit = function(data)
        assert(os.getenv("OMPI_COMM_WORLD_RANK") == "0", "only here")
        return data:matrix():std()
      end}
      fl.evaluate(faulty() | fl.train.ridge(), fl.simulate.ordinal())]]
    )
    assert.equal(1, status)
    assert.matches("rank 1: .*only here", errors)
  end)
end)
