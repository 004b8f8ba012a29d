local fl = require "facelab"
local support = require "support"

local function pixels(data) return (data | fl.extract.pixels()):matrix() * 255 end

local function picture(width, height, shade)
  return fl.load(support.write("picture.pgm", support.pgm(width, height, shade)))
    | fl.resize { width = width, height = height }
end

local faces = fl.simulate.faces { subjects = 6, each = 4 }

describe("a descriptor", function()
  local texture = picture(
    60,
    70,
    function(x, y) return (x * x * 7 + y * y * 13 + x * y * 5 + x * 31 + y * 17) % 251 end
  )

  -- Every 397th value, and the sum of value k times cos k, as OpenCV 5.0 and scikit-image 0.26 give them for that texture.
  for name, wanted in pairs {
    bif = {
      0.0192815,
      0.023039,
      0.00957374,
      0.00516404,
      0.0228126,
      0.0181063,
      0.00289243,
      0.038167,
      0.0138612,
      0.0100473,
      0.0160836,
      0.020927,
      0.0111171,
      0.00471116,
      count = 5192,
      sum = 0.2205973,
    },
    hog = {
      0.245841,
      0.195116,
      0.187792,
      0.179042,
      0.219895,
      0.0323554,
      0.24764,
      0.0402661,
      0.147395,
      count = 3240,
      sum = 0.75337558,
    },
    lbp = { 25, 0, 0, 0, 4, 4, 0, count = 2478, sum = 3.188284 },
  } do
    it(name .. " agrees with its peer", function()
      local features = (texture | fl.extract[name]()):matrix():transpose()
      assert.equal(wanted.count, #features)
      support.near(wanted, features:take(fl.range(1, #features, 397)), 1e-4 * features:max())
      assert.near(
        wanted.sum,
        (features * fl.matrix(fl.range(1, #features)):cos()):sum(),
        1e-4 * features:max()
      )
    end)
  end

  it("is exactly flat on a flat image", function()
    local flat = picture(60, 70, function() return 77 end)
    assert.equal(0, (flat | fl.extract.bif()):matrix():transpose():max())
    assert.equal(0, (flat | fl.extract.hog()):matrix():transpose():max())
    assert.same({ 100 }, (flat | fl.extract.lbp()):column("lbp_p57_x25_y35"))
  end)

  it("gives the least size that it needs", function()
    local tiny = picture(9, 9, function(x) return x end)
    for name, least in pairs { bif = 20, hog = 12, lbp = 10 } do
      support.fails(
        function() return tiny | fl.extract[name]() end,
        ("at least %d by %d"):format(least, least)
      )
    end
  end)
end)

describe("cropping", function()
  it("takes the centre and averages over each pixel's area", function()
    local wide = fl.load(
      support.write(
        "wide.pgm",
        support.pgm(12, 6, function(x, y) return x < 3 and 255 or 10 * x + y % 3 end)
      )
    )
    support.near({ { 41, 71, 41, 71 } }, pixels(wide | fl.resize { width = 2, height = 2 }), 0)
  end)

  it("puts the eyes at 27% and 73% across and 30% down, in either layout", function()
    local ibug = (faces | fl.align()).images.landmarks
    support.near({ { 0.27 * 60 - 0.5, 0.3 * 70 - 0.5 } }, {
      {
        ibug:columns(fl.range(73, 83, 2)):transpose():mean()[1][1],
        ibug:columns(fl.range(74, 84, 2)):transpose():mean()[1][1],
      },
    }, 1e-9)
    local points = {}
    for k = 0, 67 do
      table.move(
        k >= 27 and k <= 31 and { 60, 100 }
          or k >= 32 and k <= 36 and { 124, 148 }
          or { 3 * k, 200 - k % 5 * 40 },
        1,
        2,
        2 * k + 1,
        points
      )
    end
    support.write("eyes/face.pts", support.pts(points))
    support.write(
      "eyes/face.pgm",
      support.pgm(
        220,
        260,
        function(x, y)
          return ((x - 60) ^ 2 + (y - 100) ^ 2 < 50 or (x - 124) ^ 2 + (y - 148) ^ 2 < 50) and 255
            or 0
        end
      )
    )
    local photo = fl.load("eyes")
    local crop = photo | fl.align() | fl.extract.pixels()
    assert.same({ "FG-NET", 1, 1, 0 }, {
      photo.images.layout,
      crop:column("pixel_x16_y20")[1],
      crop:column("pixel_x43_y21")[1],
      crop:column("pixel_x30_y21")[1],
    })
  end)

  it("mirrors training rows only, before or after alignment", function()
    local before, after = faces | fl.mirror() | fl.align(), faces | fl.align() | fl.mirror()
    support.near(pixels(before), pixels(after), 1e-9)
    assert.same(
      pixels(before):slice(1, 1, 1, 60):list(),
      pixels(before):take(25):columns(fl.range(60, 1, -1)):list()
    )
    local result = fl.evaluate(
      fl.mirror() | fl.extract.aam { dims = 5 } | fl.train.ridge(),
      faces,
      { folds = 2 }
    )
    assert.equal(24, result.n)
  end)
end)

it(
  "warping moves each face's landmarks to the mean, and leaves a face that has the mean shape alone",
  function()
    local crops = faces | fl.align { eye_x = 0.32 }
    support.near(pixels(crops:take { 1 }), pixels(crops:take { 1 } | fl.warp()), 1)
    local warped = crops | fl.warp()
    support.near(crops.images.landmarks:mean(), warped.images.landmarks:take(7), 1e-9)
    assert.is_true(
      pixels(warped):std():transpose():mean() < 0.98 * pixels(crops):std():transpose():mean()
    )
  end
)

describe("an AAM", function()
  it("keeps more of the variance with each component, and is blind to position and size", function()
    local model = fl.extract.aam { dims = 8 }:fit(faces)
    local features = (faces | model):matrix()
    support.near({ model.eigenvalues }, features:std() ^ 2 * 24 / 23, 1e-6 * model.eigenvalues[1])
    local moved = faces | fl.align { width = 200, height = 240, eye_x = 0.35 }
    support.write_faces(
      moved,
      "moved",
      function(_, _, _, i) return ("f%02d"):format(i) end,
      "moved"
    )
    support.near(features, (fl.load("moved") | model):matrix(), 0.15 * features:columns(1):std())
  end)

  it("never mixes the two layouts", function()
    local model = fl.extract.aam { dims = 3 }:fit(faces)
    support.fails(function() return fl.load("eyes") | model end, "iBUG", "FG-NET")
  end)
end)

describe("a folder", function()
  local aligned = pixels(faces | fl.align())

  it("in FG-NET's style gives ages, subjects and landmarks, whatever the litter", function()
    local function name(subject, age, _, i)
      return ("%03dA%02d%s"):format(subject, age, string.char(96 + i))
    end
    support.write_faces(faces, "fgnet/images", name, "fgnet/Points")
    for _, litter in ipairs { "._001A02.JPG", "Thumbs.db", "__MACOSX/001A02.JPG" } do
      support.write("fgnet/images/" .. litter, "junk")
    end
    support.write("genders.csv", "Subject,Sex\n001,female\n002,M\n3,F\n4,m\n5,F\n6,M\n")
    for _, folder in ipairs { "fgnet", "fgnet/images/" } do
      local data = fl.load(folder, { annotations = "genders.csv" })
      assert.same(
        { faces:column("age"), faces:column("subject"), faces:column("gender") },
        { data:column("age"), data:column("subject"), data:column("gender") }
      )
      support.near(aligned, pixels(data | fl.align()), 1)
    end
  end)

  it("keeps the place of a photograph without landmarks", function()
    os.remove("fgnet/Points/" .. fl.load("fgnet"):column("file")[3]:lower():gsub("pgm$", "pts"))
    local data, pipeline =
      fl.load("fgnet"), fl.align() | fl.extract.hog() | fl.scale() | fl.train.ridge()
    local result = fl.evaluate(pipeline, data, { folds = 3 })
    assert.same({ 23, 1, false }, { result.n, result.failed, pipeline:fit(data):predict(data)[3] })
  end)

  it("in MORPH's style takes its table", function()
    local lines =
      { "id_num,picture_num,dob,doa,race,gender,facial_hair,age,age_diff,glasses,photo" }
    support.write_faces(faces, "morph/Album2", function(subject, age, gender, i)
      local stem = ("%05d_%02d%s%02d"):format(subject, i, gender, age)
      table.insert(
        lines,
        2,
        ("%d,%d,01/02/1970,03/04/2005,%s,%s,0,%d,NULL,0,Album2/%s.JPG"):format(
          subject,
          i,
          i % 2 == 0 and "B" or "W",
          gender,
          age,
          stem
        )
      )
      return stem
    end)
    assert.same(faces:column("gender"), fl.load("morph"):column("gender"))
    local data =
      fl.load("morph", { annotations = support.write("morph.csv", table.concat(lines, "\n")) })
    assert.same(
      { faces:column("age"), "W", "B", "subject" },
      { data:column("age"), data:column("race")[1], data:column("race")[2], data.subject }
    )
  end)

  it("gives a table's row to one image only, going by folders where names repeat", function()
    for k, name in ipairs { "0", "x/a/1", "y/a/1", "y/b/1", "y/b/2" } do
      support.write("same/" .. name .. ".pgm", support.pgm(2, 2, function() return k end))
    end
    local function load(lines)
      return fl.load("same", { annotations = support.write("same.csv", "file,age\n" .. lines) })
    end
    local data = load("x/a/1.pgm,20\nY\\A\\1,30\nc/2.pgm,40\n0.pgm,50\n")
    assert.same(
      { { 50, 20, 30, false, false }, "y/b" },
      { data:column("age"), data:column("folder")[5] }
    )
    assert.same({ false, false, false, false, 40 }, load("elsewhere/2.pgm,40\n"):column("age"))
    support.fails(function() load("1.pgm,20\n") end, "row 1 could describe")
  end)

  it("keeps what the names say of images that its table leaves out", function()
    for k, name in ipairs { "001A05", "002A07" } do
      support.write("partly/" .. name .. ".pgm", support.pgm(2, 2, function() return k end))
    end
    local table = support.write("partly.csv", "who,age,sex\n2,9,F\n")
    local data = fl.load("partly", { annotations = table, subject = "who", target = "sex" })
    assert.same({ { 5, 9 }, "gender" }, { data:column("age"), data.target })
  end)

  it("in UTKFace's style copes with its malformed names, in nested folders", function()
    for _, name in ipairs {
      "a/24_0_1_20170116220224657 .jpg.chip.PGM",
      "a/39_1_20170116174525125.jpg.chip.pgm",
      "b/55_1_0_20170116232725357jpg.chip.pgm",
    } do
      support.write("utk/" .. name, support.pgm(4, 4, function() return #name end))
    end
    local data = fl.load("utk")
    assert.same(
      { { 24, 39, 55 }, { "M", false, "F" }, { "a", "a", "b" } },
      { data:column("age"), data:column("gender"), data:column("folder") }
    )
  end)
end)

describe("an image file", function()
  -- A dark block near the top left, drawn by gnuplot.
  local function drawn(terminal)
    local commands =
      "unset border; unset tics; unset key; set object rect from screen 0, 0.5 to screen 0.5, 1 fc 'black' fs solid; plot [0:1][0:1] 2"
    return (
      select(
        2,
        require("facelab.core").run(
          { "gnuplot", "-d", "/dev/stdin" },
          ("set terminal %s size 64, 64; %s"):format(terminal, commands)
        )
      )
    )
  end
  local jpeg = drawn("jpeg")

  local function corners(name, bytes)
    return (pixels(fl.load(support.write(name, bytes)) | fl.resize { width = 2, height = 2 }) / 255)
      :round()
      :list()
  end

  it("is turned by each EXIF orientation", function()
    for orientation, dark in ipairs { 1, 2, 4, 3, 1, 2, 4, 3 } do
      local exif = "Exif\0\0MM\0*"
        .. string.pack(">I4I2I2I2I4I2I2I4", 8, 1, 0x112, 3, 1, orientation, 0, 0)
      local wanted = { 1, 1, 1, 1 }
      wanted[dark] = 0
      assert.same(
        wanted,
        corners(
          "turned.JPG",
          "\255\216\255\225" .. string.pack(">I2", #exif + 2) .. exif .. jpeg:sub(3)
        )
      )
    end
  end)

  it("may be transparent, or have 16 bits", function()
    assert.same({ 0, 1, 1, 1 }, corners("clear.png", drawn("pngcairo transparent")))
    assert.same(
      { 0, 1, 1, 0 },
      corners("deep.pgm", "P5\n2 2\n65535\n" .. string.pack(">HHHH", 300, 65000, 60000, 0))
    )
  end)

  it("is named if it is cut, unreadable or too large", function()
    for name, bytes in pairs {
      ["cut.jpg"] = jpeg:sub(1, -40),
      ["cut.png"] = drawn("pngcairo"):sub(1, -60),
      ["empty.jpg"] = "",
      ["text.png"] = "not an image",
      ["vast.pgm"] = "P5\n30000 30000\n255\n\0\0\0",
    } do
      assert.matches(name, tostring(select(2, pcall(corners, name, bytes))), 1, true)
    end
  end)

  it("of another size than a model's crops is not taken for one", function()
    local model = (fl.resize() | fl.extract.hog() | fl.train.ridge()):fit(faces)
    support.fails(
      function() model:predict(fl.load("eyes")) end,
      "ready crops of 96 by 116",
      "face.pgm"
    )
  end)
end)
