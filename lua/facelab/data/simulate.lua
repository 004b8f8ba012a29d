-- Seeded synthetic data.
local core = require "facelab.core"
local dataset = require "facelab.data.dataset"
local manual = require "facelab.manual"
local matrix = require "facelab.matrix"
local options = require "facelab.options"
local progress = require "facelab.progress"
local roles = require "facelab.data.roles"
local util = require "facelab.util"

local simulate = {}

---Independent matrices of draws from one seed.
---@param seed integer
---@return fun(rows: integer, cols: integer, normal?: boolean): Matrix
local function drawer(seed)
  local count = 0
  return function(rows, cols, normal)
    count = count + 1
    core.seed(dataset.key(seed, count))
    return core.random(rows, cols, normal)
  end
end

---@param name string
---@param entry table
---@param build fun(wanted: table, draw: function): table
local function declare(name, entry, build)
  entry.name, entry.options = "fl.simulate." .. name, util.join(entry.options, { options.SEED })
  entry.example = ("fl.plot(%s())"):format(entry.name)
  simulate[name] = function(given)
    local wanted = options.check(entry.name, entry.options, given)
    local _ <close> = progress.stage("simulate." .. name)
    return roles.settle(
      dataset.new(util.copy(build(wanted, drawer(wanted.seed)), { synthetic = true })),
      {}
    )
  end
  manual.add(simulate[name], entry)
end

---@param subject Matrix
---@param age Matrix
---@param gender Matrix
---@return table
local function people(subject, age, gender)
  local columns = {
    { name = "age", values = age },
    { name = "subject", values = subject },
    { name = "gender", values = gender, levels = { "F", "M" } },
  }
  return { columns = columns, target = "age", subject = "subject" }
end

declare("faces", {
  summary = "Drawn faces of people at several ages, with landmarks, subject and gender.",
  details = "Proportions and skin change with age; identity, pose, light and noise hide that. They go through the same steps as photographs. No figure measured on them says anything about real faces.",
  options = {
    { "subjects", default = 80, min = 1, max = 100000, doc = "How many people." },
    { "each", default = 10, min = 1, max = 1000, doc = "Pictures of each." },
  },
}, function(wanted)
  core.seed(wanted.seed)
  local landmarks, facts, images = core.simulate_faces(wanted.subjects, wanted.each)
  local hashes = core.hash_rows(landmarks)
  return util.copy(people(facts:columns(1), facts:columns(2), facts:columns(3)), {
    images = util.copy(images, { landmarks = landmarks, layout = "iBUG" }),
    ids = hashes,
    twins = hashes,
  })
end)

---@param count integer
---@param noise number
---@return Option[]
local function size_and_noise(count, noise)
  return {
    { "rows", default = count, min = 1, doc = "How many rows." },
    { "noise", default = noise, min = 0, doc = "The standard deviation added to each feature." },
  }
end

---1, 2, ... classes, 1, 2, ...
---@param rows integer
---@param classes integer
---@return Matrix
local function in_turn(rows, classes)
  local count = matrix.range(0, rows - 1)
  return count - ((count + 0.5) / classes - 0.5):round() * classes + 1
end

declare("ordinal", {
  summary = "A table of people's ages, in which a fifth of the features follow age and the rest are noise.",
  options = util.join(
    size_and_noise(300, 1.0),
    { { "features", default = 20, min = 1, doc = "How many features." } }
  ),
}, function(wanted, draw)
  local rows, width, useful = wanted.rows, wanted.features, math.max(wanted.features // 5, 1)
  local age, subject = (draw(rows, 1) * 69):round(), (matrix.range(1, rows) / 5 + 0.4):round()
  local gender = core.gather_rows(in_turn(subject:max(), 2), subject)
  local signal = (age / 69) ^ (draw(1, useful) + 0.5) * 4 + (gender - 1.5) * draw(1, useful, true)
  local features = core.join { signal, core.filled(rows, width - useful, 0) }
    + draw(rows, width, true) * wanted.noise
  return util.copy(
    people(subject, age, gender),
    { features = features, feature_names = util.numbered("x", width) }
  )
end)

---@param wanted table
---@param draw function
---@param class Matrix
---@param parts Matrix[]
---@return table
local function points(wanted, draw, class, parts)
  local features = core.join(parts)
  return {
    features = features + draw(#features, features:width(), true) * wanted.noise,
    feature_names = util.numbered("x", features:width()),
    columns = { { name = "class", values = class } },
    target = "class",
  }
end

---@param angle Matrix
---@return Matrix
local function circle(angle)
  return core.join { core.map(angle, "cos"), core.map(angle - math.pi / 2, "cos") }
end

declare("wine_chocolate", {
  summary = "A ball of one class inside a shell of another, in three dimensions (Kempfert et al., Fig. 1).",
  options = size_and_noise(600, 0.05),
}, function(wanted, draw)
  local class, direction = in_turn(wanted.rows, 2), draw(wanted.rows, 3, true)
  local radius = draw(wanted.rows, 1) ^ (1 / 3) * class:eq(1)
    + (draw(wanted.rows, 1) * 0.5 + 1.5) * class:eq(2)
  return points(
    wanted,
    draw,
    class,
    { direction * radius / (direction ^ 2):dot { 1, 1, 1 }:sqrt() }
  )
end)

declare("rings", {
  summary = "Classes in concentric rings (Kempfert et al., Fig. 2).",
  options = util.join(
    size_and_noise(600, 0.12),
    { { "classes", default = 3, min = 1, doc = "How many rings." } }
  ),
}, function(wanted, draw)
  local class = in_turn(wanted.rows, wanted.classes)
  return points(wanted, draw, class, { circle(draw(wanted.rows, 1) * 2 * math.pi) * class })
end)

declare("swiss_roll", {
  summary = "A rolled sheet in three dimensions, cut into classes along its length (Kempfert et al., Fig. 3).",
  options = util.join(
    size_and_noise(800, 0.3),
    { { "classes", default = 4, min = 1, doc = "How many stretches." } }
  ),
}, function(wanted, draw)
  local class = in_turn(wanted.rows, wanted.classes)
  local turn = ((class - 1 + draw(wanted.rows, 1) * 0.9) / wanted.classes * 2 + 1) * 1.5 * math.pi
  local spiral = circle(turn) * turn
  return points(
    wanted,
    draw,
    class,
    { spiral:columns(1), draw(wanted.rows, 1) * 10, spiral:columns(2) }
  )
end)

declare("moons", {
  summary = "Two interlocking half circles, where unlabelled rows show a learner the classes' shape.",
  options = size_and_noise(400, 0.07),
}, function(wanted, draw)
  local class = in_turn(wanted.rows, 2)
  return points(
    wanted,
    draw,
    class,
    { circle(draw(wanted.rows, 1) * math.pi) * (3 - class * 2) + (class - 1) * { { 1, 0.5 } } }
  )
end)

return simulate
