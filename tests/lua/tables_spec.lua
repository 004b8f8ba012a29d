-- Reading and writing tables and arrays.
local core = require "facelab.core"
local fl = require "facelab"
local support = require "support"
local util = require "facelab.util"

local function read(text, options, name)
  return fl.load(support.write(name or "table.csv", text), options)
end

local function contents(data)
  return {
    data:names(),
    data:matrix():rows(),
    data:column(data.target),
    data.kind,
    data:column("gender"),
  }
end

local CLEAN = "a,b,age,gender\n1.5,-2,30,M\n0.25,,41,F\n3,4.125,7,M\n"

describe("a table as people save it reads as the clean one:", function()
  local wanted = {
    { "a", "b" },
    { { 1.5, -2 }, { 0.25, false }, { 3, 4.125 } },
    { 30, 41, 7 },
    "ordinal",
    { "M", "F", "M" },
  }
  local function indexed(first)
    return (
      first .. CLEAN:gsub("\n(.)", function(next) return "\n" .. next:byte() .. "," .. next end)
    )
  end
  local variants = {
    clean = CLEAN,
    ["byte-order mark and CRLF"] = "\u{FEFF}" .. CLEAN:gsub("\n", "\r\n"),
    ["old Mac line ends"] = CLEAN:gsub("\n", "\r"),
    ["no final newline"] = CLEAN:sub(1, -2),
    tabs = CLEAN:gsub(",", "\t"),
    ["semicolons and decimal commas"] = "sep=;\n" .. CLEAN:gsub(",", ";"):gsub("%.", ","),
    ["aligned with spaces"] = CLEAN:gsub(",,", ",NA,"):gsub(",", " \t "):gsub("\n", "\n  "),
    ["all quoted"] = CLEAN:gsub("[^,\n]+", '"%0"'),
    ["a title and empty rows"] = "Study 3, spring\n,,,\n\n" .. CLEAN:gsub("M\n", "M\n,,,\n\n"),
    ["a padded title"] = "Study 3,,,\n" .. CLEAN,
    ["trailing delimiters"] = CLEAN:gsub("\n", ",\n"),
    ["a pandas index"] = indexed(","),
    ["R's row names"] = indexed(""),
    ["a file column"] = "file," .. CLEAN:gsub("\n(.)", "\nimage %1.jpg,%1"),
    ["upper-case roles"] = CLEAN:gsub("age", "AGE"):gsub("gender", "Gender"),
    ["NumPy's commented header"] = "# " .. CLEAN,
    ["spellings of gender"] = CLEAN:gsub("30,M", "30,m ")
      :gsub("7,M", "7,Male")
      :gsub("F\n", "female\n"),
    ["a question mark"] = CLEAN:gsub(",,", ",?,"),
    NaN = CLEAN:gsub(",,", ",NaN,"),
  }
  for _, name in ipairs(util.keys(variants)) do
    it(name, function() assert.same(wanted, contents(read(variants[name]))) end)
  end

  it("gzipped, and in another encoding", function()
    support.shell("gzip -f " .. support.write("packed.csv", CLEAN))
    assert.same(wanted, contents(fl.load("packed.csv.gz")))
    assert.same(
      wanted,
      contents(read("\255\254" .. CLEAN:gsub(".", "%0\0"), { encoding = "UTF-16" }))
    )
    support.fails(
      function() read(support.read("packed.csv.gz"):sub(1, -12), nil, "cut.csv.gz") end,
      "cut.csv.gz"
    )
  end)

  it("ARFF", function()
    local head =
      "% a comment\n@RELATION r\n@attribute 'a' real\n@attribute b NUMERIC\n@attribute age integer\n@attribute gender {M, 'F'}\n@data\n"
    assert.same(
      wanted,
      contents(read(head .. CLEAN:match("\n(.*)"):gsub(",,", ",?,"), nil, "table.arff"))
    )
  end)

  for _, extension in ipairs { "csv", "npz", "mat", "flab" } do
    it("our own ." .. extension, function()
      fl.save(read(CLEAN), "out." .. extension)
      assert.same(wanted, contents(fl.load("out." .. extension)))
    end)
  end
end)

describe("a table", function()
  it("knows a subject by its other usual names", function()
    for _, name in ipairs { "subject_id", "Patient", "PersonID" } do
      local data = read("id," .. name .. ",a,age\n1,7,0.5,20\n2,7,0.1,30\n")
      assert.same({ name, { "a" } }, { data.subject, data:names() })
    end
  end)

  for _, file in ipairs { "roles.npz", "roles.mat" } do
    it("keeps its kind, order and positive class in " .. file, function()
      local function again(text, options)
        fl.save(read(text, options), file)
        return fl.load(file)
      end
      local order = { "low", "mid", "high" }
      assert.same(
        { 3, 1, 2 },
        again("x,y\n1,high\n2,low\n3,mid\n", { order = order }):labels():list()
      )
      assert.equal("class", again("x,y\n1,5\n2,6\n3,7\n", { kind = "class" }).kind)
      assert.equal("F", again(CLEAN, { target = "gender", positive = "F" }).positive)
    end)
  end

  it(
    "may have a title and no header",
    function() assert.same({ "x1", "x2", "x3" }, read("Study 3,,\n,,\n0.5,1,3\n2,3.5,4\n"):names()) end
  )

  it("is refused if it ends on a row of totals", function()
    support.fails(function() read("name,a,age\nx,1,20\ny,2,30\nTotal,3,50\n") end, "'Total'")
    assert.equal(3, #read("name,a,age\ntotal,1,20\ny,2,30\ntotal,3,50\n"))
  end)

  it("may have no header, and takes roles by number, range and pattern", function()
    local data = read("M,0.5,2,15\nF,0.3,1,7\nI,0.1,4,9\n", { target = -1 })
    assert.same({ { "x2", "x3" }, { 15, 7, 9 } }, { data:names(), data:column(data.target) })
    assert.same(
      { "p_1", "p_2", "r", "s" },
      read("p_1,p_2,q,r,s,y\n1,2,3,4,5,6\n", { features = { "p_*", "4:6" } }):names()
    )
  end)

  it(
    "orders ranges by their numbers",
    function()
      assert.same({ 3, 4, 1, 2 }, read("x,age\n1,13-19\n2,66+\n3,0-2\n4,3-7\n"):labels():list())
    end
  )

  it("names a LIBSVM file's first fault", function()
    local path = support.write("faults.svm", "1 1:2\n1 1:x\n0 1:1\n0 2:1 1:1\n")
    support.fails(function() fl.load(path) end, "line 2")
  end)

  it("reads LIBSVM, and pads a test file that has fewer columns", function()
    local train = read("1 1:0.5 3:2 # note\n-1 2:1\n", nil, "train.txt")
    assert.same(
      { { { 0.5, 0, 2 }, { 0, 1, 0 } }, { 1, -1 } },
      { train:matrix():rows(), train:column("target") }
    )
    assert.same({ -1 }, fl.train.svm():fit(train):predict(read("-1 2:1\n", nil, "test.libsvm")))
  end)

  it(
    "reads the same across the chunks of a large file, with a late text cell and quoted newlines",
    function()
      local lines = { "x,y,note" }
      for i = 1, 150000 do
        lines[i + 1] = i .. "," .. i % 7 .. (i % 999 == 0 and ',"a,\nb"' or ",")
      end
      local data = read(table.concat(lines, "\n"))
      assert.same(
        { 150000, 150000 * 150001 // 2, "a,\nb" },
        { #data, data:matrix("x"):sum(), data:column("note")[149850] }
      )
      lines[140000] = "1O,2,"
      support.fails(function() read(table.concat(lines, "\n")) end, "line 140140, column 'x': '1O'")
    end
  )

  for name, case in pairs {
    ["a stray word"] = { "a,age\n1,2\noops,3\n4,5\n", "line 3, column 'a': 'oops'", "features" },
    ["a stray word in the target"] = { "a,age\n1,2\n2,old\n4,5\n", "line 3, column 'age': 'old'" },
    ["numbers in percent"] = { "a,b,age\n1,5%,2\n2,7%,3\n", "column 'b': '5%'" },
    ["a short row"] = { "a,b,c\n1,2,3\n4,5\n6,7,8\n", "line 3: 2 cells" },
    ["a short first row"] = { "1,2\n1,2,3\n4,5,6\n", "line 1" },
    ["an unclosed quote"] = { 'a,b\n1,2\n3,4\n5,"x\n', "quote" },
    ["commas that may be thousands"] = { "a\tb\n1,234\t2\n5,678\t3\n", "line 2", 'decimal = ","' },
    ["a row that may be a header"] = { "1,x,3\n4,5,6\n7,8,9\n", "line 1", "header = true" },
    ["another encoding"] = { "name,a\nRen\233,1\n", "line 2", "encoding" },
    ["two columns of one name"] = { "a,a\n1,2\n", "columns 1 and 2" },
    ["no rows"] = { "a,b\n", "no rows" },
  } do
    it("is refused for " .. name, function()
      support.fails(function() read(case[1]) end, "table.csv", table.unpack(case, 2))
    end)
  end

  it("is suggested when its name is misspelt", function()
    support.write("folder/people.csv", CLEAN)
    support.fails(function() fl.load("foldr/people.csv") end, "did you mean folder/people.csv?")
  end)
end)

describe("an array file", function()
  local function npy(description, body)
    return "\x93NUMPY\1\0"
      .. string.pack(
        "<s2",
        ("{'descr': '%s', 'fortran_order': %s, 'shape': (2, 2), }\n"):format(
          table.unpack(description)
        )
      )
      .. body
  end

  it("may have any numeric type, byte order and layout", function()
    for description, body in pairs {
      [{ "<f4", "False" }] = string.pack("<ffff", 1, -2, 3, 4),
      [{ ">i2", "False" }] = string.pack(">hhhh", 1, -2, 3, 4),
      [{ "<i8", "True" }] = string.pack("<jjjj", 1, 3, -2, 4),
      [{ "<f2", "False" }] = string.pack("<HHHH", 0x3C00, 0xC000, 0x4200, 0x4400),
    } do
      assert.same(
        { { 1, -2 }, { 3, 4 } },
        read(npy(description, body), nil, "a.npy"):matrix():rows()
      )
    end
  end)

  it("comes back whole when it is read on several threads, unless any part is damaged", function()
    local data, path =
      fl.simulate.ordinal { rows = 3001, features = 200 }, support.write("large.npz", "")
    fl.save(data, path)
    assert.equal(0, (fl.load(path):matrix() - data:matrix()):abs():max():transpose():max())
    local bytes = support.read(path)
    for _, at in ipairs { 1000, 4700000 } do
      support.write(
        "large.npz",
        bytes:sub(1, at - 1) .. string.char(bytes:byte(at) ~ 1) .. bytes:sub(at + 1)
      )
      support.fails(function() fl.load(path) end, "X.npy is damaged")
    end
  end)

  it("may be a .mat file whose doubles are stored as padded bytes", function()
    local function element(type, bytes)
      return string.pack("<I4I4", type, #bytes) .. bytes .. ("\0"):rep(-#bytes % 8)
    end
    local function variable(name, rows, cols, bytes)
      local head = element(6, string.pack("<I4I4", 6, 0))
        .. element(5, string.pack("<i4i4", rows, cols))
      return element(14, head .. element(1, name) .. element(2, bytes))
    end
    local header = ("MATLAB 5.0 MAT-file"):rep(7):sub(1, 116) .. ("\0"):rep(8) .. "\0\1IM"
    local data = fl.load(
      support.write(
        "bytes.mat",
        header .. variable("X", 3, 2, "\1\2\3\4\5\6") .. variable("y", 3, 1, "\7\8\9")
      )
    )
    assert.same(
      { { { 1, 4 }, { 2, 5 }, { 3, 6 } }, { 7, 8, 9 } },
      { data:matrix():rows(), data:column("y") }
    )
  end)

  it("is refused if it holds objects, or is cut short", function()
    support.fails(function() read(npy({ "|O", "False" }, "pickle"), nil, "a.npy") end, "objects")
    for _, extension in ipairs { "npz", "mat", "flab" } do
      fl.save(fl.simulate.moons(), "whole." .. extension)
      support.fails(
        function() read(support.read("whole." .. extension):sub(1, -9), nil, "cut." .. extension) end,
        "damaged"
      )
    end
  end)
end)

describe("an export", function()
  local labels = { "=1+1", "a_b%", "NA", 'say "hi", then', "-x" }
  local data = fl.dataset { features = { 0.1, 1 / 3, 1e-300, -2 ^ 60, 5e-324 }, target = labels }

  it("keeps numbers and labels exactly, and guards formulas", function()
    fl.save(data, "out.csv")
    support.contains(support.read("out.csv"), [["'=1+1",0.1]])
    assert.same(
      { data:matrix():list(), labels },
      { fl.load("out.csv"):matrix():list(), fl.load("out.csv"):column("target") }
    )
  end)

  it("keeps every field of rows that differ", function()
    fl.save({ { a = 1 }, { a = 2, b = 3 } }, "uneven.csv")
    assert.equal('"a","b"\n1,\n2,3\n', support.read("uneven.csv"))
  end)

  it("keeps text as text in LaTeX and Markdown", function()
    local result = fl.evaluate({ ["a_b% \\x|y"] = fl.train.ridge() }, fl.simulate.ordinal())
    for _, extension in ipairs { "tex", "md", "csv" } do
      fl.save(result, "result." .. extension)
    end
    support.contains(support.read("result.tex"), "a\\_b\\% \\textbackslash{}x\\textbar{}y &")
    support.contains(support.read("result.md"), "| a\\_b% \\\\x\\|y |")
    assert.equal(result.mae, fl.load("result.csv"):column("mae")[1])
    fl.save(result:predictions(), "predictions.csv")
    assert.equal(300, #fl.load("predictions.csv"))
  end)

  it("leaves the old file whole when the disk fills, or the program is killed", function()
    for _, extension in ipairs { "csv", "npz", "mat", "flab" } do
      for _, trap in ipairs { "trap '' XFSZ", ":" } do
        local path = support.write("full/old." .. extension, "precious")
        local status = support.shell(
          ("%s; ulimit -c 0 -f 8; %s -e 'fl.save(fl.simulate.ordinal(), %q)'"):format(
            trap,
            support.program,
            path
          )
        )
        assert.same({ true, "precious" }, { status ~= 0, support.read(path) })
      end
    end
  end)
end)

describe("a .flab file", function()
  it("holds a workspace, with sharing, cycles and exact numbers", function()
    local shared = { 0.1, 2.0, math.mininteger, math.huge, "\255\0", false }
    local work = {
      first = shared,
      second = shared,
      [2.5] = true,
      step = fl.train.svm { C = fl.tune { 1, 2 } },
    }
    work.itself = work
    fl.save(work, "work.flab")
    local back = fl.load("work.flab")
    assert.same(shared, back.first)
    assert.is_true(
      back.first == back.second
        and back.itself == back
        and back[2.5]
        and math.type(back.first[2]) == "float"
    )
    assert.equal("fl.train.svm{C = fl.tune{1, 2}}", tostring(back.step))
    support.fails(function() fl.save({ action = print }, "work.flab") end, "'action' is a function")
  end)

  it("is refused when a byte is damaged, or it is newer", function()
    fl.save(fl.simulate.moons(), "good.flab")
    local bytes = support.read("good.flab")
    support.fails(
      function()
        read(
          bytes:sub(1, 5000) .. string.char(bytes:byte(5001) ~ 1) .. bytes:sub(5002),
          nil,
          "bad.flab"
        )
      end,
      "damaged"
    )
    core.write_arrays(
      "new.flab",
      "zip",
      { { name = "manifest.json", plain = true, value = '{"format": "facelab", "version": 2}' } }
    )
    support.fails(function() fl.load("new.flab") end, "version 2")
  end)

  -- These files are never made again: each later release must still open them.
  describe("of version 1", function()
    local function saved(name)
      return fl.load(("%s/tests/formats/version-1/%s.flab"):format(support.root, name))
    end

    it("opens as a dataset, a pipeline and a result", function()
      local workspace = saved("workspace")
      assert.same(workspace.first_row, saved("dataset"):row(1))
      assert.equal(workspace.mae, saved("result")[1].mae)
      assert.equal(workspace.pipeline, tostring(saved("pipeline")))
      assert.equal(2 * #saved("result"), #saved("result"):by("gender"))
      assert.equal(#saved("dataset"), fl.evaluate(saved("pipeline"), saved("dataset"))[1].n)
    end)

    it("opens as models that predict as they did", function()
      local workspace = saved("workspace")
      support.near(workspace.predictions, saved("model"):predict(saved("dataset")), 1e-6)
      for _, case in ipairs(workspace.models) do
        support.near(case.scores, case.model:scores(case.data), 1e-3)
      end
    end)
  end)
end)
