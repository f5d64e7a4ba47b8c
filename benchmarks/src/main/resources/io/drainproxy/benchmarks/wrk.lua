-- luacheck: globals request
-- Each argument is a file that holds a whole request. They are sent in turn.
function init(args)
  local requests = {}
  for i, name in ipairs(args) do
    local file = assert(io.open(name, "rb"))
    requests[i] = file:read("*a")
    file:close()
  end
  -- Defining request() takes wrk off its fast path, so a lone request goes in the place of wrk's own.
  wrk.format = function() return requests[1] end
  if #requests > 1 then
    local sent = 0
    request = function()
      sent = sent + 1
      return requests[sent % #requests + 1]
    end
  end
end

function done(summary, latency)
  local errors = summary.errors
  local failed = errors.connect + errors.read + errors.write + errors.status + errors.timeout
  print(string.format("result %d %d %d %d", summary.requests, failed, latency:percentile(50), latency:percentile(99)))
end
