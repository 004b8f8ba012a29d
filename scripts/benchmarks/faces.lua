-- Writes features of faces as .npz:  faces.lua FOLDER ROWS DESCRIPTOR WIDTH TARGET FILE
local fl = require "facelab"

local folder, rows, descriptor, width, target, file =
  arg[1], tonumber(arg[2]), arg[3], tonumber(arg[4]), arg[5], arg[6]
local faces = folder == "" and fl.simulate.faces { subjects = math.ceil(rows / 12), each = 12 }
  or fl.load(folder)
if target == "gender" then faces = faces:where(function(row) return row.gender end) end
faces = faces:sample(rows)
faces = faces | (faces.images.landmarks and fl.align() or fl.resize()) | fl.extract[descriptor]()

local count = faces:matrix():width()
local labels = target == "groups" and faces:bin(fl.range(5, 50, 5)):labels()
  or faces:matrix(target):at_most(69)
local spread = (
  fl.matrix(fl.range(1, width > 0 and width or count))
  * count
  / (width > 0 and width or count)
):round()
fl.save(
  fl.dataset {
    features = faces:matrix():columns(spread),
    columns = {
      y = target == "gender" and labels - 1 or labels,
      subject = faces.subject and faces:matrix("subject") or nil,
    },
  },
  file
)
