package org.example;

import dev.latecomer.aggregate.CombineInWindows;
import dev.latecomer.aggregate.Combined;
import dev.latecomer.aggregate.Result;
import dev.latecomer.route.Judged;
import dev.latecomer.stamp.StampWatermarks;
import dev.latecomer.window.WindowPolicy;
import java.util.Map;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.NullableCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.io.TextIO;
import org.apache.beam.sdk.io.kafka.KafkaIO;
import org.apache.beam.sdk.io.kafka.KafkaRecord;
import org.apache.beam.sdk.options.Description;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.options.Validation;
import org.apache.beam.sdk.transforms.Count;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.transforms.ParDo;
import org.apache.beam.sdk.transforms.windowing.AfterPane;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.transforms.windowing.Repeatedly;
import org.apache.beam.sdk.transforms.windowing.Window;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.joda.time.Duration;
import org.joda.time.Instant;

/**
 * Counts a topic's records for each key and minute, prints the counts and their corrections, and
 * writes the records that came too late to files. A record's Kafka timestamp is its event time.
 */
public final class CountClicks {
  /** Given on the command line, beside the runner's own options. */
  public interface Options extends PipelineOptions {
    @Description("The broker, as host:port")
    @Validation.Required
    String getBroker();

    void setBroker(String broker);

    @Description("The topic of clicks")
    @Validation.Required
    String getTopic();

    void setTopic(String topic);

    @Description("How many partitions the topic has")
    @Validation.Required
    Integer getPartitions();

    void setPartitions(Integer partitions);

    @Description("The folder for clicks that came too late")
    @Validation.Required
    String getTooLate();

    void setTooLate(String folder);
  }

  /** A record's key and value may each be null. */
  static final KvCoder<String, String> CODER =
      KvCoder.of(NullableCoder.of(StringUtf8Coder.of()), NullableCoder.of(StringUtf8Coder.of()));

  private CountClicks() {}

  public static void main(String[] args) {
    Options options = PipelineOptionsFactory.fromArgs(args).withValidation().as(Options.class);
    Pipeline pipeline = Pipeline.create(options);
    var clicks =
        pipeline.apply(
            "Read",
            KafkaIO.<String, String>read()
                .withBootstrapServers(options.getBroker())
                .withTopic(options.getTopic())
                .withKeyDeserializer(StringDeserializer.class)
                .withValueDeserializer(StringDeserializer.class)
                .withConsumerConfigUpdates(Map.of("auto.offset.reset", "earliest")));
    var counts = count(clicks, options.getPartitions());
    counts.results().apply("Print", ParDo.of(new PrintFn()));
    write(counts.tooLate(), options.getTooLate());
    pipeline.run().waitUntilFinish();
  }

  static Combined<String, String, Long> count(
      PCollection<KafkaRecord<String, String>> clicks, int partitions) {
    // README
    Duration delay = Duration.standardSeconds(10);
    Duration allowedLateness = Duration.standardMinutes(2);
    var stamp =
        StampWatermarks.<KafkaRecord<String, String>>inLanes(
                partitions, KafkaRecord::getPartition, KafkaRecord::getOffset)
            .byEventTime(click -> Instant.ofEpochMilli(click.getTimestamp()), delay)
            .withValues(KafkaRecord::getKV, CODER);
    var policy = WindowPolicy.of(FixedWindows.of(Duration.standardMinutes(1)), allowedLateness);
    var count = CombineInWindows.<String, String, Long>perKey(Count.combineFn(), policy);
    var counts = clicks.apply(stamp).apply(count.stamped());
    // README
    return counts;
  }

  /** Too-late clicks are in the global window, which never ends, so a trigger starts each file. */
  private static void write(PCollection<Judged<KV<String, String>>> tooLate, String folder) {
    tooLate
        .apply(
            "Describe",
            MapElements.into(TypeDescriptors.strings())
                .via(
                    click ->
                        click.event().eventTime()
                            + " "
                            + click.value().getKey()
                            + " "
                            + click.value().getValue()))
        .apply(
            "Trigger",
            Window.<String>configure()
                .triggering(Repeatedly.forever(AfterPane.elementCountAtLeast(1)))
                .discardingFiredPanes())
        // Files are numbered from 0 in each run, so each run needs names of its own.
        .apply(
            "Write",
            TextIO.write()
                .to(folder + "/" + System.currentTimeMillis())
                .withSuffix(".txt")
                .withWindowedWrites()
                .withNumShards(1));
  }

  private static final class PrintFn extends DoFn<Result<String, Long>, Void> {
    @ProcessElement
    public void print(@Element Result<String, Long> count) {
      System.out.println(
          count.window().start()
              + " "
              + count.key()
              + " "
              + count.value()
              + " "
              + (count.isFinal() ? "FINAL" : count.timing()));
    }
  }
}
