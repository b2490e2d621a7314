-- Stresses a spatial hash with struct keys: N frames of finding the neighbours of 2000 moving units.
local N = tonumber((...))

local seed = 42
local function rand(n)
  seed = seed * 16807 % 2147483647
  return seed % n
end

local floor = math.floor

-- Tables cannot be keys by content, so a cell is packed into a number.
local function key(x, y) return y * 4096 + x end

local units = {}
for i = 1, 2000 do
  local x, y = rand(640), rand(640)
  local vx = (rand(17) - 8) / 4
  units[i] = { x = x, y = y, vx = vx, vy = (rand(17) - 8) / 4 }
end
local contacts = 0
for _ = 1, N do
  local cells = {}
  for i = 1, #units do
    local unit = units[i]
    unit.x, unit.y = unit.x + unit.vx, unit.y + unit.vy
    if unit.x < 0 or unit.x > 640 then unit.vx = -unit.vx end
    if unit.y < 0 or unit.y > 640 then unit.vy = -unit.vy end
    local cell = key(floor(unit.x / 16), floor(unit.y / 16))
    local list = cells[cell]
    if list then list[#list + 1] = unit else cells[cell] = { unit } end
  end
  for i = 1, #units do
    local unit = units[i]
    local home_x, home_y = floor(unit.x / 16), floor(unit.y / 16)
    for y = home_y - 1, home_y + 1 do
      for x = home_x - 1, home_x + 1 do
        local list = cells[key(x, y)]
        if list then
          for j = 1, #list do
            local other = list[j]
            local dx, dy = other.x - unit.x, other.y - unit.y
            if other ~= unit and dx * dx + dy * dy < 144 then contacts = contacts + 1 end
          end
        end
      end
    end
  end
end
print(string.format("%d", contacts))
