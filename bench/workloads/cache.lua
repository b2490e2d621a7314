-- Stresses generic containers: N thousand requests go through a queue into a least-recently-used cache.
local N = tonumber((...))

local seed = 42
local function rand(n)
  seed = seed * 16807 % 2147483647
  return seed % n
end

local Queue, Cache = {}, {}
Queue.__index, Cache.__index = Queue, Cache

function Queue:add(item) self.incoming[#self.incoming + 1] = item end

function Queue:take()
  local incoming, outgoing = self.incoming, self.outgoing
  if #outgoing == 0 then
    for i = #incoming, 1, -1 do
      outgoing[#outgoing + 1] = incoming[i]
      incoming[i] = nil
    end
  end
  local item = outgoing[#outgoing]
  if item then outgoing[#outgoing] = nil end
  return item
end

function Cache:unlink(entry)
  local newer, older = entry.newer, entry.older
  if newer then newer.older = older else self.newest = older end
  if older then older.newer = newer else self.oldest = newer end
end

function Cache:fetch(key, load)
  local entry = self.entries[key]
  if entry then
    self:unlink(entry)
  else
    if self.count == self.room then
      self.entries[self.oldest.key] = nil
      self:unlink(self.oldest)
    else
      self.count = self.count + 1
    end
    entry = { key = key, value = load(key), newer = false, older = false }
    self.entries[key] = entry
  end
  local previous = self.newest
  entry.newer, entry.older = false, previous
  if previous then previous.newer = entry else self.oldest = entry end
  self.newest = entry
  return entry.value
end

local assets = {}
for i = 1, 3000 do assets[i] = "textures/tile_" .. (i - 1) .. ".png" end
local requests = setmetatable({ incoming = {}, outgoing = {} }, Queue)
local cache = setmetatable({ room = 1000, count = 0, entries = {}, newest = false, oldest = false }, Cache)
local loads, total = 0, 0
local function load(asset)
  loads = loads + 1
  return #asset
end
for _ = 1, N do
  for i = 0, 999 do requests:add({ asset = assets[rand(rand(3000) + 1) + 1], weight = i % 4 }) end
  local request = requests:take()
  while request do
    total = total + cache:fetch(request.asset, load) * request.weight
    request = requests:take()
  end
end
print(string.format("%d %d", loads, total))
