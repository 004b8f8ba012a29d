-- The options that kernel methods share.
local matrix = require "facelab.matrix"
local util = require "facelab.util"

local kernel = {}

---@param default string
---@return Option[]
function kernel.options(default)
  return {
    {
      "kernel",
      default = default,
      choices = { "rbf", "linear", "polynomial" },
      doc = "exp(-gamma |x - y|^2), x.y, or (gamma x.y + coef0)^degree.",
    },
    {
      "gamma",
      type = "number",
      above = 0,
      max = 1e100,
      idle = { "kernel", "linear" },
      doc = "By default 1 / the sum of the features' variances, which is 1 / their count after fl.scale.",
    },
    { "degree", default = 3, min = 1, max = 64, doc = "Of the polynomial kernel." },
    { "coef0", default = 0, type = "number", min = 0, doc = "Of the polynomial kernel." },
    {
      "nystrom",
      type = "integer",
      min = 1,
      doc = "Approximates the kernel on so many sampled rows, so that time and memory are linear in the rows.",
    },
  }
end

---1 / the sum of the columns' variances.
---@param values Matrix
---@return number
function kernel.usual_gamma(values)
  local variance = (matrix.statistics(values, "std") ^ 2):transpose():sum()
  return variance > 1e-300 and 1 / variance or 1
end

---Fills in gamma, and gives the table that the core takes.
---@param data Dataset
---@param options table
---@param extra? table
---@return table
function kernel.job(data, options, extra)
  if options.kernel and options.kernel ~= "linear" then
    options.gamma = options.gamma or kernel.usual_gamma(data.features)
  end
  return util.copy(options, extra)
end

return kernel
