-- Stresses calls through interfaces and closures: N ticks of a behaviour tree for 500 agents.
local N = tonumber((...))

local seed = 42
local function rand(n)
  seed = seed * 16807 % 2147483647
  return seed % n
end

local Sequence, Selector, Leaf = {}, {}, {}
Sequence.__index, Selector.__index, Leaf.__index = Sequence, Selector, Leaf

function Sequence:run(agent)
  local children = self.children
  for i = 1, #children do
    if not children[i]:run(agent) then return false end
  end
  return true
end

function Selector:run(agent)
  local children = self.children
  for i = 1, #children do
    if children[i]:run(agent) then return true end
  end
  return false
end

function Leaf:run(agent) return self.action(agent) end

local function all(children) return setmetatable({ children = children }, Sequence) end
local function first(children) return setmetatable({ children = children }, Selector) end
local function leaf(action) return setmetatable({ action = action }, Leaf) end

local function change(hunger, energy, threat, gold)
  return leaf(function(a)
    a.hunger, a.energy = a.hunger + hunger, a.energy + energy
    a.threat, a.gold = a.threat + threat, a.gold + gold
    return true
  end)
end

local tree = first({
  all({
    leaf(function(a) return a.threat > 20 end),
    first({ all({ leaf(function(a) return a.energy > 30 end), change(2, -9, -15, 3) }), change(1, -1, -8, -1) }),
  }),
  all({ leaf(function(a) return a.hunger > 50 end), leaf(function(a) return a.gold > 4 end), change(-40, 5, 0, -4) }),
  all({ leaf(function(a) return a.energy < 15 end), change(3, 25, 2, 0) }),
  all({ leaf(function() return rand(4) > 0 end), change(2, -2, 1, 1) }),
  change(1, -1, 5, 0),
})
local agents = {}
for i = 1, 500 do agents[i] = { hunger = rand(60), energy = rand(60), threat = rand(30), gold = 0 } end
for _ = 1, N do
  for i = 1, #agents do tree:run(agents[i]) end
end
local total = 0
for _, agent in ipairs(agents) do
  total = total + agent.hunger + 3 * agent.energy + 5 * agent.threat + 7 * agent.gold
end
print(string.format("%d", total))
