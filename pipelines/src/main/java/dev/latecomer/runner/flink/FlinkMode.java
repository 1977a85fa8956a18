package dev.latecomer.runner.flink;

import org.apache.beam.runners.flink.FlinkPipelineOptions;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Where a Flink job runs, which decides the settings that reach it. */
enum FlinkMode {
  /** In this process. */
  EMBEDDED,
  /** On the cluster that {@code flinkMaster} names. */
  CLUSTER,
  /** Under {@code flink run}, which chooses the cluster, its settings and the checkpoint. */
  CLIENT;

  static FlinkMode of(PipelineOptions options) {
    String master = options.as(FlinkPipelineOptions.class).getFlinkMaster();
    if (master.equals("[auto]")
        && !FlinkMode.class.getClassLoader().equals(ClassLoader.getSystemClassLoader())) {
      return CLIENT;
    }
    return master.matches("\\[[a-z]+]") ? EMBEDDED : CLUSTER;
  }

  /** What {@code flink run} was told, by its flags and its own configuration. */
  static ReadableConfig clientSettings() {
    return StreamExecutionEnvironment.getExecutionEnvironment().getConfiguration();
  }
}
