# For each container that gets the hook, the script or the command line of its preStop.
- name: scripts
  expression: |-
    variables.hooked.map(c, c.?lifecycle.?preStop.?exec.?command.orValue([])).map(words,
      !words.all(word, word.matches("^[\\t\\n -!#-\\[\\]-|~]*$")) ? "" :
      words.transformList(i, word, words[0].matches(${shell}) && !word.startsWith("-") &&
        words.exists(j, option, j < i && option.matches(${scriptOption})), string(word))[?0]
        .orValue(words.map(word, string(word)).join(" ")).trim())
# The seconds for which each of them sleeps, or -1 if its hook does more than that.
- name: sleeps
  expression: |-
    variables.hooked.transformList(i, c,
      !c.?lifecycle.?preStop.hasValue() ? 0 :
      has(c.lifecycle.preStop.sleep) ? int(c.lifecycle.preStop.sleep.seconds) :
      !variables.scripts[i].matches(${sleep}) ? -1 :
      [variables.scripts[i].find("[0-9.]+[sm]? *;?$")]
        .map(time, double(time.find("[0-9.]+")) * (time.contains("m") ? 60.0 : 1.0))
        .map(seconds, int(seconds) + (double(int(seconds)) < seconds ? 1 : 0))[0])
- name: ownHooks
  expression: variables.hooked.transformList(i, c, variables.sleeps[i] < 0, string(c.name))
- name: former
  expression: int(object.spec.terminationGracePeriodSeconds)
- name: forApp
  expression: |-
    [${leastForApp}, variables.former - variables.sleeps.min()].max()
# The rest is the class Times. This is how long the settings say that routing lags, or -1.
- name: setLag
  expression: variables.times[?"SETTLE_MIN"].or(variables.times[?"BALANCER"]).orValue(-1)
- name: settling
  expression: |-
    [variables.setLag, variables.times[?"READY_DELAY"].orValue(0)].max()
- name: seenLag
  expression: |-
    variables.setLag >= 0 ? 0 : [variables.times[?"SETTLE_MAX"].orValue(86400000) / 1000, [variables.sleeps.max(),
      variables.spot ? [variables.registryLag, ${spotDeadline} * 4 / 5].min() : variables.registryLag].max()].min()
- name: leastForRequests
  expression: |-
    [${usualLag}, (variables.settling * 5 / 4 + 999) / 1000, (variables.times[?"SETTLE_MAX"].orValue(0) + 999) / 1000].max()
- name: reserveMillis
  expression: |-
    variables.times[?"STOP_RESERVE"].orValue(1000 * (!("GRACE_PERIOD" in variables.times) ? variables.forApp :
      [variables.forApp, variables.times["GRACE_PERIOD"] / 2000,
        variables.times["GRACE_PERIOD"] / 1000 - variables.leastForRequests].min()))
- name: grace
  expression: |-
    "GRACE_PERIOD" in variables.times ? variables.times["GRACE_PERIOD"] / 1000 :
    [variables.spot ? [variables.former, ${spotDeadline}].min() : variables.former, variables.leastForRequests,
      variables.seenLag > ${usualLag} ? (variables.seenLag * 5 + 3) / 4 : 0].max() + (variables.reserveMillis + 999) / 1000
- name: deadlineMillis
  expression: variables.grace * 1000 - variables.reserveMillis
- name: settle
  expression: |-
    [variables.seenLag, variables.deadlineMillis / 1000 * 4 / 5].min()
# The sidecar refuses times that do not fit, and Kubernetes a hook that sleeps for longer than the grace period.
- name: timesFit
  expression: |-
    (variables.reserveMillis > 0 || "STOP_RESERVE" in variables.times) && variables.deadlineMillis > 0 &&
    variables.former <= ${longestGrace} &&
    variables.times[?"SETTLE_MAX"].orValue(0) <= variables.deadlineMillis &&
    variables.settling <= variables.times[?"SETTLE_MAX"].orValue(
      "BALANCER" in variables.times ? variables.deadlineMillis * 4 / 5 : variables.deadlineMillis) &&
    variables.containers.all(c, c.?lifecycle.?postStart.?sleep.?seconds.orValue(0) <= variables.grace &&
      (c.?lifecycle.?preStop.?sleep.?seconds.orValue(0) <= variables.grace ||
        variables.hooked.exists(other, other.name == c.name)))
