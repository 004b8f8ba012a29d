-- Runs busted inside the facelab program, so that a sanitizer build needs nothing preloaded.
require "busted.runner" { standalone = false }
