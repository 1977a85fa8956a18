package dev.latecomer.scenario;

import static dev.latecomer.testing.Expect.judged;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.latecomer.aggregate.CombineInWindows;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.Kafka;
import dev.latecomer.route.RouteLateData;
import dev.latecomer.time.Stamped;
import dev.latecomer.time.StampedCoder;
import dev.latecomer.window.WindowPolicy;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A user's job is stopped on the released library, and goes on with this one. Flink finds state by
 * step name, and saves the class of every coder between two steps, so this holds all of those.
 */
class ReleasedSavepointTest {
  @Test
  void openWindowsOfTheReleasedLibraryGoOn(@TempDir Path folder) throws Exception {
    Kafka kafka = Kafka.topic(1);
    kafka.send(0, "1", "2", "11");
    Path log = folder.resolve("log");
    String classPath =
        Cli.ROOT.resolve("config/released/latecomer-transforms.jar")
            + File.pathSeparator
            + System.getProperty("java.class.path");
    Process released =
        new ProcessBuilder(
                ProcessHandle.current().info().command().orElseThrow(),
                "-XX:TieredStopAtLevel=1",
                "-cp",
                classPath,
                UsersJob.class.getName(),
                folder.toString(),
                Kafka.BROKER.address(),
                kafka.topic())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    int exit = released.waitFor();
    assertThat(Files.readString(log), exit, is(0));
    assertThat(Files.readString(log), containsString("config/released/latecomer-transforms.jar"));
    // Only the saved state can know of these now.
    Kafka.ADMIN
        .deleteRecords(
            Map.of(new TopicPartition(kafka.topic(), 0), RecordsToDelete.beforeOffset(3)))
        .all()
        .get();
    kafka.send(0, "12", "100");

    FlinkStream flink = new FlinkStream(folder, 1);
    Pipeline pipeline = flink.newPipeline(flink.restoreOption());
    Seen seen = UsersJob.build(pipeline, Kafka.BROKER.address(), kafka.topic());
    PipelineResult job = pipeline.run();
    try {
      seen.await(
          "perKey 0 3 FINAL",
          "perKey 10 23 FINAL",
          "sharded 0 3 FINAL",
          "sharded 10 23 FINAL",
          "routed 12",
          "routed 100");
    } finally {
      job.cancel();
    }
  }

  /**
   * Sums numbers, each of which is also its own event time in seconds. It calls only released API.
   */
  static final class UsersJob {
    public static void main(String[] args) throws IOException {
      System.out.println(
          CombineInWindows.class.getProtectionDomain().getCodeSource().getLocation());
      FlinkStream flink = new FlinkStream(Path.of(args[0]), 1);
      Pipeline pipeline = flink.newPipeline();
      Seen seen = build(pipeline, args[1], args[2]);
      PipelineResult job = pipeline.run();
      try {
        seen.await(
            "perKey 0 3 ON_TIME", "sharded 0 3 ON_TIME", "routed 1", "routed 2", "routed 11");
      } finally {
        flink.stop(job);
      }
      System.exit(0);
    }

    @SuppressWarnings(
        "deprecation") // Its watermark is the last record's time, which is all this needs.
    static Seen build(Pipeline pipeline, String broker, String topic) {
      var coder = KvCoder.of(StringUtf8Coder.of(), VarLongCoder.of());
      PCollection<KV<String, Long>> numbers =
          pipeline
              .apply(
                  "Read",
                  KafkaIO.<String, String>read()
                      .withBootstrapServers(broker)
                      .withTopic(topic)
                      .withKeyDeserializer(StringDeserializer.class)
                      .withValueDeserializer(StringDeserializer.class)
                      .withConsumerConfigUpdates(Map.of("auto.offset.reset", "earliest"))
                      .withTimestampFn2(
                          record ->
                              Instant.ofEpochSecond(Long.parseLong(record.getKV().getValue()))))
              .apply(
                  "Parse",
                  MapElements.into(
                          TypeDescriptors.kvs(TypeDescriptors.strings(), TypeDescriptors.longs()))
                      .via(record -> KV.of("a", Long.parseLong(record.getKV().getValue()))))
              .setCoder(coder);
      var stamped =
          numbers
              .apply(
                  "Stamp",
                  MapElements.into(new TypeDescriptor<Stamped<KV<String, Long>>>() {})
                      .via(
                          number ->
                              Stamped.of(
                                  number,
                                  Instant.ofEpochSecond(number.getValue()),
                                  Instant.ofEpochSecond(number.getValue()))))
              .setCoder(StampedCoder.of(coder));
      WindowPolicy policy =
          WindowPolicy.of(
              FixedWindows.of(Duration.standardSeconds(10)), Duration.standardSeconds(30));
      CombineInWindows<String, Long, Long> sum = CombineInWindows.perKey(Sum.ofLongs(), policy);
      Seen seen = new Seen();
      seen.collect("perKey", numbers.apply("PerKey", sum).results(), Seen::result);
      seen.collect("sharded", stamped.apply(sum.withShards(2).stamped()).results(), Seen::result);
      seen.collect(
          "routed",
          stamped.apply(RouteLateData.byStamps(policy)).admittedByWindow(),
          judged -> "" + judged.value().getValue());
      return seen;
    }
  }
}
