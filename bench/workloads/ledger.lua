-- Stresses a map with sparse integer keys: N thousand lookups, updates and removals of item stacks.
local N = tonumber((...))

local seed = 42
local function rand(n)
  seed = seed * 16807 % 2147483647
  return seed % n
end

local min = math.min
local stock, sold, missed = {}, 0, 0
for _ = 1, N * 1000 do
  local item = rand(20000) * 7919
  local amount = rand(9)
  if amount < 4 then
    stock[item] = (stock[item] or 0) + amount + 1
  else
    local held = stock[item]
    if held then
      sold = sold + min(held, amount - 3)
      if held > amount - 3 then stock[item] = held - (amount - 3) else stock[item] = nil end
    else
      missed = missed + 1
    end
  end
end
local left = 0
for _, count in pairs(stock) do left = left + count end
print(string.format("%d %d %d", sold, missed, left))
