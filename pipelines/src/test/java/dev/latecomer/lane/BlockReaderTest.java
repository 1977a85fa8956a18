package dev.latecomer.lane;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;

import dev.latecomer.columnar.JudgedBlock;
import dev.latecomer.config.JobSpec;
import dev.latecomer.config.Settings;
import dev.latecomer.connector.Survey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.options.PipelineOptionsFactory;
import org.apache.beam.sdk.util.CoderUtils;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BlockReaderTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void readerResumedFromEveryCheckpointStampsAndCountsTheSame(
      boolean inArrivalOrder, @TempDir Path dir) throws IOException {
    Random random = new Random(3);
    for (String name : List.of("a.csv", "b.csv")) {
      Files.writeString(
          dir.resolve(name),
          IntStream.range(0, 9000)
              .mapToObj(
                  i ->
                      (1_704_067_200 + i - random.nextInt(30))
                          + ","
                          + (1_704_067_200 + i)
                          + ",\"two\nlines\"")
              .collect(Collectors.joining("\r\n", "time,arrived,note\r\n", "")));
    }
    JobSpec job =
        JobSpec.parse(
            new Settings(
                Map.of(
                    "input",
                    dir.toString(),
                    "timeField",
                    "time",
                    "arrivalField",
                    inArrivalOrder ? "arrived" : "",
                    "window",
                    "20s",
                    "watermarkDelay",
                    "0",
                    "allowedLateness",
                    "5s"),
                Map.of()));
    BlockSource source =
        new BlockSource(
            new SourceContext(job, 0, Survey.of(job.sources().get(0), said -> {}).plan(), ""),
            false);
    List<Object> undisturbed = read(source, false);
    assertThat(undisturbed.size(), greaterThan(18_000));
    assertThat(read(source, true), is(undisturbed));
  }

  private static List<Object> read(BlockSource source, boolean resuming) throws IOException {
    PipelineOptions options = PipelineOptionsFactory.fromArgs("--runner=FlinkRunner").create();
    List<Object> seen = new ArrayList<>();
    var reader = source.createReader(options, null);
    for (boolean more = reader.start(); more; more = resuming ? reader.start() : reader.advance()) {
      for (JudgedBlock block : reader.getCurrent().blocks) {
        for (int row = 0; row < block.size(); row++) {
          seen.add(
              List.of(
                  block.stamped().sequence(row),
                  block.stamped().watermark(row),
                  block.stamped().leader(row),
                  block.events().originals().place(row)));
        }
      }
      seen.addAll(reader.getCurrent().receipts);
      if (reader.getCurrent().lanes.get(0).ended()) {
        break;
      }
      if (resuming) {
        var mark =
            CoderUtils.clone(
                source.getCheckpointMarkCoder(), (BlockSource.Mark) reader.getCheckpointMark());
        reader.close();
        reader = source.createReader(options, mark);
      }
    }
    reader.close();
    return seen;
  }
}
