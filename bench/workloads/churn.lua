-- Stresses garbage over a large live heap: N frames that each replace 1000 records of 250 times N.
local N = tonumber((...))

local seed = 42
local function rand(n)
  seed = seed * 16807 % 2147483647
  return seed % n
end

local function make(id)
  return { name = "npc" .. id, stats = { attack = rand(50), defence = rand(50) }, items = { id, rand(9), 1 } }
end

local world = {}
for id = 0, N * 250 - 1 do world[id + 1] = make(id) end
local total = 0
for step = 0, N - 1 do
  for i = 0, 999 do
    local slot = rand(#world) + 1
    local old = world[slot]
    total = total + #old.name + old.stats.attack + old.items[2]
    world[slot] = make(step * 1000 + i)
  end
end
print(string.format("%d", total))
