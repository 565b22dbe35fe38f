# A merge patch for Argo CD's ConfigMap argocd-cm. See docs/tasks/gitops.md.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.tenancy.cluster.x-k8s.io_TenantCluster: |
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "Waiting for Tenantry to see this generation"}
    end

    local conditions = {}
    for _, condition in ipairs(status.conditions or {}) do
      conditions[condition.type] = condition
    end
    local function holds(name)
      return conditions[name] ~= nil and conditions[name].status == "True"
    end
    local function health(value, name)
      return {status = value, message = (conditions[name] or {}).message or ""}
    end

    if holds("Paused") then
      return health("Suspended", "Paused")
    elseif holds("Stalled") then
      return health("Degraded", "Stalled")
    elseif holds("Ready") then
      return health("Healthy", "Ready")
    end
    return health("Progressing", "Ready")
