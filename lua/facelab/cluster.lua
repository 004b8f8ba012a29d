-- Dealing work out to MPI ranks. Every rank runs the whole script; only cluster.map divides it.
local core = require "facelab.core"
local flatten = require "facelab.io.flatten"
local progress = require "facelab.progress"
local util = require "facelab.util"

local cluster = { rank = 0, size = 1 }

---@type table?
local mpi
local dealing = false

---Joins the other ranks, if a launcher started several.
function cluster.start()
  local size = tonumber(
    os.getenv("OMPI_COMM_WORLD_SIZE") or os.getenv("PMI_SIZE") or os.getenv("PMIX_RANK") and 2 or 1
  )
  if size < 2 then return end
  local path = core.find_module("mpi")
    or util.fail("facelab was built without MPI; install libopenmpi-dev and build it again")
  assert(package.loadlib(path, "*")) -- MPI's own plug-ins need its symbols
  mpi = assert(package.loadlib(path, "luaopen_facelab_mpi"))() --[[@as table]]
  cluster.rank, cluster.size = mpi.start()
  progress.silent = cluster.rank > 0
  local neighbours =
    tonumber(os.getenv("OMPI_COMM_WORLD_LOCAL_SIZE") or os.getenv("MPI_LOCALNRANKS") or 1)
  if not os.getenv("OMP_NUM_THREADS") then
    core.threads(math.max(math.min(core.threads(), core.processors() // neighbours), 1))
  end
end

---@param status integer anything but 0 ends every rank
function cluster.finish(status)
  io.stdout:flush()
  if mpi then mpi.finish(status) end
  mpi = nil
end

---Runs `action` on the first rank alone, while the others wait.
---@param action fun(): any
---@return any
function cluster.on_first(action)
  if not mpi or dealing then return cluster.rank == 0 and action() or nil end
  local done, value = true, nil
  if cluster.rank == 0 then
    done, value = pcall(action)
  end
  local problem = mpi.broadcast(0, cluster.rank == 0 and (done and "" or tostring(value)) or nil)
  if problem ~= "" then error(problem, 0) end
  return value
end

---A failure ends the whole job at once, since the other ranks cannot be told while they compute.
---@param module table
---@param count integer
---@param action fun(k: integer): any
---@return any[]
local function run_own_share(module, count, action)
  dealing = true
  local done, values = pcall(
    progress.map,
    count * cluster.rank // cluster.size + 1,
    count * (cluster.rank + 1) // cluster.size,
    action
  )
  dealing = false
  if done then return values end
  core.hide_progress()
  io.stderr:write(("facelab: rank %d: %s\n"):format(cluster.rank, tostring(values)))
  return module.finish(1)
end

---{action(1), ..., action(count)} on every rank. Each computes a run of neighbours, which share cached work.
---@param count integer
---@param action fun(k: integer): any
---@return any[]
function cluster.map(count, action)
  if not mpi or dealing or count < 2 then return progress.map(1, count, action) end
  local own, shares = run_own_share(mpi, count, action), {}
  for rank = 0, cluster.size - 1 do
    local text = mpi.broadcast(rank, rank == cluster.rank and flatten.to_string(own) or nil)
    shares[rank + 1] = rank == cluster.rank and own or flatten.from_string(text)
  end
  return util.join(table.unpack(shares))
end

return cluster
