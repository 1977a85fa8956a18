# Prometheus alert rules. docs/runbook.md says what to do about each.
groups:
  - name: latecomer
    rules:
      - alert: LatecomerWatermarkStalled
        expr: changes(latecomer_complete_through_seconds[10m]) == 0 and latecomer_finished == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The watermark has stopped, so no window closes"}
      - alert: LatecomerAuditedShareHigh
        expr: latecomer_audited_share > ignoring(source) group_left latecomer_audited_share_limit
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "More is audited than warnIfAuditedOver allows"}
      - alert: LatecomerDroppedElements
        expr: latecomer_dropped_due_to_lateness_total > 0
        labels: {severity: critical}
        annotations: {summary: "The runner dropped elements behind the router"}
      - alert: LatecomerUnreadInput
        expr: latecomer_unread_inputs > 0
        labels: {severity: critical}
        annotations: {summary: "A new partition or a changed file is not being read"}
      - alert: LatecomerBacklogOld
        expr: latecomer_audit_oldest_pending_seconds > 86400
        for: 15m
        labels: {severity: warning}
        annotations: {summary: "A too-late event has waited over a day to be reconciled"}
      - alert: LatecomerReconcileOverdue
        expr: time() - latecomer_reconcile_last_timestamp_seconds > 6 * 3600 and ignoring(reason) latecomer_audit_pending{reason="too_late"} > 0
        labels: {severity: warning}
        annotations: {summary: "Events are pending, and no reconcile has finished for six hours"}
      - alert: LatecomerAuditLarge
        expr: latecomer_audit_bytes > 10e9
        labels: {severity: warning}
        annotations: {summary: "The audit holds over 10 GB"}
      - alert: LatecomerUnhealthy
        expr: latecomer_healthy == 0
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "The job is not running, or a reader has stalled"}
      - alert: LatecomerCheckpointOld
        expr: latecomer_checkpoint_age_seconds > 900
        labels: {severity: warning}
        annotations: {summary: "No checkpoint has completed for 15 minutes"}
      - alert: LatecomerSinkRefusals
        expr: increase(latecomer_sink_refusals_total[1h]) > 0
        labels: {severity: warning}
        annotations: {summary: "A sink would not take some rows"}
