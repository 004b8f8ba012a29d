-- What help, completion and the reference manual know. Each function is entered where it is defined.
---@class Entry
---@field name string such as "fl.load" or "data:split"
---@field summary string
---@field usage? string
---@field details? string
---@field equation? string
---@field options? Option[]
---@field example? string

local manual = {}

---@type Entry[]
manual.entries = {}

---@type table<any, Entry> by name, and by the function itself
manual.index = {}

---@param subject any
---@param entry Entry
function manual.add(subject, entry)
  local replaced = manual.index[entry.name]
  for i = replaced and #manual.entries or 0, 1, -1 do
    if manual.entries[i] == replaced then table.remove(manual.entries, i) end
  end
  manual.entries[#manual.entries + 1] = entry
  manual.index[entry.name], manual.index[subject] = entry, entry
end

return manual
