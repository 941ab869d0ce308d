tag: v1
# The pods crash if it is `bad`.
mode: one
# Every worker but the first crashes.
fragileWorker: false
# The ConfigMap's name has a hash of its data, so each upgrade deletes the one before.
hashed: false
# The rollout waits for an approval once every pod is new.
approval: false
