std = "lua54"
max_line_length = false -- stylua wraps the code; help texts are wrapped as they are shown
files["tests/lua"] = { std = "+busted" }
