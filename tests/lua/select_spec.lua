local fl = require "facelab"
local literal = require "literal"
local support = require "support"

local smooth = fl.simulate.ordinal { rows = 45, features = 12, noise = 2 }:bin { 10, 25, 45 }

-- Counts, mostly zeros, with a constant and a twin among them.
local function tied()
  local rows = (smooth:matrix() / 2):round():at_least(0):rows()
  for _, row in ipairs(rows) do
    row[4], row[9] = 1, row[2]
  end
  return fl.dataset {
    features = rows,
    target = smooth:column("age"),
    subject = smooth:column("subject"),
  }
end

local function check(name, data, dims, options, extra)
  options = options or {}
  options.dims = dims
  local wanted =
    literal[name](data:matrix():transpose():rows(), data:column(data.target), dims, extra)
  assert.same(wanted, fl.select[name](options):fit(data).selected)
end

describe("a selector picks what its literal definition does:", function()
  for _, name in ipairs { "plo", "laplacian", "fisher", "mrmr", "fsed", "adaboost" } do
    it(name, function()
      check(name, smooth, 10)
      check(name, tied(), name == "adaboost" and 10 or 12)
    end)
  end

  it("semi-PLO, equation 12", function() check("plo", smooth:unlabel { keep = 0.6 }, 10) end)

  it("PLO with other weights, and each ablation", function()
    check("plo", tied(), 12, { eta = 0.5, lambda = 2 }, { 1, 0.5, 1, 2 })
    for variant, weights in pairs {
      PL = { 1, 0, 0, 0 },
      PO = { 0, 1, 0, 0 },
      POL = { 1, 10, 0, 0 },
      RL = { 0, 0, 1, 0 },
      RO = { 0, 0, 0, 1 },
      ROL = { 0, 0, 1, 10 },
    } do
      check("plo", smooth, 8, { variant = variant }, weights)
    end
  end)

  it("RankBoost, within subjects and without them", function()
    check("rankboost", smooth, 6, {}, smooth:column("subject"))
    check("rankboost", smooth:with { subject = false }, 4)
    check("rankboost", smooth:with { columns = { subject = smooth:column("age") } }, 4)
  end)

  it(
    "LAR, past its first batch of products",
    function() check("lar", fl.simulate.ordinal { rows = 60, features = 80 }, 40) end
  )
end)

describe("selectors", function()
  it("rank a feature equal to the label first", function()
    local rows, labels = smooth:matrix():rows(), smooth:column("age")
    for i, row in ipairs(rows) do
      row[7] = labels[i]
    end
    for _, name in ipairs { "plo", "fisher", "lar", "mrmr", "fsed" } do
      assert.equal(
        7,
        fl.select
          [name] { dims = 1 }
          :fit(fl.dataset { features = rows, target = labels }).selected[1],
        name
      )
    end
  end)

  it("put a twin column after all that LAR can use", function()
    local selected = fl.select.lar():fit(tied()).selected
    assert.same({ 9, 4 }, { selected[11], selected[12] })
  end)

  it("ignore unlabelled rows when told to", function()
    local some = smooth:unlabel { keep = 0.6 }
    local labelled = some:where(function(row) return row.age end)
    assert.same(
      fl.select.plo():fit(labelled).merits,
      fl.select.plo { unlabelled = false }:fit(some).merits
    )
  end)

  it("show rank, index, name and score", function()
    local model = fl.select.fisher { dims = 2 }:fit(smooth)
    assert.matches(
      "rank +index +name +score.*\n +1 +" .. model.selected[1] .. " +" .. model.names[1],
      tostring(model)
    )
  end)

  it("refuse classes that have no order", function()
    support.fails(
      function() fl.select.plo():fit(fl.simulate.rings()) end,
      "needs an ordinal target",
      'kind = "ordinal"'
    )
  end)
end)

describe("the graph", function()
  it(
    "joins everything when k reaches the row count",
    function() assert.equal(10, #(smooth:take { 1, 2, 3, 4, 5 } | fl.graph { k = 5 }).graph) end
  )

  it("joins seven equal rows to each other, never to themselves", function()
    local edges = (smooth:take { 1, 1, 1, 1, 1, 1, 1 } | fl.graph { k = 3 }).graph.edges
    assert.same(
      { { 1, 2, 1 }, { 1, 3, 1 }, { 1, 4, 1 }, { 2, 3, 1 }, { 2, 4, 1 }, { 3, 4, 1 } },
      edges:rows()
    )
  end)

  it("is used by the next step, and dropped when rows or features change", function()
    local joined = smooth | fl.graph { k = 3 }
    assert.same(
      fl.select.laplacian { graph = fl.graph { k = 3 } }:fit(smooth).merits,
      fl.select.laplacian():fit(joined).merits
    )
    assert.is_nil(joined:take { 1, 2 }.graph)
    assert.is_nil((joined | fl.scale()).graph)
  end)

  it("can be built on the features before selection", function()
    local reduced = smooth | fl.select.fisher { dims = 2 } | fl.scale()
    assert.same(
      (smooth | fl.graph()).graph.edges:rows(),
      (reduced | fl.graph { on = "source" }).graph.edges:rows()
    )
  end)
end)
