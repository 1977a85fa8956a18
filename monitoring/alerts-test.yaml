# Run with: promtool test rules alerts-test.yaml
# Everything is well for 20 minutes, and then everything goes wrong.
rule_files: [alerts.yaml]
tests:
  - interval: 1m
    input_series:
      - {series: latecomer_complete_through_seconds, values: 0+60x20 1200x30}
      - {series: latecomer_finished, values: 0x50}
      - {series: 'latecomer_audited_share{source="main"}', values: 0x20 0.5x30}
      - {series: latecomer_audited_share_limit, values: 0.01x50}
      - {series: latecomer_dropped_due_to_lateness_total, values: 0x20 1x30}
      - {series: latecomer_unread_inputs, values: 0x20 1x30}
      - {series: latecomer_audit_oldest_pending_seconds, values: 60x20 90000x30}
      - {series: latecomer_reconcile_last_timestamp_seconds, values: -30000x50}
      - {series: 'latecomer_audit_pending{reason="too_late"}', values: 0x20 5x30}
      - {series: latecomer_audit_bytes, values: 0x20 20000000000x30}
      - {series: latecomer_healthy, values: 1x20 0x30}
      - {series: latecomer_checkpoint_age_seconds, values: 10x20 60+60x30}
      - {series: latecomer_sink_refusals_total, values: 3x20 4x30}
    promql_expr_test:
      - {expr: 'count(ALERTS{alertstate="firing"})', eval_time: 20m, exp_samples: []}
      - expr: 'count by (alertname) (ALERTS{alertstate="firing"})'
        eval_time: 45m
        exp_samples:
          - {labels: '{alertname="LatecomerWatermarkStalled"}', value: 1}
          - {labels: '{alertname="LatecomerAuditedShareHigh"}', value: 1}
          - {labels: '{alertname="LatecomerDroppedElements"}', value: 1}
          - {labels: '{alertname="LatecomerUnreadInput"}', value: 1}
          - {labels: '{alertname="LatecomerBacklogOld"}', value: 1}
          - {labels: '{alertname="LatecomerReconcileOverdue"}', value: 1}
          - {labels: '{alertname="LatecomerAuditLarge"}', value: 1}
          - {labels: '{alertname="LatecomerUnhealthy"}', value: 1}
          - {labels: '{alertname="LatecomerCheckpointOld"}', value: 1}
          - {labels: '{alertname="LatecomerSinkRefusals"}', value: 1}
