# Linkerd takes an annotation from the namespace, until the pod has its own.
- name: inherited
  expression: |-
    dyn(namespaceObject).metadata.?annotations.orValue({}).transformMap(key, value, key.contains("linkerd.io/"), value)
- name: inForce
  expression: |-
    (${exclusions} + [${linkerdWait}, "linkerd.io/inject",
      "config.alpha.linkerd.io/proxy-enable-native-sidecar", "config.beta.linkerd.io/proxy-enable-native-sidecar"])
      .transformMapEntry(i, key, {key: string(variables.annotations[?key].or(variables.inherited[?key]).orValue(""))})
- name: namedMeshes
  expression: variables.annotations[?${meshKey}].orValue("").split(",").map(name, name.trim())
- name: inIstio
  expression: |-
    "istio" in variables.namedMeshes ||
    [object.metadata.?labels[?"sidecar.istio.io/inject"].or(variables.annotations[?"sidecar.istio.io/inject"])
      .orValue("")].exists(asked, asked != "" ? asked == "true" :
        dyn(namespaceObject).metadata.?labels[?"istio-injection"].orValue("") == "enabled" ||
        dyn(namespaceObject).metadata.?labels[?"istio.io/rev"].or(object.metadata.?labels[?"istio.io/rev"]).hasValue())
- name: inLinkerd
  expression: |-
    "linkerd" in variables.namedMeshes || variables.inForce["linkerd.io/inject"] in ["enabled", "ingress"]
- name: chosenSkips
  expression: |-
    dyn(${chosenSkips})
# A pod's list of skipped ports hides those of its namespace and its mesh. So it is written only for a mesh that is there.
- name: skipKeys
  expression: |-
    ${exclusions}.filter(key, key in variables.annotations || key in variables.inherited ||
      key in variables.chosenSkips || (key.contains("istio") ? variables.inIstio : variables.inLinkerd))
- name: skips
  expression: |-
    variables.skipKeys.transformMapEntry(i, key, {key:
      [key in variables.annotations || key in variables.inherited || key in variables.chosenSkips || key.contains("istio") ?
        variables.inForce[key] : ${linkerdSkips}].map(old, ((old.trim() == "" ? [] : [old]) +
          variables.chosenSkips[?key].orValue([]).map(port, string(port))
            .filter(port, !old.split(",").exists(item, item.trim() == port))).join(","))[0]})
- name: lacking
  expression: |-
    variables.skipKeys.filter(key,
      !variables.skips[key].split(",").map(item, item.trim()).exists(item,
        item.matches("^\\d{1,5}(-\\d{1,5})?$") &&
        int(item.find("^\\d+")) <= variables.adminPort && variables.adminPort <= int(item.find("\\d+$"))))
# Taking the port out again undoes these, so their old values need not be kept.
- name: appended
  expression: |-
    variables.lacking.filter(key, variables.skips[key] == variables.annotations[?key].orValue("") &&
      (key in variables.annotations) == (variables.skips[key] != ""))
# A mesh's proxy that is an ordinary container is signalled at once, and would exit in the middle of the drain.
- name: meshSeconds
  expression: variables.deadlineMillis / 1000 + ${meshLinger}
- name: hasIstio
  expression: variables.inIstio && variables.annotations[?"sidecar.istio.io/nativeSidecar"].orValue("") != "true"
# The annotation is YAML or JSON, which cannot be parsed here. A key is put before the others, where that is safe.
- name: istioConfig
  expression: |-
    [string(variables.annotations[?${istioConfig}].orValue(""))].map(old,
      old.contains(${istioWait}) || old.contains("EXIT_ON_ZERO_ACTIVE") ? "" :
      old.matches("^\\s*(\\{\\s*\\}\\s*)?$") ? '{${istioWait}: "' + string(variables.meshSeconds) + 's"}' :
      old.matches("^\\s*\\{") ? old.replace("{", '{${istioWait}: "' + string(variables.meshSeconds) + 's", ', 1) :
      old.matches("^( *(#.*)?\\r?\\n)*\"?\\w") ? ${istioWait} + ": " + string(variables.meshSeconds) + "s\n" + old :
      "")[0]
- name: hasLinkerd
  expression: |-
    variables.inLinkerd && !variables.inForce.exists(key, value, key.endsWith("native-sidecar") && value == "true")
- name: holdsLinkerd
  expression: |-
    variables.hasLinkerd &&
    !(variables.inForce[${linkerdWait}].matches("^\\d{1,9}$") &&
      int(variables.inForce[${linkerdWait}]) >= variables.meshSeconds)
- name: meshAnnotations
  expression: |-
    variables.skipKeys.map(key, [key,
      !(key in variables.lacking) ? variables.skips[key] :
      (variables.skips[key] == "" ? "" : variables.skips[key] + ",") + string(variables.adminPort)]) +
    (variables.hasIstio && variables.istioConfig != "" ? [[${istioConfig}, variables.istioConfig]] : []) +
    (variables.holdsLinkerd ? [[${linkerdWait}, string(variables.meshSeconds)]] : [])
