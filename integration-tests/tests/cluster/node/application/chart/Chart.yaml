apiVersion: v2
name: shop
description: An API, a worker and a cache, with a migration and their configuration
version: 1.0.0
