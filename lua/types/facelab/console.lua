---@meta facelab.console
-- For the type checker: the C functions of src/shell.

---@class Console
---@field protect fun(action: function, ...: any): boolean, any
---@field watch fun(thread: thread): thread
---@field read_line fun(prompt: string, complete: function): string|false|nil
---@field remember fun(block: string)
local console = {}

return console
