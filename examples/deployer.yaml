# A script sets the pace. With no image, it runs in the installation's, which has `tranche`.
apiVersion: tranche.dev/v1
kind: RolloutPlan
metadata:
  name: web
spec:
  workload:
    name: web
  deployer:
    command:
      - sh
      - -ec
      - |
        tranche deploy --until 50%
        echo "half of $TRANCHE_ROLLOUT is up, so check it here"
        tranche deploy
