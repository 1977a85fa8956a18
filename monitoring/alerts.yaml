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
