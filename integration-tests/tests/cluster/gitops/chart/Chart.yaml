apiVersion: v2
name: web
description: An application that is released by a RolloutPlan
version: 1.0.0
