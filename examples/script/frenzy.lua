-- The rules of the built-in mode `frenzy`, as a script. On the same inputs it gives the same scores.

local function rule(name, default)
  return rules[name] or default
end

local cut_points, combo_points, max_combo = rule("cut_points", 10), rule("combo_points", 5), rule("max_combo", 8)
local even_points, even_share = rule("even_points", 10), rule("even_share", 0.45)
local bomb_penalty, full_area, tired_from = rule("bomb_penalty", 50), rule("full_area", 0), rule("tired_from", 1)

-- All of the points up to the threshold, and none with an empty blade.
local function blade_share(fatigue)
  if fatigue <= tired_from then return 1 end
  local left = (1 - fatigue) / (1 - tired_from)
  return left * left
end

function on_cut(player, cut)
  local area = cut.parent.area
  local earlier = math.min(cut.combo, max_combo) - 1
  local is_even = cut.areas[2] >= even_share * area
  local label = earlier > 0 and (is_even and "even combo" or "combo") or (is_even and "even" or "")
  local points = cut_points + earlier * combo_points + (is_even and even_points or 0)
  local blade = blade_share(cut.fatigue)
  local share = blade * (area < full_area and area / full_area or 1)
  if share < 1 then
    points = math.floor(points * share + 0.5)
    if points == 0 then return end
  end
  game.award(player, points, cut.at, blade < 0.75 and "tired" or label)
end

function on_bomb(player, bomb)
  game.award(player, -bomb_penalty, bomb.at, "bomb")
end
