-- Stresses scanning bytes and building small containers: parses a JSON-like level file N times.
local N = tonumber((...))

local seed = 42
local function rand(n)
  seed = seed * 16807 % 2147483647
  return seed % n
end

local byte, sub = string.byte, string.sub
local QUOTE, COMMA, LIST, TABLE, ZERO, NINE = byte('",[{09', 1, 6)

local function name(parser)
  local source, start = parser.source, parser.at + 1
  local at = start
  while byte(source, at) ~= QUOTE do at = at + 1 end
  parser.at = at + 1
  return sub(source, start, at - 1)
end

local function value(parser)
  local source = parser.source
  local first = byte(source, parser.at)
  if first == QUOTE then return name(parser) end
  if first == LIST or first == TABLE then
    local result = {}
    repeat
      parser.at = parser.at + 1
      if first == LIST then
        result[#result + 1] = value(parser)
      else
        local key = name(parser)
        parser.at = parser.at + 1
        result[key] = value(parser)
      end
    until byte(source, parser.at) ~= COMMA
    parser.at = parser.at + 1
    return result
  end
  local number = 0
  while first >= ZERO and first <= NINE do
    number = number * 10 + first - ZERO
    parser.at = parser.at + 1
    first = byte(source, parser.at)
  end
  return number
end

local function weigh(json)
  local kind = type(json)
  if kind == "number" then return json end
  if kind == "string" then return #json end
  local total = 0
  if json[1] then
    for i = 1, #json do total = total + weigh(json[i]) end
  else
    for key, field in pairs(json) do total = total + #key + weigh(field) end
  end
  return total
end

local entities = {}
for i = 1, 500 do
  local shape = '{"id":%d,"kind":"monster_%d","at":[%d,%d],"loot":[{"item":"potion","odds":%d}]}'
  entities[i] = string.format(shape, rand(100000), rand(40), rand(999), rand(999), rand(100))
end
local source = "[" .. table.concat(entities, ",") .. "]"
local total = 0
for _ = 1, N do total = total + weigh(value({ source = source, at = 1 })) end
print(string.format("%d %d", #source, total))
