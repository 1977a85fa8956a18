-- Stores one row, unless a higher revision is there. Times are in epoch milliseconds.
-- A key's rows are a sorted set by window start. A server may evict any one key, so their ends and
-- revisions are read from the rows themselves. Another set has "start end revision time" for each
-- withdrawn row, with the time of its writing. An audit record has only the first key, which is a hash.
local rows, oldIndex, withdrawn = KEYS[1], KEYS[2], KEYS[3]
local row, start, stop, revision = ARGV[1], ARGV[2], tonumber(ARGV[3]), ARGV[4]
local isWithdrawn, expiresAt = ARGV[5] == 'true', tonumber(ARGV[6])
-- A withdrawal is remembered for this long, or with 0 for good.
local now, memory = tonumber(ARGV[7]), tonumber(ARGV[8])

-- Lua's numbers are doubles, which cannot hold every revision.
local function isAtLeast(one, other)
  return #one > #other or (#one == #other and one >= other)
end

-- A row that an earlier release sent has no commit, and gives way to the same revision with one.
local function givesWay(entry, old)
  local stamp = '"commit":%d+,"writtenAt"'
  return old == revision and row:find(stamp) and not entry:find(stamp)
end

if not withdrawn then
  local old = redis.call('HGET', rows, 'revision')
  if not old or not isAtLeast(old, revision) or givesWay(redis.call('HGET', rows, 'row') or '', old) then
    redis.call('HSET', rows, 'revision', revision, 'row', row)
    if expiresAt > 0 then redis.call('PEXPIREAT', rows, ARGV[6]) end
  end
  return 0
end

-- Of an ISO 8601 instant. Its years are counted from March, so that a leap day comes last.
local function millis(time)
  local year, month, day, hour, minute, second, part, zone =
    time:match('(%d+)-(%d+)-(%d+).(%d+):(%d+):(%d+)%.?(%d*)(.*)')
  year, month = year - (tonumber(month) < 3 and 1 or 0), (month + 9) % 12
  local days = 365 * year + math.floor(year / 4) - math.floor(year / 100) + math.floor(year / 400)
    + math.floor((153 * month + 2) / 5) + day - 719469
  local sign, hours, minutes = zone:match('([+-])(%d+):(%d+)')
  local offset = sign and (sign .. '1') * (hours * 60 + minutes) or 0
  return (((days * 24 + hour) * 60 + minute - offset) * 60 + second) * 1000 + (part .. '000'):sub(1, 3)
end

-- The end and the revision of a set's entry. cjson would round the second, and refuse a lone surrogate.
local function describe(set, entry)
  if set == withdrawn then
    local to, old = entry:match('%S+ (%S+) (%S+)')
    return tonumber(to), old
  end
  local json = cjson.decode((entry:gsub('("revision"%s*:%s*)(%d[%d.eE+-]*)', '%1"%2"'):gsub('\\u[dD]', '\\u0')))
  return millis(json.windowEnd), type(json.revision) == 'string' and json.revision:match('%d+') or '0'
end

-- Nothing is written before every key has been read, so one of another type changes nothing.
local found, highest = {}, nil
for _, set in ipairs({rows, withdrawn}) do
  for _, entry in ipairs(redis.call('ZRANGEBYSCORE', set, start, start)) do
    local to, old = describe(set, entry)
    if to == stop then
      found[#found + 1] = {set = set, entry = entry, revision = old}
      if isAtLeast(old, highest and highest.revision or revision) and not (set == rows and givesWay(entry, old)) then
        highest = found[#found]
      end
    end
  end
end

-- Redis refuses a script for lack of memory only at its first write, so it is never half done.
if not highest then
  local mark = table.concat({start, ARGV[3], revision, ARGV[7]}, ' ')
  redis.call('ZADD', isWithdrawn and withdrawn or rows, start, isWithdrawn and mark or row)
end
for _, old in ipairs(found) do
  if old ~= highest then redis.call('ZREM', old.set, old.entry) end
end
-- Releases kept the rows' revisions in a set of their own.
if redis.call('TYPE', oldIndex).ok == 'zset' then redis.call('UNLINK', oldIndex) end
if highest then return 0 end

if isWithdrawn and memory > 0 then
  for _, entry in ipairs(redis.call('ZRANGE', withdrawn, 0, 9)) do
    if tonumber(entry:match('%S+ %S+ %S+ (%S+)') or 0) < now - memory then redis.call('ZREM', withdrawn, entry) end
  end
  redis.call('PEXPIRE', withdrawn, ARGV[8])
end

if expiresAt > 0 then
  local oldest = now - (expiresAt - stop)
  for _, set in ipairs({rows, withdrawn}) do
    for _, entry in ipairs(redis.call('ZRANGEBYSCORE', set, '-inf', oldest, 'LIMIT', 0, 100)) do
      if describe(set, entry) <= oldest then redis.call('ZREM', set, entry) end
    end
    if expiresAt > now and redis.call('PTTL', set) < expiresAt - now then redis.call('PEXPIREAT', set, ARGV[6]) end
  end
end
return 0
