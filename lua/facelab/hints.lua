-- "Did you mean": the likeliest of some names, for one that is unknown.
local util = require "facelab.util"

local hints = {}

---Edits between two words, an exchange of neighbours counting as one.
---@param a string
---@param b string
---@return integer
local function distance(a, b)
  local older, old = {}, {}
  for j = 0, #b do
    old[j] = j
  end
  for i = 1, #a do
    local new = { [0] = i }
    for j = 1, #b do
      new[j] =
        math.min(old[j] + 1, new[j - 1] + 1, old[j - 1] + (a:byte(i) == b:byte(j) and 0 or 1))
      if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
        new[j] = math.min(new[j], older[j - 2] + 1)
      end
    end
    older, old = old, new
  end
  return old[#b]
end

---@param word string
---@param candidates string[]
---@return string?
function hints.nearest(word, candidates)
  local best, least = nil, math.min(#word // 3, 2) + (#word > 1 and 2 or 1)
  word = word:lower()
  for _, candidate in ipairs(candidates) do
    local lower = candidate:lower()
    local apart = math.abs(#lower - #word) < least and distance(word, lower) or least
    if
      math.min(#word, #lower) >= 3
      and (lower:find(word, 1, true) == 1 or word:find(lower, 1, true) == 1)
    then
      apart = math.min(apart, 2)
    end
    if apart < least and apart < math.max(#word, #lower) then
      best, least = candidate, apart
    end
  end
  return best
end

---The end of a message about an unknown name: the likely one, or else those that exist.
---@param word any
---@param candidates string[]
---@return string
function hints.suggest(word, candidates)
  local nearest = hints.nearest(tostring(word), candidates)
  if nearest then return ("; did you mean '%s'?"):format(nearest) end
  return #candidates > 0 and "; there are " .. util.some(candidates, 12) or ""
end

return hints
