-- The selectors' definitions, written out with no thought for speed. Features are lists of values.
local literal = {}

local function sum(n, term)
  local total = 0
  for i = 1, n do
    total = total + term(i)
  end
  return total
end

local function sign(x) return x > 1e-9 and 1 or x < -1e-9 and -1 or 0 end

local function list(n, item)
  local made = {}
  for i = 1, n do
    made[i] = item(i)
  end
  return made
end

local function sorted_by(items, key)
  local order = table.move(items, 1, #items, 1, {})
  table.sort(order, function(a, b) return key(a) < key(b) or (key(a) == key(b) and a < b) end)
  return order
end

-- Takes the feature of greatest merit each time; a merit of nil comes last.
local function greedy(count, dims, merit, after)
  local chosen, taken = {}, {}
  while #chosen < dims do
    local best, most
    for u = 1, count do
      local value = not taken[u] and (merit(u, chosen) or -1e300)
      if value and (not best or value > most + 1e-8) then
        best, most = u, value
      end
    end
    chosen[#chosen + 1], taken[best] = best, true
    if after then after(best) end
  end
  return chosen
end

local function varies(p) return math.max(table.unpack(p)) > math.min(table.unpack(p)) end

local function adjacency(features, k)
  local n, near, sigma = #features[1], {}, 0
  local function distance(i, j)
    return math.sqrt(sum(#features, function(u) return (features[u][i] - features[u][j]) ^ 2 end))
  end
  for i = 1, n do
    local others = sorted_by(
      list(n - 1, function(j) return j < i and j or j + 1 end),
      function(j) return distance(i, j) end
    )
    near[i], sigma = {}, sigma + distance(i, others[k]) / n
    for place = 1, k do
      near[i][others[place]] = true
    end
  end
  return list(n, function(i)
    return list(
      n,
      function(j)
        return near[i][j] and near[j][i] and math.exp(-distance(i, j) ^ 2 / (2 * sigma ^ 2)) or 0
      end
    )
  end)
end

local function laplacian_scores(features)
  local A, n = adjacency(features, 10), #features[1]
  local degree = list(n, function(i)
    return sum(n, function(j) return A[i][j] end)
  end)
  return list(#features, function(u)
    local p = features[u]
    local mean = sum(n, function(i) return degree[i] * p[i] end)
      / sum(n, function(i) return degree[i] end)
    local variance = sum(n, function(i) return degree[i] * (p[i] - mean) ^ 2 end)
    return variance > 1e-18
      and sum(n, function(i)
          return sum(n, function(j) return A[i][j] * (p[i] - p[j]) ^ 2 end)
        end)
        / variance
  end)
end

function literal.laplacian(features, _, dims)
  local scores = laplacian_scores(features)
  return greedy(#features, dims, function(u) return scores[u] and -scores[u] or nil end)
end

local function bins(p)
  return list(#p, function(i)
    return 10 * sum(#p, function(j) return p[j] < p[i] and 1 or 0 end) // #p
  end)
end

local function information(a, b)
  local function entropy(key)
    local counts, total = {}, 0
    for i = 1, #a do
      counts[key(i)] = (counts[key(i)] or 0) + 1
    end
    for _, count in pairs(counts) do
      total = total - count / #a * math.log(count / #a, 10)
    end
    return total
  end
  return entropy(function(i) return a[i] end)
    + entropy(function(i) return b[i] end)
    - entropy(function(i) return a[i] .. " " .. b[i] end)
end

-- Gives w^R by feature, and s^R as a function of two.
local function ordinal_terms(features, labels)
  local rows, halves = {}, { {}, {} }
  for i = 1, #labels do
    rows[#rows + 1] = labels[i] and i or nil
  end
  for k, i in ipairs(sorted_by(rows, function(i) return labels[i] end)) do
    table.insert(halves[2 - k % 2], i)
  end
  local Q1, Q2 = halves[1], halves[2]
  local function over_pairs(term)
    return sum(#Q2, function(a)
      return sum(a - 1, function(b) return term(Q2[a], Q2[b]) end)
    end) / (#Q2 * (#Q2 - 1) / 2)
  end
  local w = list(#features, function(u) -- the slope of the ranking SVM's objective at 0
    return sign(sum(#Q1, function(a)
      return sum(
        #Q1,
        function(b)
          return labels[Q1[a]] > labels[Q1[b]] and features[u][Q1[a]] - features[u][Q1[b]] or 0
        end
      )
    end))
  end)
  local function step(u, i, j) return sign(w[u] * (features[u][i] - features[u][j])) end
  return list(#features, function(u)
    return over_pairs(
      function(i, j) return step(u, i, j) * (labels[i] - labels[j]) > 0 and 1 or 0 end
    )
  end),
    function(u, v)
      return 1 - over_pairs(function(i, j) return math.abs(step(u, i, j) - step(v, i, j)) / 2 end)
    end
end

-- Table I. `weights` multiply w^L, w^R, s^L and s^R.
function literal.plo(features, labels, dims, weights)
  weights = weights or { 1, 10, 1, 10 }
  local scores, defined = laplacian_scores(features), {}
  for _, score in ipairs(scores) do
    defined[#defined + 1] = score or nil
  end
  table.sort(defined)
  local median = (defined[(#defined + 1) // 2] + defined[#defined // 2 + 1]) / 2
  local wR, sR = ordinal_terms(features, labels)
  local function worth(u, a, b)
    return a * (scores[u] and math.min(1, median / (4 * scores[u])) or 0) + b * wR[u]
  end
  local binned = list(#features, function(u) return bins(features[u]) end)
  local s = list(#features, function(u)
    return list(
      #features,
      function(v)
        return u == v and 0
          or weights[3] * information(binned[u], binned[v]) + weights[4] * sR(u, v)
      end
    )
  end)
  local has_top, has_bottom = weights[1] + weights[2] > 0, weights[3] + weights[4] > 0
  return greedy(#features, dims, function(u, chosen)
    if not varies(features[u]) then return nil end
    if #chosen == 0 and not has_top then return worth(u, 1, 10) end
    local set = table.move(chosen, 1, #chosen, 2, { u })
    local top = has_top and sum(#set, function(a) return worth(set[a], weights[1], weights[2]) end)
      or 1
    return top
      / (
        has_bottom
          and #set > 1
          and sum(#set, function(a)
            return sum(#set, function(b) return s[set[a]][set[b]] end)
          end)
        or 1
      )
  end)
end

function literal.mrmr(features, labels, dims)
  return greedy(#features, dims, function(u, chosen)
    local redundancy = sum(
      #chosen,
      function(k) return information(bins(features[u]), bins(features[chosen[k]])) / #chosen end
    )
    return varies(features[u]) and information(bins(features[u]), labels) - redundancy or nil
  end)
end

local function by_class(p, labels)
  local members, classes = {}, {}
  for i, label in ipairs(labels) do
    if not members[label] then
      members[label], classes[#classes + 1] = { label = label }, label
    end
    table.insert(members[label], p[i])
  end
  table.sort(classes)
  return list(#classes, function(c)
    local own = members[classes[c]]
    own.mean = sum(#own, function(i) return own[i] end) / #own
    own.scatter = sum(#own, function(i) return (own[i] - own.mean) ^ 2 end)
    return own
  end)
end

function literal.fisher(features, labels, dims)
  return greedy(#features, dims, function(u)
    local p, classes = features[u], by_class(features[u], labels)
    local mean = sum(#p, function(i) return p[i] end) / #p
    return varies(p)
        and sum(#classes, function(c) return #classes[c] * (classes[c].mean - mean) ^ 2 end) / sum(
          #classes,
          function(c) return classes[c].scatter end
        )
      or nil
  end)
end

function literal.fsed(features, labels, dims)
  local wR = ordinal_terms(features, labels)
  local scores = list(#features, function(u)
    local least, classes = math.min(table.unpack(features[u])), by_class(features[u], labels)
    local step = (math.max(table.unpack(features[u])) - least) / 63
    local density = list(#classes, function(c)
      local own = classes[c]
      local h = math.max(1.06 * math.sqrt(own.scatter / #own) * (#own) ^ -0.2, step / 2)
      local raw = list(64, function(g)
        return sum(
          #own,
          function(i) return math.exp(-((least + (g - 1) * step - own[i]) / h) ^ 2 / 2) end
        ) + 1e-30
      end)
      local total = sum(64, function(g) return raw[g] end)
      return list(64, function(g) return raw[g] / total end)
    end)
    local function kl(p, q)
      return sum(64, function(g) return p[g] * math.log(2 * p[g] / (p[g] + q[g]), 2) end)
    end
    local function over_pairs(term)
      return sum(#classes, function(b)
        return sum(b - 1, function(a) return (classes[b].label - classes[a].label) * term(a, b) end)
      end)
    end
    return step > 0
      and wR[u]
        + over_pairs(
          function(a, b) return (kl(density[a], density[b]) + kl(density[b], density[a])) / 2 end
        ) / over_pairs(function() return 1 end)
  end)
  return greedy(#features, dims, function(u) return scores[u] or nil end)
end

-- The first of a feature's cuts with the greatest quality, and that quality.
local function best_cut(p, quality)
  local best, most
  for _, i in ipairs(sorted_by(list(#p, function(i) return i end), function(i) return p[i] end)) do
    local value = p[i] < math.max(table.unpack(p)) and quality(p[i])
    if value and (not best or value > most + 1e-8) then
      best, most = p[i], value
    end
  end
  return best, most
end

function literal.adaboost(features, labels, dims)
  local n, classes = #labels, by_class(labels, labels)
  local weight = list(n, function() return 1 / n end)
  local function heaviest(p, cut, above)
    local best, most = nil, -1
    for _, class in ipairs(classes) do
      local total = sum(
        n,
        function(i) return labels[i] == class.label and (p[i] > cut) == above and weight[i] or 0 end
      )
      if total > most + 1e-8 then
        best, most = class.label, total
      end
    end
    return most, best
  end
  local function stump(p)
    return best_cut(p, function(cut) return heaviest(p, cut, false) + heaviest(p, cut, true) end)
  end
  return greedy(#features, dims, function(u) return select(2, stump(features[u])) end, function(u)
    local p, cut, right = features[u], stump(features[u])
    local named = { select(2, heaviest(p, cut, false)), (select(2, heaviest(p, cut, true))) }
    weight = list(
      n,
      function(i)
        return weight[i]
          * (
            named[p[i] > cut and 2 or 1] == labels[i] and 1
            or (#classes - 1) * right / (1 - right)
          )
      end
    )
    local total = sum(n, function(i) return weight[i] end)
    weight = list(n, function(i) return weight[i] / total end)
  end)
end

function literal.rankboost(features, labels, dims, subjects)
  local listed = {}
  for i = 1, #labels do
    for j = 1, #labels do
      listed[#listed + 1] = labels[i] < labels[j]
          and (not subjects or subjects[i] == subjects[j])
          and { i, j, 1 }
        or nil
    end
  end
  local function gain(p, cut, pair)
    return (p[pair[2]] > cut and 1 or 0) - (p[pair[1]] > cut and 1 or 0)
  end
  local function r(p, cut)
    return sum(#listed, function(k) return listed[k][3] * gain(p, cut, listed[k]) end)
      / sum(#listed, function(k) return listed[k][3] end)
  end
  local function stump(p)
    return best_cut(p, function(cut) return math.abs(r(p, cut)) end)
  end
  return greedy(#features, dims, function(u) return select(2, stump(features[u])) end, function(u)
    local cut = stump(features[u])
    local alpha = math.log((1 + r(features[u], cut)) / (1 - r(features[u], cut))) / 2
    for _, pair in ipairs(listed) do
      pair[3] = pair[3] * math.exp(-alpha * gain(features[u], cut, pair))
    end
  end)
end

local function dot(a, b)
  return sum(#a, function(i) return a[i] * b[i] end)
end

-- Efron et al. 2004: move towards the least-squares fit on the active features until another's correlation ties.
function literal.lar(features, labels, dims)
  local function without(v, unit)
    local share = dot(v, unit)
    return list(#v, function(i) return v[i] - share * unit[i] end)
  end
  local function normal(v)
    return list(#v, function(i) return v[i] / math.sqrt(dot(v, v)) end)
  end
  local ones = normal(list(#labels, function() return 1 end))
  local x, residual =
    list(#features, function(u) return normal(without(features[u], ones)) end),
    without(labels, ones)
  local basis, fit, level = {}, nil, nil
  local function arrival(u)
    local c, a = dot(x[u], residual), dot(x[u], fit)
    return math.min(
      level > a and (level - c) / (level - a) or math.huge,
      level > -a and (level + c) / (level + a) or math.huge
    )
  end
  return greedy(
    #features,
    dims,
    function(u) return fit and -arrival(u) or math.abs(dot(x[u], residual)) end,
    function(u)
      local share, direction = fit and arrival(u), x[u]
      residual = fit and list(#residual, function(i) return residual[i] - share * fit[i] end)
        or residual
      for _, unit in ipairs(basis) do
        direction = without(direction, unit)
      end
      basis[#basis + 1], level = normal(direction), math.abs(dot(x[u], residual))
      fit = list(#residual, function(i)
        return sum(#basis, function(k) return dot(residual, basis[k]) * basis[k][i] end)
      end)
    end
  )
end

return literal
