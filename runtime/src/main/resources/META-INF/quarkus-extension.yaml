name: "Pooled"
description: "Run methods on named, bounded, isolated thread pools that carry context, drain at shutdown and publish metrics"
metadata:
  short-name: "pooled"
  keywords:
    - "async"
    - "executor"
    - "thread-pool"
    - "bulkhead"
    - "background"
  categories:
    - "core"
  status: "preview"
  config:
    - "quarkus.pooled."
