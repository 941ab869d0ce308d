# Generated from crates/core. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: rolloutplans.tranche.dev
spec:
  group: tranche.dev
  names:
    categories:
    - tranche
    kind: RolloutPlan
    plural: rolloutplans
    singular: rolloutplan
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.workload.name
      name: Workload
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.rollout
      name: Rollout
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].reason
      name: Reason
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1
    schema:
      openAPIV3Schema:
        description: "Says how one workload is released: in which batches, and behind which gates."
        properties:
          spec:
            description: How one workload is released.
            properties:
              after:
                description: Gates that run after the last batch.
                items:
                  description: A check that must pass before the rollout goes on.
                  properties:
                    approval:
                      additionalProperties: false
                      description: Waits for `tranche approve`.
                      nullable: true
                      type: object
                    name:
                      description: A name to show.
                      maxLength: 63
                      nullable: true
                      type: string
                    wait:
                      description: Waits this long, such as 90s or 1h30m.
                      maxLength: 32
                      nullable: true
                      type: string
                      x-kubernetes-validations:
                      - message: must be a duration such as 90s or 1h30m, of at most 720h
                        rule: >-
                          self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                          duration('720h')
                  type: object
                  x-kubernetes-validations:
                  - message: "needs exactly one of: approval, wait"
                    rule: "[has(self.approval), has(self.wait)].exists_one(given, given)"
                maxItems: 10
                type: array
              batches:
                description: The steps of a release. Left out, there is one.
                items:
                  description: One step of a release.
                  properties:
                    add:
                      description: "The new pods that this batch adds: a count, or a percentage that rounds up."
                      maxLength: 7
                      maximum: 1000000.0
                      minimum: 0.0
                      nullable: true
                      pattern: ^([0-9]{1,6}|1000000|(100|[0-9]{1,2})%)$
                      x-kubernetes-int-or-string: true
                    after:
                      description: Gates that run after this batch.
                      items:
                        description: A check that must pass before the rollout goes on.
                        properties:
                          approval:
                            additionalProperties: false
                            description: Waits for `tranche approve`.
                            nullable: true
                            type: object
                          name:
                            description: A name to show.
                            maxLength: 63
                            nullable: true
                            type: string
                          wait:
                            description: Waits this long, such as 90s or 1h30m.
                            maxLength: 32
                            nullable: true
                            type: string
                            x-kubernetes-validations:
                            - message: must be a duration such as 90s or 1h30m, of at most 720h
                              rule: >-
                                self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                duration('720h')
                        type: object
                        x-kubernetes-validations:
                        - message: "needs exactly one of: approval, wait"
                          rule: "[has(self.approval), has(self.wait)].exists_one(given, given)"
                      maxItems: 10
                      type: array
                    before:
                      description: Gates that run before this batch.
                      items:
                        description: A check that must pass before the rollout goes on.
                        properties:
                          approval:
                            additionalProperties: false
                            description: Waits for `tranche approve`.
                            nullable: true
                            type: object
                          name:
                            description: A name to show.
                            maxLength: 63
                            nullable: true
                            type: string
                          wait:
                            description: Waits this long, such as 90s or 1h30m.
                            maxLength: 32
                            nullable: true
                            type: string
                            x-kubernetes-validations:
                            - message: must be a duration such as 90s or 1h30m, of at most 720h
                              rule: >-
                                self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                duration('720h')
                        type: object
                        x-kubernetes-validations:
                        - message: "needs exactly one of: approval, wait"
                          rule: "[has(self.approval), has(self.wait)].exists_one(given, given)"
                      maxItems: 10
                      type: array
                    to:
                      description: "The running total of new pods: a count, or a percentage that rounds up."
                      maxLength: 7
                      maximum: 1000000.0
                      minimum: 0.0
                      nullable: true
                      pattern: ^([0-9]{1,6}|1000000|(100|[0-9]{1,2})%)$
                      x-kubernetes-int-or-string: true
                    tolerate:
                      description: How many of the new pods so far may be unready. The default is 0.
                      maxLength: 7
                      maximum: 1000000.0
                      minimum: 0.0
                      nullable: true
                      pattern: ^([0-9]{1,6}|1000000|(100|[0-9]{1,2})%)$
                      x-kubernetes-int-or-string: true
                  type: object
                  x-kubernetes-validations:
                  - message: "needs exactly one of: to, add"
                    rule: "[has(self.to), has(self.add)].exists_one(given, given)"
                maxItems: 50
                type: array
                x-kubernetes-validations:
                - message: with 50 batches, the last `to` must be 100%
                  rule: >-
                    size(self) < 50 || !has(self[49].to) || type(self[49].to) == string &&
                    self[49].to == '100%'
                - message: a plan uses `to` or `add`, not both
                  rule: self.all(b, has(b.to)) || self.all(b, has(b.add))
                - message: "`to` is a running total, so it cannot fall"
                  rule: "self.map(b, has(b.to) && !(type(b.to) == string && b.to.endsWith('%')), type(b.to) == string ? int(b.to.replace('%', '')) : int(b.to)).isSorted() && self.map(b, has(b.to) && (type(b.to) == string && b.to.endsWith('%')), type(b.to) == string ? int(b.to.replace('%', '')) : int(b.to)).isSorted()"
                - message: the percentages add up to more than 100%
                  rule: "self.map(b, has(b.add) && (type(b.add) == string && b.add.endsWith('%')), type(b.add) == string ? int(b.add.replace('%', '')) : int(b.add)).sum() <= 100"
              before:
                description: Gates that run before any pod changes.
                items:
                  description: A check that must pass before the rollout goes on.
                  properties:
                    approval:
                      additionalProperties: false
                      description: Waits for `tranche approve`.
                      nullable: true
                      type: object
                    name:
                      description: A name to show.
                      maxLength: 63
                      nullable: true
                      type: string
                    wait:
                      description: Waits this long, such as 90s or 1h30m.
                      maxLength: 32
                      nullable: true
                      type: string
                      x-kubernetes-validations:
                      - message: must be a duration such as 90s or 1h30m, of at most 720h
                        rule: >-
                          self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                          duration('720h')
                  type: object
                  x-kubernetes-validations:
                  - message: "needs exactly one of: approval, wait"
                    rule: "[has(self.approval), has(self.wait)].exists_one(given, given)"
                maxItems: 10
                type: array
              failEarly:
                description: When crashing or unpullable pods fail the rollout ahead of the deadline.
                nullable: true
                properties:
                  after:
                    description: How long the trouble must last. The default is 1m.
                    maxLength: 32
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 90s or 1h30m, of at most 720h
                      rule: >-
                        self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                        duration('720h')
                  enabled:
                    description: The default is true.
                    nullable: true
                    type: boolean
                type: object
              historyLimit:
                description: How many finished rollouts to keep. The default is 10.
                maxLength: 7
                maximum: 1000000.0
                minimum: 0.0
                nullable: true
                pattern: ^([0-9]{1,6}|1000000)$
                x-kubernetes-int-or-string: true
              onFailure:
                description: >-
                  Revert (the default) takes a failed version back. Hold leaves its pods until
                  someone aborts.
                enum:
                - Revert
                - Hold
                - null
                nullable: true
                type: string
              onOverlap:
                description: >-
                  Hold (the default) waits while an older workload's selector overlaps. Warn goes
                  on.
                enum:
                - Hold
                - Warn
                - null
                nullable: true
                type: string
              paused:
                description: Holds the rollout in flight and any new one.
                nullable: true
                type: boolean
              progressDeadline:
                description: How long pods may make no progress before the rollout fails. The default is 10m.
                maxLength: 32
                nullable: true
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 90s or 1h30m, of at most 720h
                  rule: >-
                    self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                    duration('720h')
              release:
                description: >-
                  Nothing starts, and the plan is not Ready, until the workload's
                  tranche.dev/release annotation has this text.
                maxLength: 253
                nullable: true
                x-kubernetes-int-or-string: true
              strategy:
                description: How pods are replaced. Left out, it follows the workload's own strategy.
                nullable: true
                properties:
                  pair:
                    description: From a source Deployment to the workload.
                    nullable: true
                    properties:
                      order:
                        description: >-
                          IncreaseFirst (the default) starts new pods before old ones stop. DecreaseFirst
                          does the reverse.
                        enum:
                        - IncreaseFirst
                        - DecreaseFirst
                        - null
                        nullable: true
                        type: string
                      replicas:
                        description: The size to end at. The default is the source's when the rollout starts.
                        maxLength: 7
                        maximum: 1000000.0
                        minimum: 0.0
                        nullable: true
                        pattern: ^([0-9]{1,6}|1000000)$
                        x-kubernetes-int-or-string: true
                      source:
                        description: The Deployment that gives up its replicas.
                        maxLength: 253
                        minLength: 1
                        pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        type: string
                    required:
                    - source
                    type: object
                  recreate:
                    description: In place, with no pod running between the versions.
                    nullable: true
                    properties:
                      between:
                        description: Gates that run while no pod does.
                        items:
                          description: A check that must pass before the rollout goes on.
                          properties:
                            approval:
                              additionalProperties: false
                              description: Waits for `tranche approve`.
                              nullable: true
                              type: object
                            name:
                              description: A name to show.
                              maxLength: 63
                              nullable: true
                              type: string
                            wait:
                              description: Waits this long, such as 90s or 1h30m.
                              maxLength: 32
                              nullable: true
                              type: string
                              x-kubernetes-validations:
                              - message: must be a duration such as 90s or 1h30m, of at most 720h
                                rule: >-
                                  self.matches('^([0-9]+([.][0-9]+)?(h|m|s|ms|us|ns))+$') && duration(self) <=
                                  duration('720h')
                          type: object
                          x-kubernetes-validations:
                          - message: "needs exactly one of: approval, wait"
                            rule: "[has(self.approval), has(self.wait)].exists_one(given, given)"
                        maxItems: 10
                        type: array
                    type: object
                  rolling:
                    additionalProperties: false
                    description: In place, within the workload's maxSurge and maxUnavailable.
                    nullable: true
                    type: object
                type: object
                x-kubernetes-validations:
                - message: "needs exactly one of: rolling, recreate, pair"
                  rule: "[has(self.rolling), has(self.recreate), has(self.pair)].exists_one(given, given)"
              workload:
                description: The workload to release. For a pair, the one that gains the replicas.
                properties:
                  apiVersion:
                    description: The default is apps/v1.
                    maxLength: 63
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: only apps/v1 is supported
                      rule: self == 'apps/v1'
                  kind:
                    description: The default is Deployment.
                    maxLength: 63
                    nullable: true
                    type: string
                    x-kubernetes-validations:
                    - message: only Deployment is supported
                      rule: self == 'Deployment'
                  name:
                    description: The workload's name.
                    maxLength: 253
                    minLength: 1
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                    type: string
                required:
                - name
                type: object
            required:
            - workload
            type: object
            x-kubernetes-validations:
            - fieldPath: .strategy.pair.source
              message: a pair's source cannot be its workload
              rule: "!(has(self.strategy) && has(self.strategy.pair)) || self.strategy.pair.source != self.workload.name"
            - fieldPath: .batches
              message: the batches must add up to the pair's replicas
              rule: "!(has(self.strategy) && has(self.strategy.pair) && has(self.strategy.pair.replicas) && has(self.batches) && size(self.batches) > 0) || size(self.batches.map(b, has(b.add) && !(type(b.add) == string && b.add.endsWith('%')), type(b.add) == string ? int(b.add.replace('%', '')) : int(b.add))) < size(self.batches) || self.batches.map(b, has(b.add) && !(type(b.add) == string && b.add.endsWith('%')), type(b.add) == string ? int(b.add.replace('%', '')) : int(b.add)).sum() == int(self.strategy.pair.replicas)"
            - fieldPath: .progressDeadline
              message: must be at least 1s
              rule: "!has(self.progressDeadline) || duration(self.progressDeadline) >= duration('1s')"
            - fieldPath: .historyLimit
              message: must be at most 100
              rule: "!has(self.historyLimit) || int(self.historyLimit) <= 100"
            - message: a plan may have at most 100 gates
              rule: "size(self.?before.orValue([])) + size(self.?after.orValue([])) + size(self.?strategy.?recreate.?between.orValue([])) + (has(self.batches) ? self.batches.map(b, size(b.?before.orValue([])) + size(b.?after.orValue([]))).sum() : 0) <= 100"
          status:
            default:
              observedGeneration: -1
            description: Where the plan stands. Only the status service writes it.
            nullable: true
            properties:
              conditions:
                description: Ready, Reconciling, Stalled, Available, Progressing, Paused and ReplicaFailure.
                items:
                  properties:
                    lastTransitionTime:
                      description: When `status` last changed.
                      format: date-time
                      type: string
                    message:
                      type: string
                    observedGeneration:
                      description: The generation of the plan that this describes.
                      format: int64
                      type: integer
                    reason:
                      type: string
                    status:
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: Ready, Reconciling, Stalled, Available, Progressing, Paused or ReplicaFailure.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - observedGeneration
                  - reason
                  - status
                  - type
                  type: object
                nullable: true
                type: array
              observedGeneration:
                description: The generation of the plan that this describes.
                format: int64
                type: integer
              phase:
                description: That rollout's phase.
                nullable: true
                type: string
              rollout:
                description: The newest rollout.
                nullable: true
                type: string
            required:
            - observedGeneration
            type: object
        required:
        - spec
        title: RolloutPlan
        type: object
        x-kubernetes-validations:
        - message: metadata.name must be at most 52 characters, without dots
          rule: size(self.metadata.name) <= 52 && !self.metadata.name.contains('.')
    served: true
    storage: true
    subresources:
      status: {}
