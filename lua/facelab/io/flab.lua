-- The .flab file: a ZIP of .npy arrays and a JSON manifest.
local core = require "facelab.core"
local flatten = require "facelab.io.flatten"
local util = require "facelab.util"

local flab = {}
local VERSION, MANIFEST = 1, "manifest.json"

---@param value any
---@param path string
function flab.write(value, path)
  local tree, arrays = flatten.encode(value)
  tree.format, tree.version = "facelab", VERSION
  core.write_arrays(
    path,
    "zip",
    util.join({ { name = MANIFEST, value = require("cjson").encode(tree), plain = true } }, arrays)
  )
end

---@param path string
---@return any
function flab.read(path)
  local arrays = {}
  for _, array in ipairs(core.read_arrays(path, "flab")) do
    arrays[array.name] = array.value
  end
  local parsed, tree = pcall(require("cjson").decode, arrays[MANIFEST])
  if
    not parsed
    or type(tree) ~= "table"
    or tree.format ~= "facelab"
    or type(tree.version) ~= "number"
  then
    util.fail("%s is damaged, or is not a facelab file: it has no readable %s", path, MANIFEST)
  end
  if tree.version > VERSION then
    util.fail(
      "%s has format version %g, from a newer facelab; this one reads up to version %d",
      path,
      tree.version,
      VERSION
    )
  end
  local decoded, value = pcall(flatten.decode, tree, arrays)
  if decoded then return value end
  util.fail(
    "%s: %s",
    path,
    tostring(value):find("^%[facelab%]") and "it is damaged: its manifest is malformed" or value
  )
end

return flab
