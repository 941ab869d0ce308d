apiVersion: v2
name: tranche
description: Releases Kubernetes workloads in gated batches
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.31.0-0"
