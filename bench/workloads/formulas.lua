-- Stresses enums that contain themselves: builds, simplifies and evaluates N damage formulas.
local N = tonumber((...))

local seed = 42
local function rand(n)
  seed = seed * 16807 % 2147483647
  return seed % n
end

local floor, max = math.floor, math.max
local NUMBER, STAT, SUM, BEST, HALF = 0, 1, 2, 3, 4

local function invent(depth)
  local kind = depth == 0 and rand(2) or 2 + rand(3)
  if kind == NUMBER then return { kind, rand(20) } end
  if kind == STAT then return { kind, rand(4) + 1 } end
  if kind == HALF then return { kind, invent(depth - 1) } end
  return { kind, invent(depth - 1), invent(depth - 1) }
end

local function simplify(formula)
  local kind = formula[1]
  if kind == SUM then
    local left, right = simplify(formula[2]), simplify(formula[3])
    if left[1] == NUMBER and right[1] == NUMBER then return { NUMBER, left[2] + right[2] } end
    return { SUM, left, right }
  elseif kind == BEST then
    return { BEST, simplify(formula[2]), simplify(formula[3]) }
  elseif kind == HALF then
    local inner = simplify(formula[2])
    if inner[1] == NUMBER then return { NUMBER, floor(inner[2] / 2) } end
    return { HALF, inner }
  end
  return formula
end

local function evaluate(formula, stats)
  local kind = formula[1]
  if kind == NUMBER then return formula[2] end
  if kind == STAT then return stats[formula[2]] end
  if kind == SUM then return evaluate(formula[2], stats) + evaluate(formula[3], stats) end
  if kind == BEST then return max(evaluate(formula[2], stats), evaluate(formula[3], stats)) end
  return floor(evaluate(formula[2], stats) / 2)
end

local total = 0
for i = 0, N - 1 do
  local formula = simplify(invent(8))
  for level = 0, 7 do total = total + evaluate(formula, { level, 2 * level, 10, i % 7 }) end
end
print(string.format("%d", total))
