-- Writes a few valid files for each parser to start from, in a folder of its name.
local core = require "facelab.core"

local function npy(description, body)
  return "\x93NUMPY\1\0" .. string.pack("<s2", description) .. body
end

local jpeg = select(
  2,
  core.run({ "gnuplot", "-d", "/dev/stdin" }, "set terminal jpeg size 40, 40; unset tics; plot x")
)
local exif = "Exif\0\0MM\0*" .. string.pack(">I4I2I2I2I4I2I2I4", 8, 1, 0x112, 3, 1, 6, 0, 0)

for parser, seeds in pairs {
  delimited = {
    'Title\n\n,a,"b c",age\n0,1.5,"x""y",3\n1,NA,z,4e2\n',
    "a;b\r\n1,5;2\r\n",
    "1  2\t3\n4 5 6",
  },
  arff = {
    "% c\n@relation r\n@attribute 'a b' real\n@attribute c {x,'y z'}\n@data\n1,x\n?,'y z'\n",
  },
  libsvm = { "1 qid:1 1:0.5 3:2 # c\n-1 0:1\n" },
  npy = {
    npy("{'descr': '<f4', 'fortran_order': True, 'shape': (2, 2), }", ("\1"):rep(16)),
    npy("{'descr': '<U2', 'fortran_order': False, 'shape': (1,), }", "a\0\0\0b\0\0\0"),
  },
  pts = { "version: 1\nn_points: 68\n{\n" .. ("1.5 2\n"):rep(68) .. "}\n" },
  jpeg = { "\255\216\255\225" .. string.pack(">I2", #exif + 2) .. exif .. jpeg:sub(3) },
} do
  core.make_folder(parser)
  for k, seed in ipairs(seeds) do
    core.write_file(("%s/seed-%d"):format(parser, k), seed)
  end
end
