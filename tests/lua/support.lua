-- What the specs share.
local assert = require "luassert"
local core = require "facelab.core"
local fl = require "facelab"

local support = {
  root = os.getenv("FACELAB_ROOT"),
  build = os.getenv("FACELAB_BUILD"),
  sanitized = os.getenv("ASAN_OPTIONS") ~= nil,
  has_detector = core.find_module("dlib") ~= nil,
}
support.program = support.build .. "/facelab"

function support.quote(text) return "'" .. text:gsub("'", "'\\''") .. "'" end

-- Gives the status, standard output and standard error of a shell command.
function support.shell(command, input)
  local _, output, errors = core.run({ "bash", "-c", command .. "\necho $?" }, input or "")
  local text, status = output:match("^(.-)(%d+)\n$")
  return tonumber(status), text, errors
end

function support.facelab(arguments, input)
  return support.shell(support.program .. " " .. arguments, input)
end

function support.write(path, text)
  if path:find("/") then core.make_folder(path:match("^(.*)/")) end
  core.write_file(path, text)
  return path
end

function support.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read("a")
end

function support.exists(path) return core.file_kind(path) ~= nil end

-- The path of some real data, or nil where it is absent.
function support.real(name)
  local path = os.getenv("FACELAB_DATA") .. "/" .. name
  return core.file_kind(path) and path
end

function support.fails(action, ...)
  local ok, message = pcall(action)
  assert.is_false(ok, "it did not fail")
  for _, part in ipairs { ... } do
    assert.is_truthy(message:find(part, 1, true), ("%q is not in: %s"):format(part, message))
  end
  return message
end

function support.contains(text, part)
  assert.is_truthy(text:find(part, 1, true), ("%q is not in:\n%s"):format(part, text))
end

-- Lists, nested lists or matrices.
function support.near(wanted, got, tolerance)
  wanted, got = fl.matrix(wanted), fl.matrix(got)
  assert.same({ wanted:shape() }, { got:shape() })
  assert.same(wanted:present():list(), got:present():list())
  local gap = fl.matrix((wanted - got):abs():fill(0):list()):max() or 0
  assert.is_true(gap <= tolerance, ("they differ by %g"):format(gap))
end

-- A binary PGM whose pixel at (x, y), counted from 0, is shade(x, y).
function support.pgm(width, height, shade)
  local bytes = {}
  for k = 0, width * height - 1 do
    bytes[k + 1] = string.char(shade(k % width, k // width))
  end
  return ("P5\n%d %d\n255\n"):format(width, height) .. table.concat(bytes)
end

function support.pts(points)
  local lines = {}
  for k = 1, #points, 2 do
    lines[#lines + 1] = points[k] .. " " .. points[k + 1] .. "\n"
  end
  return ("version: 1\nn_points: %d\n{\n%s}\n"):format(#lines, table.concat(lines))
end

-- Writes simulated faces as files, named by name(subject, age, gender, row).
function support.write_faces(faces, folder, name, points_folder)
  local subjects, ages, genders =
    faces:column("subject"), faces:column("age"), faces:column("gender")
  for i, pixels in ipairs(faces.images.items) do
    local stem = name(subjects[i], ages[i], genders[i], i)
    support.write(
      ("%s/%s.pgm"):format(folder, stem),
      ("P5\n%d %d\n255\n"):format(faces.images.width, faces.images.height) .. pixels
    )
    if points_folder then
      support.write(
        ("%s/%s.pts"):format(points_folder, stem:lower()),
        support.pts(faces.images.landmarks:row(i))
      )
    end
  end
end

return support
