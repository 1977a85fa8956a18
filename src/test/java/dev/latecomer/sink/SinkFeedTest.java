package dev.latecomer.sink;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;

import dev.latecomer.harness.Background;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Notes;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.transforms.Create;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a sink is sent, as one that keeps every line shows. */
@Tag("sinks")
class SinkFeedTest extends JobTest {
  private static final String HEADER = "time,shop,amount";

  private Path rows() {
    return dir.resolve("sink/rows.jsonl");
  }

  private Path records() {
    return dir.resolve("sink/audit.jsonl");
  }

  private String sinks() throws IOException {
    Files.createDirectories(rows().getParent());
    return sinksThatAreAway();
  }

  private String sinksThatAreAway() {
    return "--resultsTo=lines:" + rows() + " --auditTo=lines:" + records();
  }

  private static List<String> sent(Path sink, String fields) throws IOException {
    return Files.exists(sink)
        ? Cli.pick(Files.readAllLines(sink).stream().map(Cli::parse).toList(), fields)
        : List.of();
  }

  private List<String> sums() throws IOException {
    return sent(rows(), "sum_amount");
  }

  private Cli night(String file, String events, String options) throws IOException {
    sales("in/" + file, HEADER, events);
    return run(dir.resolve("in"), "--incremental --emit=final", options);
  }

  @Test
  void reconcileSendsItsOwnRowsAndTheRecordsThatItResolvedAndNoOthers() throws IOException {
    night("1.csv", "00:01,a,1 00:01,b,2 01:00,c,4 00:02,a,8 junk,a,1", sinks()).exits(0);
    Cli.ok("reconcile", out());
    night("2.csv", "00:03,b,16", sinks()).exits(0);
    Cli.ok("reconcile", out());
    Cli.ok("reconcile", out());

    assertThat(sums(), contains("1", "2", "9", "18"));
    assertThat(
        sent(records(), "lane reason resolution/outcome"),
        contains(
            "1.csv too_late -",
            "1.csv unreadable -",
            "1.csv too_late counted",
            "2.csv too_late -",
            "2.csv too_late counted"));
  }

  @Test
  void recordThatHasNoWindowIsSentAgainOnceItIsRepaired() throws IOException {
    run(sales("00:01,a,1 soon,a,2"), sinks(), "--timeFormat=iso").exits(0);
    String id = sent(records(), "id").get(0);
    Path fix = write("fix", "{\"id\":\"" + id + "\",\"record\":\"2024-01-01T00:00:04Z,a,2\"}");

    Cli.ok("reconcile --repair=" + fix, out());

    assertThat(sent(records(), "id resolution/outcome"), contains(id + " -", id + " counted"));
  }

  @Test
  void plainRunWhoseSinkFailsKeepsItsRowsForAReconcileToSend() throws IOException {
    assertThat(
        run(sales("00:01,a,1"), sinksThatAreAway()).exits(1).err(),
        containsString("the folder is up to date, but its sinks are not"));
    Files.createDirectories(rows().getParent());

    Cli.ok("reconcile", out());

    assertThat(sums(), contains("1"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"--runner=DirectRunner", Cli.FLINK + " --lines.pace=PT0.1S"})
  void runningStreamFeedsItsSinkAndAStopAndAResumeRepeatNothing(String variant) throws Exception {
    sales("in/1.csv", HEADER, "00:01,a,1 00:30,b,2");
    try (Background job = follow(dir.resolve("in"), "--watch --emit=final", sinks(), variant)) {
      job.until(this::sums, contains("1"));
    }
    sales("in/2.csv", HEADER, "01:00,open,4");
    try (Background job = follow(dir.resolve("in"), "--watch --emit=final", sinks(), variant)) {
      job.until(this::sums, contains("1", "2"));
    }

    assertThat(sums(), contains("1", "2"));
  }

  @Test
  void jobThatIsLeftToItselfSendsWhatThePaceHeldBackWhenItEnds() throws IOException {
    run(sales("00:01,a,1"), sinksThatAreAway(), "--lines.pace=PT1H").exits(1);
    Files.createDirectories(rows().getParent());
    JobFolder folder = JobFolder.open(out().toString());
    Pipeline pipeline = Pipeline.create();
    pipeline
        .apply(Create.of(folder.version()))
        .apply(new FeedSinks(folder.root(), JobSink.allOf(folder.job())));

    pipeline.run().waitUntilFinish();

    assertThat(sums(), contains("1"));
  }

  /** The process that waits would send them too, if they were not there by then. */
  @Test
  @Tag("servers")
  void plainRunOnAClusterFeedsItsSinkFromThePipeline() throws Exception {
    Path jar = dir.resolve("empty.jar");
    new JarOutputStream(Files.newOutputStream(jar), new Manifest()).close();
    Map<String, String> loopback =
        Map.of(
            "rest.bind-address", "127.0.0.1",
            "rest.address", "127.0.0.1",
            "rest.bind-port", "0",
            "jobmanager.bind-host", "127.0.0.1",
            "taskmanager.bind-host", "127.0.0.1");
    MiniCluster cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(Configuration.fromMap(loopback))
                .setNumSlotsPerTaskManager(2)
                .build());
    try (AutoCloseable running = cluster) {
      cluster.start();
      run(
              sales("00:01,a,1"),
              sinks(),
              Cli.FLINK,
              "--lines.pace=PT1H --lines.label=where --filesToStage=" + jar,
              "--flinkMaster=127.0.0.1:" + cluster.getRestAddress().get().getPort())
          .exits(0);
    }

    assertThat(sent(rows(), "sum_amount label"), contains("1 pipeline"));
  }

  @Test
  void sinkWithNoCursorIsSentTheCurrentRowsAndLosesNone() throws IOException {
    night("1.csv", "00:01,a,1 01:00,b,2 00:02,a,4", sinks()).exits(0);
    Cli.ok("reconcile", out());
    Path note = out().resolve("status/claims.json");
    Files.writeString(note, Files.readString(note).replaceAll("\"cursor\":\\d+,", ""));

    night("2.csv", "02:00,open,8", sinks()).exits(0);

    assertThat(sums(), contains("1", "5", "5", "2"));
  }

  @Test
  void sinkThatTheJobLeftGetsWhatItMissedWhenItReturns() throws IOException {
    night("1.csv", "00:01,a,1 01:00,b,2", sinks()).exits(0);
    night("2.csv", "02:00,c,4", "--resultsTo=lines:" + dir.resolve("other")).exits(0);
    assertThat(sums(), contains("1"));

    night("3.csv", "03:00,open,8", sinks()).exits(0);

    assertThat(sums(), contains("1", "1", "2", "4"));
  }

  @Test
  void sinkWithNoOwnerIsComparedWithTheFolderOnce() throws IOException {
    night("1.csv", "00:01,a,1 01:00,b,2", sinks()).exits(0);
    Files.delete(out().resolve("status/claims.json"));
    Files.delete(Path.of(rows() + ".owner"));

    night("2.csv", "02:00,open,4", sinks()).exits(0);

    assertThat(Files.readAllLines(Path.of(rows() + ".reads")), hasSize(1));
  }

  @Test
  void cursorStaysIfTheSinkWasClearedWhileItsRowsWereOnTheirWay() throws IOException {
    night("1.csv", "00:01,a,1 01:00,b,2", sinks()).exits(0);
    JobSink sink = JobSink.allOf(JobFolder.open(out().toString()).job()).get(0);
    Storage notes = Storage.at(out().toString());
    Claims.Claim before = Claims.in(notes).on(sink).orElseThrow();
    Claims.Claim cleared = new Claims.Claim(before.owner(), 0, false, true);
    Claims.put(notes, sink.name(), cleared);

    Claims.moveCursor(notes, sink, before, before.cursor() + 1);

    assertThat(Claims.in(notes).on(sink).orElseThrow(), is(cleared));
  }

  @Test
  void claimIsNotChangedWhileAnotherCommandHasItsTurn() throws Exception {
    Storage notes = Storage.at(out().toString());
    Claims.Claim claim = new Claims.Claim(new Owner("job", Instant.EPOCH, 0, null), 1, true, true);
    FutureTask<Boolean> put =
        new FutureTask<>(
            () -> {
              Claims.put(notes, "mine", claim);
              return true;
            });
    Thread writer = new Thread(put);

    try (Closeable turn = notes.lock("claims").orElseThrow()) {
      writer.start();
      while (writer.isAlive() && writer.getState() != Thread.State.TIMED_WAITING) {
        Thread.yield();
      }
      Notes.write(notes, "claims", new Claims(Map.of("theirs", claim)));
    }
    put.get();

    assertThat(Claims.in(notes).sinks().keySet(), containsInAnyOrder("mine", "theirs"));
  }

  @Test
  void exportSaysThatItUsesNoRunner() throws IOException {
    run(sales("00:01,a,1 00:01,b,2")).exits(0);
    Path sink = dir.resolve("rows.jsonl");

    Cli export = Cli.ok("export --runner=FlinkRunner --to=lines:" + sink, out());

    assertThat(export.err(), containsString("--runner has no effect"));
    assertThat(sent(sink, "sum_amount"), containsInAnyOrder("1", "2"));
  }
}
