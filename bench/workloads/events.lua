-- Stresses short-lived closures and small objects: N frames of events, with listeners that come and go.
local N = tonumber((...))

local seed = 42
local function rand(n)
  seed = seed * 16807 % 2147483647
  return seed % n
end

local KINDS = { "hit", "heal", "loot", "step", "chat" }
local listeners, pending = {}, {}

-- A listener stays for as long as it returns true.
local function listen(kind, listener)
  local list = listeners[kind]
  if not list then
    list = {}
    listeners[kind] = list
  end
  list[#list + 1] = listener
end

local function deliver()
  local events = pending
  pending = {}
  for i = 1, #events do
    local event = events[i]
    local list = listeners[event.kind]
    if list then
      local count, kept = #list, 0
      for j = 1, count do
        local listener = list[j]
        if listener(event) then
          kept = kept + 1
          list[kept] = listener
        end
      end
      for j = count, kept + 1, -1 do list[j] = nil end
    end
  end
end

local health, finished = {}, 0
for i = 1, 64 do health[i] = 100 end
listen("hit", function(event)
  health[event.target] = health[event.target] - event.amount
  if health[event.target] < 20 then pending[#pending + 1] = { kind = "heal", target = event.target, amount = 50 } end
  return true
end)
listen("heal", function(event)
  health[event.target] = math.min(100, health[event.target] + event.amount)
  return true
end)
for _ = 1, N do
  for _ = 1, 10 do
    local needed = 10 + rand(30)
    listen(KINDS[rand(#KINDS) + 1], function(event)
      needed = needed - event.amount
      if needed <= 0 then finished = finished + 1 end
      return needed > 0
    end)
  end
  for _ = 1, 100 do
    pending[#pending + 1] = { kind = KINDS[rand(#KINDS) + 1], target = rand(64) + 1, amount = rand(9) }
  end
  deliver()
end
local total = 0
for i = 1, 64 do total = total + health[i] end
print(string.format("%d %d", finished, total))
