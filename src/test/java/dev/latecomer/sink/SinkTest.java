package dev.latecomer.sink;

import static dev.latecomer.harness.Kafka.sale;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsInAnyOrder;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.not;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.jupiter.api.Assertions.fail;

import com.fasterxml.jackson.databind.JsonNode;
import dev.latecomer.config.Settings;
import dev.latecomer.harness.Background;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import dev.latecomer.harness.Kafka;
import dev.latecomer.problem.Problems;
import dev.latecomer.row.Json;
import dev.latecomer.runner.RunnerOptions;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.files.Lines;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.options.PipelineOptions;
import org.apache.beam.sdk.testing.PAssert;
import org.apache.beam.sdk.transforms.Create;
import org.apache.beam.sdk.transforms.Flatten;
import org.apache.beam.sdk.transforms.MapElements;
import org.apache.beam.sdk.values.TypeDescriptors;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A job with corrections that is stopped, resumed and reconciled, as each sink's reader sees it.
 */
@Tag("sinks")
public abstract class SinkTest extends JobTest {
  static final String ODD_KEY = "a'); DROP TABLE r; --";

  /** URLs as --resultsTo and --auditTo take them. */
  public record Urls(String results, String audit) {}

  /** Makes empty destinations, which are then the ones that are seen. */
  protected abstract Urls create() throws Exception;

  /** What every pipeline that writes to the sink must be given. */
  protected String beamOptions() {
    return "";
  }

  /** Adds the sink's own options to the public transform. */
  protected SendRows configured(SendRows sink) {
    return sink;
  }

  protected final String options() throws Exception {
    Urls urls = create();
    return beamOptions() + " --resultsTo=" + urls.results() + " --auditTo=" + urls.audit();
  }

  /** The current rows as "shop count sum revision". */
  protected abstract Collection<String> resultsSeen() throws Exception;

  /** The records as "id reason outcome record". */
  protected abstract Collection<String> auditSeen() throws Exception;

  /** Drops the destinations or, where they must exist, deletes all that they hold. */
  protected abstract void lose() throws Exception;

  /** Whether {@code verify --sinks} can read it. */
  protected boolean isReadBack() {
    return true;
  }

  /** The current rows as "shop count sum". */
  protected final List<String> totalsSeen() throws Exception {
    return resultsSeen().stream().map(row -> row.replaceFirst(" \\d+$", "")).toList();
  }

  private void assertAuditSeenIsPrinted(int records) throws Exception {
    List<String> printed =
        Cli.pick(Cli.rows("audit", out()), "id reason resolution/outcome record");
    assertThat(printed, hasSize(records));
    assertThat(auditSeen(), containsInAnyOrder(printed.toArray()));
  }

  @Test
  void overwriteRemovesTheReplacedRunsRowsAndAnotherJobIsRefused() throws Exception {
    String options = options() + " --emit=final --window=1d";
    run(sales("00:01,a,600 00:02,b,70 00:03,b,30 junk,b,1 00:04,c,junk"), options).exits(0);
    Path mended = sales("00:01,a,60 00:02,b,100 00:03,b,other");

    Path other = dir.resolve("other");
    assertThat(
        run(mended, options, "--overwrite --output=" + other).exits(2).err(),
        containsString("belongs to the job in " + out()));
    assertThat(Files.exists(other), is(false));

    run(mended, options, "--overwrite").exits(0);
    assertThat(totalsSeen(), containsInAnyOrder("a 1 60", "b 1 100"));
    assertAuditSeenIsPrinted(1);

    run(mended, options, "--overwrite --timeZone=Asia/Tokyo").exits(0);
    assertThat(totalsSeen(), containsInAnyOrder("a 1 60", "b 1 100"));
    Cli.ok("verify --sinks", out());
  }

  @Test
  void sinkThatLostItsRowsIsNamedByVerifyAndFilledByTheNextNight() throws Exception {
    String options = options() + " --incremental";
    sales("in/1.csv", "time,shop,amount", "00:01,a,1 00:30,b,2 junk,b,1");
    run(dir.resolve("in"), options).exits(0);
    lose();

    Cli verify = Cli.run("verify --sinks", out()).exits(isReadBack() ? 3 : 0);
    assertThat(
        verify.err(),
        containsString(
            isReadBack()
                ? "\"a\" from 2024-01-01T00:00:00Z to 2024-01-01T00:00:10Z is missing"
                : "not read back"));

    sales("in/2.csv", "time,shop,amount", "01:00,c,4 02:00,open,8");
    run(dir.resolve("in"), options).exits(0);
    assertThat(totalsSeen(), containsInAnyOrder("a 1 1", "b 1 2", "c 1 4"));
    assertAuditSeenIsPrinted(1);
    Cli.ok("verify --sinks", out());
  }

  @Test
  void exportRemovesTheReplacedRunsRowsAndIsRefusedForAnotherJob() throws Exception {
    String export = "export " + beamOptions() + " --to=" + create().results();
    run(sales("00:01,a,300 00:02,a,300 00:03,gone,1")).exits(0);
    Cli.ok(export, out());
    FileUtils.copyDirectory(out().toFile(), dir.resolve("copy").toFile());
    assertThat(
        Cli.run(export, dir.resolve("copy")).exits(2).err(),
        containsString("belongs to the job in"));

    run(sales("00:01,a,60"), "--overwrite").exits(0);
    Cli.ok(export, out());

    assertThat(totalsSeen(), contains("a 1 60"));
  }

  /** The sink as a release opened it, whose rows had no commit. */
  protected Destination asEarlier(Destination sink, Shape shape) {
    return sink;
  }

  /**
   * The distinct values of each row that has a commit and a time of writing, as "shop commit
   * windowDate".
   */
  protected Collection<String> stampsSeen(JobSink sink) throws Exception {
    Set<String> seen = new HashSet<>();
    sink.open(pipelineOptions())
        .read(
            row -> {
              if (row.containsKey("writtenAt")) {
                seen.add(
                    row.get("key_shop") + " " + row.get("commit") + " " + row.get("windowDate"));
              }
            });
    return seen;
  }

  @Test
  void rowsOfAnEarlierReleaseGainTheCommitAndTheLocalDate() throws Exception {
    String sinks = options();
    String job = "--incremental --emit=final --timeZone=America/Lima";
    sales("in/1.csv", "time,shop,amount", "00:01,a,1 00:30,b,2 00:02,old,1 01:00,c,4");
    run(dir.resolve("in"), job).exits(0);
    JobFolder folder = JobFolder.open(out().toString());
    Map<String, String> options = new HashMap<>(folder.manifest().options().values());
    Cli.words(sinks)
        .forEach(
            flag ->
                options.put(
                    flag.substring(2, flag.indexOf('=')), flag.substring(flag.indexOf('=') + 1)));
    JobFolder withSinks =
        folder.rewrite(folder.manifest().with(new Settings(options, Map.of()).forStorage()));
    List<JobSink> both = JobSink.allOf(withSinks.job());
    Owner owner = new Owner(out().toString(), folder.manifest().createdAt(), 0, null);
    for (JobSink sink : both) {
      Shape shape = Shape.of(sink.shape().kind(), folder.job());
      Destination old =
          asEarlier(new JobSink(sink.endpoint(), shape, null).open(pipelineOptions()), shape);
      old.check();
      old.mark(owner);
      List<String> lines = Cli.ok(shape.kind() + " --format=json", out()).out().lines().toList();
      try (SinkWriter writer =
          old.writer(Optional.of(new Destination.Sender(owner, new TakenBackRows(folder, sink))))) {
        writer.write(SinkRow.parse(lines, "", refusal -> fail(refusal.cause())));
        writer.flush();
      }
    }
    // Only the results have a cursor, so the audit is compared as that of a still earlier release.
    Claims.put(
        folder.storage(),
        both.get(0).name(),
        new Claims.Claim(owner, folder.version(), true, false));
    Cli.ok("verify --sinks", out());

    sales("in/2.csv", "time,shop,amount", "02:00,d,8");
    run(dir.resolve("in"), job, sinks).exits(0);

    int last = JobFolder.open(out().toString()).version();
    String migrated = " " + folder.version() + " 2023-12-31";
    assertThat(totalsSeen(), containsInAnyOrder("a 1 1", "b 1 2", "c 1 4"));
    assertThat(
        stampsSeen(both.get(0)),
        containsInAnyOrder("a" + migrated, "b" + migrated, "c " + last + " 2023-12-31"));
    assertThat(stampsSeen(both.get(1)), contains("old" + migrated));
    Cli.ok("verify --sinks", out());
  }

  @Test
  void rollUpAndAdjustmentsFollowAWithdrawalAndAClose() throws Exception {
    String adjustments = create().audit();
    Urls urls = create();
    String job =
        beamOptions()
            + " --incremental --idField=id --versionField=v --where=amount>0 --rollUps.m.window=1m"
            + " --rollUps.m.resultsTo="
            + urls.results()
            + (isReadBack() ? " --adjustmentsTo=" + adjustments : "");
    String header = "time,shop,amount,id,v";
    sales("in/1.csv", header, "00:01,a,1,1,1 00:11,a,2,2,1 00:12,b,4,3,1 02:00,open,8,4,1");
    run(dir.resolve("in"), job).exits(0);
    assertThat(totalsSeen(), containsInAnyOrder("a 2 3", "b 1 4"));
    Cli.ok("close --through=2024-01-01T00:01:00Z", out());

    sales("in/2.csv", header, "00:12,b,0,3,2 00:21,a,16,5,1");
    run(dir.resolve("in"), job).exits(0);
    Cli.ok("reconcile", out(), beamOptions());

    assertThat(totalsSeen(), contains("a 3 19"));
    assertThat(
        Cli.pick(Cli.rows("adjustments", out()), "cause"), containsInAnyOrder("late", "withdrawn"));
    Cli.ok("verify --sinks", out());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "--runner=DirectRunner",
        "--window= --sessionGap=5s " + Cli.FLINK + " --checkpointingInterval=500"
      })
  @Tag("servers")
  void readerSeesWhatTheCommandsPrint(String variant) throws Exception {
    Kafka input = Kafka.topic(1);
    List<String> job =
        Cli.words(
            "run",
            SUMS,
            options(),
            variant,
            "--allowedLateness=20s --input=" + input.url(),
            "--output=" + out());
    input.send(
        0,
        sale("00:01", 1),
        sale("00:08", 2),
        sale("00:15", 4),
        sale("00:15", 8).replace("\"a\"", "\"" + ODD_KEY + "\""),
        "junk");
    try (var first = new Background(job)) {
      first.until(this::resultsSeen, not(empty()));
    }
    input.send(0, sale("00:05", 16), sale("05:00", 32), sale("00:02", 64));
    try (var second = new Background(job)) {
      second.until(this::auditSeen, hasSize(2));
      second.until(
          () -> Cli.ok("reconcile", out(), beamOptions()).err(), containsString("Restated 1 row"));
      second.until(
          this::resultsSeen,
          containsInAnyOrder(
              Cli.pick(Cli.rows("results", out()), "key/shop count sum_amount revision")
                  .toArray()));
    }
    assertThat(resultsSeen(), hasItem(startsWith("a 4 83")));
    assertThat(
        auditSeen(),
        containsInAnyOrder(
            Cli.pick(Cli.rows("audit", out()), "id reason resolution/outcome record").toArray()));
    Cli.ok("verify --sinks", out());
  }

  @Test
  void rowsSentTwiceAndOutOfOrderLeaveTheNewestAndBrokenOnesAreReturned() throws Exception {
    Urls urls = create();
    String session = row("a", "01", "13", 3, 14);
    String corrected = row("b", "20", "25", 2, 10);
    String pending = "{\"id\":\"r1\",\"reason\":\"too_late\",\"record\":\"text\"}";
    String resolved = pending.replace("}", ",\"resolution\":{\"outcome\":\"counted\"}}");
    // The sessions of "a" were merged, and the one of "c" was split.
    send(
        urls,
        List.of(
            session,
            corrected,
            row("a", "01", "06", 0, 21),
            row("a", "08", "13", 1, 5),
            row("c", "01", "13", 3, 14),
            row("c", "01", "06", 1, 6)),
        List.of(resolved));
    send(
        urls,
        List.of(
            corrected,
            row("a", "01", "06", 1, 5),
            row("a", "08", "13", 0, 21),
            row("b", "20", "25", 1, 5),
            row("c", "01", "13", 0, 18),
            row("c", "08", "13", 1, 7)),
        List.of(pending, pending));
    assertThat(resultsSeen(), containsInAnyOrder("a 3 3 14", "b 2 2 10", "c 1 1 6", "c 1 1 7"));
    assertThat(auditSeen(), containsInAnyOrder("r1 too_late counted text"));
  }

  protected static String row(String shop, String start, String end, int count, int revision) {
    return String.format(
        Locale.ROOT,
        "{\"key\":{\"shop\":\"%s\"},\"windowStart\":\"2024-01-01T00:00:%sZ\","
            + "\"windowEnd\":\"2024-01-01T00:00:%sZ\",\"count\":%d,\"sum_amount\":%d,\"revision\":%d}",
        shop,
        start,
        end,
        count,
        count,
        revision);
  }

  /** Sends them through the public transform, among lines that no sink can take. */
  private void send(Urls urls, List<String> results, List<String> audit) {
    List<String> broken = List.of("{", "[]");
    Pipeline pipeline = Pipeline.create(pipelineOptions());
    Map.of(
            configured(SendRows.results(urls.results()))
                .withKeyFields("shop")
                .withAggregates("sum:amount"),
            results,
            configured(SendRows.audit(urls.audit())).withKeyFields("shop"),
            audit)
        .forEach(
            (sink, rows) ->
                PAssert.that(
                        pipeline
                            .apply(
                                Create.of(Stream.concat(broken.stream(), rows.stream()).toList()))
                            .apply(sink)
                            .apply(Flatten.pCollections())
                            .apply(MapElements.into(TypeDescriptors.strings()).via(Refusal::row)))
                    .containsInAnyOrder(broken));
    pipeline.run().waitUntilFinish();
  }

  protected final List<String> printedResults() {
    return Cli.ok("results --format=json", out()).out().lines().toList();
  }

  /** Runs a job whose session of "a" the next reconcile replaces with a longer one. */
  protected final void runSessionThatWillGrow() throws Exception {
    run(sales("00:01,a,1 01:00,b,2 00:04,a,4"), options(), "--window= --sessionGap=5s").exits(0);
  }

  /** Sends old rows as the job itself does, after a replay or when another sender was faster. */
  protected final void feedResults(List<String> rows) throws IOException {
    JobFolder folder = JobFolder.open(out().toString());
    JobSink sink = JobSink.allOf(folder.job()).get(0);
    try (SinkFeed feed = new SinkFeed(sink, folder.storage(), pipelineOptions())) {
      for (String row : rows) {
        feed.send(
            Claims.in(folder.storage()).on(sink).orElseThrow().owner(),
            folder,
            one -> one.visit(row.getBytes(UTF_8)));
      }
    }
  }

  /** Sends rows through the public transform, as a writer that comes late would. */
  protected final void sendResults(SendRows sink, List<String> rows) {
    Pipeline pipeline = Pipeline.create(pipelineOptions());
    pipeline
        .apply(Create.of(rows))
        .apply(configured(sink).withKeyFields("shop").withAggregates("sum:amount"));
    pipeline.run().waitUntilFinish();
  }

  protected PipelineOptions pipelineOptions() {
    Map<String, String> given =
        Cli.words(beamOptions()).stream()
            .map(flag -> flag.substring(2).split("=", 2))
            .collect(Collectors.toMap(flag -> flag[0], flag -> flag[1]));
    Problems problems = new Problems();
    PipelineOptions options = RunnerOptions.read(new Settings(given, Map.of()), problems);
    problems.throwIfAny();
    return options;
  }

  /**
   * What a reader of an append-only sink must do: keep the highest revision, less the rows with a
   * count of 0.
   */
  protected static List<String> current(List<JsonNode> rows, String key) {
    Function<JsonNode, long[]> span =
        row ->
            new long[] {
              time(row.get("windowStart")), time(row.get("windowEnd")), row.get("revision").asLong()
            };
    return Cli.pick(
            rows.stream()
                .filter(
                    row ->
                        rows.stream()
                            .noneMatch(
                                other ->
                                    other.at("/" + key).equals(row.at("/" + key))
                                        && span.apply(other)[0] == span.apply(row)[0]
                                        && span.apply(other)[1] == span.apply(row)[1]
                                        && span.apply(other)[2] > span.apply(row)[2]))
                .filter(row -> row.get("count").asLong() > 0)
                .toList(),
            key + " count sum_amount revision")
        .stream()
        .distinct()
        .toList();
  }

  /** The values at these paths in each row of the folder's refused/. */
  protected List<String> refused(String paths) throws IOException {
    List<JsonNode> rows = new ArrayList<>();
    Lines.read(
        Storage.at(out().toString()),
        FileKind.REFUSED,
        line -> rows.add(Cli.parse(Json.MAPPER.readValue(line, Refusal.class).row())));
    return Cli.pick(rows, paths);
  }

  private static long time(JsonNode value) {
    return Instant.parse(
            value.asText().replace(" UTC", "").replaceFirst(" T?", "T").replaceFirst("Z?$", "Z"))
        .toEpochMilli();
  }

  protected static Collection<String> withoutRepeats(Stream<String> records) {
    return records
        .collect(
            Collectors.toMap(
                record -> record.split(" ")[0],
                record -> record,
                (one, other) -> one.split(" ")[2].equals("-") ? other : one))
        .values();
  }
}
