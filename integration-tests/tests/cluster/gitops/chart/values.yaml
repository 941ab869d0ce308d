tag: v1
# How the sandbox's pods behave.
state: ready
# Whether the manifest states `paused: false` and `replicas`.
explicit: false
