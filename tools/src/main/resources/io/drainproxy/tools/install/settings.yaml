- name: settingsText
  expression: string(variables.annotations[?${settingsKey}].orValue(""))
# The pod's own settings, each as a variable's name and its value.
- name: ownPairs
  expression: |-
    variables.settingsText.findAll(${setting}).map(item,
      ["DRAIN_" + item.find("^[\\w.-]+").upperAscii().replace(".", "_").replace("-", "_"),
        item.find("[=:].*[^,;\\s]").substring(1).trim()])
- name: own
  expression: |-
    variables.ownPairs.transformMapEntry(i, pair,
      !variables.ownPairs.exists(j, later, j > i && later[0] == pair[0]), {pair[0]: pair[1]})
# The times that the pod or an option sets, in milliseconds.
- name: times
  expression: |-
    ["GRACE_PERIOD", "STOP_RESERVE", "SETTLE_MIN", "SETTLE_MAX", "READY_DELAY", "BALANCER"].transformMapEntry(i, key,
      "DRAIN_" + key in variables.own || "DRAIN_" + key in dyn(${givenMillis}), {key: ["DRAIN_" + key].map(name,
        !(name in variables.own) ? int(dyn(${givenMillis})[name]) :
        key == "BALANCER" ? ${balancerMillis}[variables.own[name]] :
        int(variables.own[name].find("\\d+")) * (variables.own[name].endsWith("m") ? 60000 : 1000))[0]})
