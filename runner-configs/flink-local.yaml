# Flink inside the latecomer process. With no parallelism given, it uses every core.
runner: FlinkRunner
flinkMaster: "[local]"
# Blocks of events pass between steps without being copied.
objectReuse: true
# A step holds the watermark until its bundle ends, so bundles end by time.
maxBundleSize: 1000000
maxBundleTimeMills: 100
