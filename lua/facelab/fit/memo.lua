-- The cache behind every fit and transformation. It lasts for one call by the user, so nothing
-- accumulates at the prompt, and it is limited in bytes.
local core = require "facelab.core"
local types = require "facelab.types"
local util = require "facelab.util"

local memo = {}

---@type {entries: table, bytes: number, budget: number?, clock: integer, sharing: boolean}?
local cache

---Opens the cache unless it is open. Hold the result in a `<close>` variable.
---@param sharing? boolean whether several pipelines will run on the same rows; if not, only lasting values are kept
---@return table
function memo.scope(sharing)
  local outer = cache
  local was_sharing = outer and outer.sharing or false
  cache = cache or { entries = {}, bytes = 0, clock = 0, sharing = false }
  cache.sharing = was_sharing or sharing or false
  return util.on_exit(function()
    cache = outer
    if outer then outer.sharing = was_sharing end
  end)
end

local SHARED = util.positions { "source", "photos", "whole", "lineage" }

---Roughly the bytes in a value's matrices and pixels, leaving out what it only borrows.
---@param value any
---@param depth integer
---@return number
function memo.weigh(value, depth)
  if types.of(value) == "matrix" then return 8 * #value * value:width() end
  if type(value) ~= "table" or depth == 0 then return 0 end
  local first, bytes = rawget(value, 1), 0
  if type(first) == "string" or type(first) == "number" then
    return rawlen(value) * (type(first) == "string" and #first or 16)
  end
  for key, item in next, value do
    bytes = bytes + (SHARED[key] and 0 or memo.weigh(item, depth - 1))
  end
  return bytes
end

---@param open table
---@param key any
local function drop(open, key)
  open.bytes = open.bytes - open.entries[key].bytes
  open.entries[key] = nil
end

---Drops what was used longest ago, lasting values last.
---@param open table
---@param bytes number
local function make_room(open, bytes)
  open.budget = open.budget or open.bytes + bytes > 5e7 and core.memory() / 3 or nil
  while open.budget and open.bytes + bytes > open.budget and next(open.entries) do
    local oldest, least = nil, math.huge
    for key, entry in pairs(open.entries) do
      local used = entry.used + (entry.lasting and open.clock or 0)
      if used < least then
        oldest, least = key, used
      end
    end
    drop(open, oldest)
  end
end

---The value under `key`, computed if need be.
---@param key integer
---@param compute fun(): any
---@param lasting? boolean whether every fold will want it
---@return any
function memo.get(key, compute, lasting)
  local open = cache
  if not open then return compute() end
  local entry = open.entries[key]
  if not entry then
    local value = compute()
    if not (lasting or open.sharing) then return value end
    entry = { value = value, bytes = memo.weigh(value, 4), lasting = lasting }
    make_room(open, entry.bytes)
    open.entries[key], open.bytes = entry, open.bytes + entry.bytes
  end
  open.clock = open.clock + 1
  entry.used = open.clock
  return entry.value
end

---Drops what belonged to the last fold.
function memo.next_fold()
  for key, entry in pairs(cache and cache.entries or {}) do
    if not entry.lasting then
      drop(cache --[[@as table]], key)
    end
  end
end

---For the prompt, after an error that may have cut the clean-up short.
function memo.reset() cache = nil end

return memo
