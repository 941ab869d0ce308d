# A patch for the ConfigMap argocd-cm. With it, an application is as healthy as its plans.
data:
  resource.customizations.health.tranche.dev_RolloutPlan: |
    local health = {status = "Progressing", message = "waiting for Tranche"}
    if obj.status == nil or obj.status.observedGeneration ~= obj.metadata.generation then
      return health
    end
    local meanings = {Ready = "Healthy", Stalled = "Degraded", Paused = "Suspended"}
    for _, condition in ipairs(obj.status.conditions or {}) do
      if condition.type == "Ready" then
        health.message = condition.message
      end
      if condition.status == "True" and meanings[condition.type] then
        health.status = meanings[condition.type]
      end
    end
    return health
  # This takes the place of Argo CD's own check, so it also has to judge Deployments that have no plan.
  resource.customizations.health.apps_Deployment: |
    local labels, status = obj.metadata.labels or {}, obj.status or {}
    if labels["tranche.dev/hold"] == "tranche" then
      return {status = "Healthy", message = "see its RolloutPlan"}
    end
    if obj.spec.paused then
      return {status = "Suspended", message = "it is paused"}
    end
    if status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "waiting for Kubernetes"}
    end
    for _, condition in ipairs(status.conditions or {}) do
      if condition.reason == "ProgressDeadlineExceeded" then
        return {status = "Degraded", message = condition.message}
      end
    end
    local updated = status.updatedReplicas or 0
    if updated < obj.spec.replicas or (status.replicas or 0) > updated or (status.availableReplicas or 0) < updated then
      return {status = "Progressing", message = "waiting for its pods"}
    end
    return {status = "Healthy"}
