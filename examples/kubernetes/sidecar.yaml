# Fluent Bit with the agent as its sidecar. UNTRIED: this has not been applied to a cluster. The two embedded
# configurations do pass "forewarn check". It needs Kubernetes 1.29 or later, and:
#   - the image of the Dockerfile, under a name that the cluster can pull;
#   - a claim "cray-logs" that holds ConMan's files, readable by group 10001;
#   - kubectl create secret generic forewarn --from-literal=search-password=... --from-literal=monitor-token=...

apiVersion: v1
kind: ConfigMap
metadata:
  name: forewarn
data:
  forewarn.yaml: |
    # model: /var/lib/forewarn/model    # written by "forewarn train"; without it, the starter is used
    timezone: UTC
    state_dir: /var/lib/forewarn/agent
    listen:
      # Fluent Bit may send because it runs as the agent's user. Put any other uid in allowed_users.
      forward:
        - address: 127.0.0.1:24224
    monitor:
      address: 0.0.0.0:24280
      token: {env: MONITOR_TOKEN}
    sinks:
      - elasticsearch:
          url: https://search.example.org:9200
          username: forewarn
          password: {env: SEARCH_PASSWORD}
  fluent-bit.yaml: |
    service:
      flush: 0.2
      storage.path: /var/lib/fluent-bit/chunks
      scheduler.base: 1
      scheduler.cap: 10
    pipeline:
      inputs:
        - name: tail
          tag: cray
          path: /var/log/conman/console.*
          db: /var/lib/fluent-bit/cray.db
          path_key: path
          offset_key: offset
          read_from_head: on
          ignore_older: 2d
          refresh_interval: 5
          buffer_max_size: 1M
          skip_long_lines: on
          # The files are written on another machine, so no notice of a change arrives.
          inotify_watcher: off
          storage.type: filesystem
      outputs:
        - name: forward
          match: cray
          host: 127.0.0.1
          port: 24224
          require_ack_response: on
          retry_limit: no_limits
          workers: 1
---
# One replica, since one predictor must see all of a node's lines. Its claim keeps the spool and node history.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: forewarn
spec:
  replicas: 1
  serviceName: forewarn
  selector:
    matchLabels: {app: forewarn}
  template:
    metadata:
      labels: {app: forewarn}
    spec:
      automountServiceAccountToken: false
      # Fluent Bit's grace, then the agent's drain_timeout.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile: {type: RuntimeDefault}
      # A sidecar starts before Fluent Bit, and stops after it.
      initContainers:
        - name: forewarn
          image: forewarn
          imagePullPolicy: IfNotPresent
          restartPolicy: Always
          args: [agent, --config, /etc/forewarn/forewarn.yaml]
          env:
            - name: SEARCH_PASSWORD
              valueFrom: {secretKeyRef: {name: forewarn, key: search-password}}
            - name: MONITOR_TOKEN
              valueFrom: {secretKeyRef: {name: forewarn, key: monitor-token}}
          ports:
            - {name: monitor, containerPort: 24280}
          # /readyz would need the token. There is no liveness probe: a restart mends none of the faults that it reports.
          readinessProbe:
            tcpSocket: {port: monitor}
          resources:
            requests: {cpu: 500m, memory: 1Gi}
          securityContext: &confined
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: configuration, mountPath: /etc/forewarn, readOnly: true}
            - {name: state, mountPath: /var/lib/forewarn, subPath: forewarn}
      containers:
        - name: fluent-bit
          image: fluent/fluent-bit:5.1.1
          args: [--config, /etc/forewarn/fluent-bit.yaml]
          securityContext: *confined
          volumeMounts:
            - {name: configuration, mountPath: /etc/forewarn, readOnly: true}
            - {name: state, mountPath: /var/lib/fluent-bit, subPath: fluent-bit}
            - {name: logs, mountPath: /var/log/conman, readOnly: true}
      volumes:
        - name: configuration
          configMap: {name: forewarn}
        - name: logs
          persistentVolumeClaim: {claimName: cray-logs, readOnly: true}
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 20Gi}
