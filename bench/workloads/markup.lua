-- Stresses building long strings from small pieces: renders N screens of tiles and a score table.
local N = tonumber((...))

local seed = 42
local function rand(n)
  seed = seed * 16807 % 2147483647
  return seed % n
end

local TILES = { ".", "#", "~", "^", "@" }
local COLOURS = { "grey", "white", "blue", "green", "gold" }

local function render()
  local parts, count = {}, 0
  for y = 1, 24 do
    local last = 0
    for _ = 1, 60 do
      local tile = (rand(8) == 0 or last == 0) and rand(#TILES) + 1 or last
      if tile ~= last then
        count = count + 1
        parts[count] = "<" .. COLOURS[tile] .. ">"
      end
      count = count + 1
      parts[count] = TILES[tile]
      last = tile
    end
    count = count + 1
    parts[count] = string.format(" | %2d. player%d %7d\n", y, rand(100), rand(1000000))
  end
  return table.concat(parts)
end

local bytes, hash = 0, 0
for _ = 1, N do
  local screen = render()
  bytes = bytes + #screen
  hash = (hash * 31 + screen:byte(rand(#screen) + 1)) % 1000000007
end
print(string.format("%d %d", bytes, hash))
