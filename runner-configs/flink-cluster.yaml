# A Flink 1.20 session cluster. The job's folder, and its input if that is files, must be at the same
# path on this machine and on every TaskManager, or on gs://.
runner: FlinkRunner
flinkMaster: localhost:8081
parallelism: 2
objectReuse: true

# Checkpoints go under the job's folder, unless stateBackendStoragePath names another place.
stateBackend: rocksdb
checkpointingInterval: 10000
finishBundleBeforeCheckpointing: true

flinkConf:
  restart-strategy.type: exponential-delay
  restart-strategy.exponential-delay.initial-backoff: 1s
  restart-strategy.exponential-delay.max-backoff: 1min
  restart-strategy.exponential-delay.attempts-before-reset-backoff: 100
