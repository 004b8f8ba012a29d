---@meta facelab
-- For the type checker: `require "facelab"` is built in, and gives facelab.init's table.

---@type table<string, any>
local fl = {}

return fl
