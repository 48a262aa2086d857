# Example Prometheus rules. Set `job` to that of your scrape configuration. reference/conditions.md explains the reasons.
groups:
  - name: capo-rs
    rules:
      - alert: CapoHasNoLeader
        expr: absent(leader_election_master_status{job="capo-rs"} == 1)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No capo-rs manager is running the controllers.
      - alert: CapoDeletionStuck
        expr: sum by (kind, reason) (capo_objects_not_ready{deleting="true"}) > 0
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The deletion of an {{ $labels.kind }} has halted with {{ $labels.reason }}."
      - alert: CapoObjectFailing
        expr: >-
          sum by (kind, reason) (capo_objects_not_ready{deleting="false", reason!~"WaitingFor.*|RollingOut|NotManaged|Hibernating|Restoring|RestoreRefused"}) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} of kind {{ $labels.kind }} are not ready with {{ $labels.reason }}."
      - alert: CapoObjectWaiting
        expr: sum by (kind, reason) (capo_objects_not_ready{deleting="false", reason=~"WaitingFor.*|RollingOut|Restoring"}) > 0
        for: 3h
        labels: {severity: warning}
        annotations:
          summary: "For three hours there has been an {{ $labels.kind }} with {{ $labels.reason }}."
      - alert: CapoCloudErrors
        expr: >-
          sum(rate(capo_openstack_api_request_errors_total[10m])) / sum(rate(capo_openstack_api_requests_total[10m])) > 0.25
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Over a quarter of the requests to OpenStack fail.
      - alert: CapoCertificatesExpire
        expr: capo_certificate_expiry_timestamp_seconds - time() < 14 * 86400
        labels: {severity: critical}
        annotations:
          summary: "The certificates of {{ $labels.cluster_namespace }}/{{ $labels.cluster }} expire within two weeks."
      # Twice the default schedule, and an hour.
      - alert: CapoBackupIsOld
        expr: time() - capo_last_backup_timestamp_seconds > 13 * 3600
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.cluster_namespace }}/{{ $labels.cluster }} has had no good backup for 13 hours."
      - alert: CapoManyRepairs
        expr: sum(increase(capo_repairs_total[1h])) > 5
        labels: {severity: warning}
        annotations:
          summary: Machines keep failing. Look for a common host, image or network.
