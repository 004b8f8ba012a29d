-- File names, as users give them.
local core = require "facelab.core"
local hints = require "facelab.hints"
local types = require "facelab.types"
local util = require "facelab.util"

local paths = {}

---@param path string
---@return string # in lower case
function paths.extension(path) return (path:match("^.*%.([^./]*)$") or ""):lower() end

---@param path string
---@return string folder with its final slash, or empty
---@return string stem
---@return string extension in lower case
function paths.split(path)
  local folder, name = path:match("^(.*[/\\])(.*)$")
  local stem, extension = (name or path):match("^(.*)%.([^.]*)$")
  return folder or "", stem or name or path, (extension or ""):lower()
end

local IMAGE_TYPES = util.positions {
  "jpg",
  "jpeg",
  "jpe",
  "png",
  "pgm",
  "ppm",
  "pnm",
  "pbm",
  "bmp",
  "tif",
  "tiff",
  "gif",
}

---@param path string
---@return boolean
function paths.is_image(path) return IMAGE_TYPES[paths.extension(path)] ~= nil end

---@param path any
---@param caller string
---@return string # with ~ expanded
function paths.expand(path, caller)
  types.expect(path, "string", caller)
  if path == "" or path:find("\0", 1, true) then
    util.fail("%s: that is not a file name", caller)
  end
  return (path:gsub("^~%f[/]", function() return os.getenv("HOME") end))
end

---Fails, naming the likely path, unless this one exists.
---@param path string
---@return string kind
function paths.require(path)
  local kind = core.file_kind(path)
  if kind then return kind end
  local folder, name, rest = path:match("^(/?)([^/]*)(.*)$")
  while rest ~= "" and core.file_kind(folder .. name) do
    folder = folder .. name .. "/"
    name, rest = rest:match("^/([^/]*)(.*)$")
  end
  local nearest = hints.nearest(name, core.list_folder(folder == "" and "." or folder))
  return util.fail(
    "there is no file or folder %s%s",
    path,
    nearest and ("; did you mean %s?"):format(folder .. nearest .. rest) or ""
  )
end

return paths
