groups:
  - name: quarkus-pooled
    rules:
      # The mean wait of the tasks that have started on any replica, or that of the oldest stored task if it is longer. Scale on this.
      - record: pool:queue_wait_seconds:mean2m
        expr: >
          max by (job, name) (
            sum by (job, name) (rate(executor_idle_seconds_sum[2m]))
            / clamp_min(sum by (job, name) (rate(executor_idle_seconds_count[2m])), 0.001)
            or pooled_stored_lag
          )

      - alert: PoolIsLosingTasks
        expr: sum without (outcome) (rate(pooled_tasks_total{outcome=~"rejected|discarded|expired"}[5m])) > 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: "Pool {{ $labels.name }} is turning tasks away. Raise its max-size, or add replicas."

      - alert: PoolIsStuck
        expr: >
          max by (job, name) (pooled_stored_lag) > 0 and sum by (job, name) (rate(executor_completed_tasks_total[5m])) == 0
          or executor_queued_tasks > 0 and rate(executor_completed_tasks_total[5m]) == 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: "Pool {{ $labels.name }} has tasks waiting and finishes none. Look for HUNG in the log."

      - alert: PoolQueueIsFilling
        expr: executor_queued_tasks / (executor_queued_tasks + executor_queue_remaining_tasks) >= 0.5
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "The queue of pool {{ $labels.name }} is at least half full. Raise its core-size."

      - alert: PoolIsSlowingItsCallers
        expr: rate(pooled_caller_runs_total[5m]) > 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: "Callers are running the tasks of pool {{ $labels.name }}. Raise its max-size."

      - alert: PoolTasksAreFailing
        expr: >
          sum without (outcome) (rate(pooled_tasks_total{outcome=~"failed|timed_out"}[5m]))
          / sum without (outcome) (rate(pooled_tasks_total[5m])) > 0.05
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "Over 5% of the tasks of pool {{ $labels.name }} fail or time out."

      # All replicas read the same table, so these take the maximum and not the sum.
      - alert: StoredTasksAreLate
        expr: max by (job, name) (pooled_stored_lag) > 300
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "A durable task of pool {{ $labels.name }} has been due for 5 minutes. Raise its max-size, or add replicas."

      - alert: StoredTasksHaveFailed
        expr: max by (job, name) (pooled_stored{state="failed"}) > 0
        labels:
          severity: critical
        annotations:
          summary: "Durable tasks of pool {{ $labels.name }} have had their last attempt. Retry or delete them."
