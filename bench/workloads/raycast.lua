-- Stresses float stepping through a grid: N frames of 320 rays, as in an early first-person game.
local N = tonumber((...))

local seed = 42
local function rand(n)
  seed = seed * 16807 % 2147483647
  return seed % n
end

local abs, floor, min, sqrt = math.abs, math.floor, math.min, math.sqrt
local SIDE = 64

local function cast(walls, x, y, dx, dy)
  local column, row = floor(x), floor(y)
  local across, down = abs(1 / dx), abs(1 / dy)
  local next_x = (dx < 0 and x - column or column + 1 - x) * across
  local next_y = (dy < 0 and y - row or row + 1 - y) * down
  while true do
    local travelled = min(next_x, next_y)
    if next_x < next_y then
      next_x, column = next_x + across, column + (dx < 0 and -1 or 1)
    else
      next_y, row = next_y + down, row + (dy < 0 and -1 or 1)
    end
    if walls[row * SIDE + column + 1] then return travelled end
  end
end

local walls = {}
for y = 0, SIDE - 1 do
  for x = 0, SIDE - 1 do
    walls[#walls + 1] = rand(25) == 0 or x == 0 or y == 0 or x == SIDE - 1 or y == SIDE - 1
  end
end
local pixels = 0
for _ = 1, N do
  local x, y = 1.5 + rand(6100) / 100, 1.5 + rand(6100) / 100
  local face_x, face_y = rand(200) - 99.3, rand(200) - 99.7
  local size = sqrt(face_x * face_x + face_y * face_y)
  for ray = 0, 319 do
    local side = (ray - 159.5) / 240
    local depth = cast(walls, x, y, (face_x - face_y * side) / size, (face_y + face_x * side) / size)
    pixels = pixels + floor(200 / (1 + depth))
  end
end
print(string.format("%d", pixels))
