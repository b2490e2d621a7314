-- Stresses grids of nested arrays: smooths N random cave maps, and flood-fills their regions.
local N = tonumber((...))

local seed = 42
local function rand(n)
  seed = seed * 16807 % 2147483647
  return seed % n
end

local SIDE = 80

local function smooth(old)
  local grid = {}
  for y = 1, SIDE do
    local row = {}
    for x = 1, SIDE do row[x] = 1 end
    grid[y] = row
  end
  for y = 2, SIDE - 1 do
    for x = 2, SIDE - 1 do
      local walls = 0
      for dy = -1, 1 do
        for dx = -1, 1 do walls = walls + old[y + dy][x + dx] end
      end
      grid[y][x] = walls >= 5 and 1 or 0
    end
  end
  return grid
end

local function fill(grid, x, y)
  if grid[y][x] ~= 0 then return 0 end
  grid[y][x] = 2
  return 1 + fill(grid, x + 1, y) + fill(grid, x - 1, y) + fill(grid, x, y + 1) + fill(grid, x, y - 1)
end

local regions, largest = 0, 0
for _ = 1, N do
  local grid = {}
  for y = 1, SIDE do
    local row = {}
    for x = 1, SIDE do row[x] = rand(100) < 50 and 1 or 0 end
    grid[y] = row
  end
  for _ = 1, 4 do grid = smooth(grid) end
  for y = 1, SIDE do
    for x = 1, SIDE do
      local size = fill(grid, x, y)
      if size > 0 then regions = regions + 1 end
      largest = math.max(largest, size)
    end
  end
end
print(string.format("%d %d", regions, largest))
