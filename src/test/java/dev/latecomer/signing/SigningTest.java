package dev.latecomer.signing;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.comparesEqualTo;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;
import static org.hamcrest.Matchers.startsWith;

import dev.latecomer.harness.Background;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import dev.latecomer.harness.Spawned;
import dev.latecomer.storage.Storage;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Stage;
import dev.latecomer.store.compaction.Compactor;
import dev.latecomer.store.files.DataFile;
import dev.latecomer.store.files.FileKind;
import dev.latecomer.store.transaction.Transaction;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Days that are signed, and what then comes late. */
class SigningTest extends JobTest {

  private static final String HEADER = "time,shop,id,v,amount";
  private static final String VERSIONS = "--idField=id --versionField=v --where=amount<>0";

  /** Each row is "DAY,SHOP,ID,VERSION,AMOUNT", for ten o'clock on that day of March 2024. */
  private Path orders(String name, String rows) throws IOException {
    return write(
        "in/" + name,
        HEADER
            + "\n"
            + rows.replace(' ', '\n').replaceAll("(?m)^(\\d\\d),", "2024-03-$1T10:00:00Z,")
            + "\n");
  }

  private Cli night(Object... options) {
    return run(
        dir.resolve("in"), "--incremental --window=1d --allowedLateness=3d", Cli.words(options));
  }

  private Cli close(String day, Object... options) {
    return Cli.run("close", out(), "--by=finance --through=2024-03-" + day, Cli.words(options));
  }

  private static List<String> rows(Path folder, String command, String columns) {
    return Cli.pick(Cli.rows(command, folder), columns).stream()
        .map(row -> row.replaceAll("2024-03-(\\d\\d)(T00:00:00Z)?", "$1"))
        .toList();
  }

  private List<String> signed() {
    return rows(out(), "results --signed", "key/shop windowStart count sum_amount");
  }

  private List<String> adjustments() {
    return adjustments(out());
  }

  private static List<String> adjustments(Path folder) {
    Cli.ok("verify", folder);
    return rows(
        folder,
        "adjustments",
        "key/shop windowStart difference/count difference/sum_amount cause postedIn");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", Cli.FLINK})
  void whatComesLaterIsPostedOnceInTheNextClose(String runner) throws IOException {
    orders("1.csv", "01,a,A,1,10 01,b,B,1,20 02,a,C,1,1");
    night(runner).exits(0);
    assertThat(close("02").exits(0).out(), startsWith("Signed 2024-03-01: 2 rows"));

    orders("2.csv", "01,a,D,1,100 01,c,E,1,5 09,a,F,1,1 01,a,G,1,1000");
    night(runner).exits(0);
    assertThat(adjustments(), contains("a 01 1 100 late -", "c 01 1 5 late -"));
    assertThat(close("03").exits(2).err(), containsString("1 too-late record"));
    assertThat(
        close("03", "--leavePending").exits(0).out(),
        containsString("Left pending: 1 too-late record."));
    Cli.ok("reconcile", out(), "--retain=0");

    assertThat(signed(), contains("a 01 1 10", "b 01 1 20", "a 02 1 1"));
    assertThat(
        adjustments(), contains("a 01 1 100 late 02", "a 01 1 1000 late -", "c 01 1 5 late 02"));
    assertThat(rows(out(), "results --to=2024-03-02", "sum_amount"), contains("1110", "20", "5"));
    assertThat(
        rows(out(), "results --signed --window=1mo --by=", "count sum_amount"), contains("3 31"));
    assertThat(
        rows(out(), "adjustments --window=1mo --by=", "difference/sum_amount postedIn"),
        contains("105 02", "1000 -"));
    assertThat(rows(out(), "adjustments --key.shop=c", "after"), contains("01"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"3d", "0"})
  void eachCauseHasALineOfItsOwn(String lateness) throws IOException {
    write("rates/1.csv", "shop,factor\na,1\nb,1\nc,1\n");
    String options =
        VERSIONS
            + " --allowedLateness="
            + lateness
            + " --fields.amount=amount*rate.factor --lookups.rate.keyField=shop"
            + " --lookups.rate.input="
            + dir.resolve("rates");
    orders("1.csv", "01,a,A,1,10 01,a,B,1,20 01,a,C,1,40 01,c,D,1,7 01,c,U,1,many 02,a,Z,1,1");
    night(options).exits(0);
    close("02", "--leavePending").exits(0);

    write("rates/2.csv", "shop,factor\nc,2\n");
    orders("2.csv", "01,a,A,2,13 01,a,B,2,0 01,b,C,2,40 01,a,E,1,100");
    night(options, "--finish").exits(0);
    String id = Cli.pick(Cli.rows("audit --reason=unreadable", out()), "id").get(0);
    Cli.ok("reconcile", out());
    Cli.ok(
        "reconcile",
        out(),
        "--repair="
            + write(
                "mended.jsonl",
                "{\"id\":\"" + id + "\",\"record\":\"2024-03-01T10:00:00Z,b,U,1,9\"}"));

    assertThat(
        adjustments(),
        contains(
            "a 01 -1 -37 amended -",
            "a 01 1 100 late -",
            "a 01 -1 -20 withdrawn -",
            "b 01 1 40 amended -",
            "b 01 1 9 manual -",
            "c 01 0 7 lookup -"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", VERSIONS})
  void correctedFileIsAReread(String options) throws IOException {
    orders("1.csv", "01,a,A,1,10 01,b,B,1,20 09,a,C,1,1");
    night(options).exits(0);
    close("02").exits(0);

    Cli.ok("reconcile", out(), "--reread=" + orders("1.csv", "01,a,A,1,12 09,a,C,1,1"));

    assertThat(adjustments(), contains("a 01 0 2 reread -", "b 01 -1 -20 reread -"));
  }

  @Test
  void sessionThatGrowsIsTakenOutAndPutAgain() throws IOException {
    String sessions = "--window= --sessionGap=30h --allowedLateness=9d";
    orders("1.csv", "02,a,A,1,10 09,a,B,1,1");
    night(sessions).exits(0);
    close("05").exits(0);
    orders("2.csv", "01,a,C,1,5");
    night(sessions).exits(0);

    assertThat(
        rows(out(), "adjustments", "difference/sum_amount cause"), contains("15 late", "-10 late"));
    Cli.ok("verify", out());
  }

  @Test
  void averageOfRowsThatWereNotFinalCanBeRolledUp() throws IOException {
    orders("1.csv", "01,a,A,1,10 01,b,B,1,20 02,a,C,1,1 01,a,D,1,60");
    night("--aggregate=avg:amount").exits(0);
    close("02").exits(0);

    assertThat(
        new BigDecimal(rows(out(), "results --signed --by=", "avg_amount").get(0)),
        comparesEqualTo(new BigDecimal(30)));
  }

  @Test
  void closingAgainChangesNothingAndMistakesAreRefused() throws IOException {
    orders("1.csv", "01,a,A,1,10 03,a,B,1,20 05,a,C,1,1");
    night().exits(0);
    assertThat(
        Cli.run("adjustments", out()).exits(2).err(), containsString("nothing is signed yet"));
    close("04", "--name=first").exits(0);
    int commits = Cli.rows("log", out()).size();

    assertThat(
        close("04", "--name=other").exits(0).out(),
        startsWith("Nothing was changed: finance signed that period as first"));
    assertThat(close("02").exits(2).err(), containsString("cannot go backwards"));
    assertThat(close("05", "--name=first").exits(2).err(), containsString("give another --name"));
    assertThat(close("04T12:00").exits(2).err(), containsString("inside the window"));
    assertThat(close("06").exits(2).err(), containsString("have not closed"));
    assertThat(
        close("06", "--through=2124-03-01 --leavePending").exits(2).err(),
        containsString("has not come yet"));
    assertThat(night("--overwrite").exits(2).err(), containsString("would lose what is signed"));
    assertThat(Cli.rows("log", out()), hasSize(commits));
    night("--overwrite --discardHistory").exits(0);
    Cli.run("results --signed", out()).exits(2);
    assertThat(
        DataFile.listAll(Storage.at(out().toString()), List.of(FileKind.SIGNED, FileKind.CLOSES)),
        is(empty()));
  }

  @Test
  void migrationKeepsWhatIsSignedAndPosted() throws IOException {
    orders("1.csv", "01,a,A,1,10 01,b,B,1,20 02,a,C,1,1");
    night("--aggregate=sum:amount,avg:amount").exits(0);
    close("02").exits(0);
    orders("2.csv", "01,a,D,1,100 03,a,E,1,1");
    night("--aggregate=sum:amount,avg:amount").exits(0);
    close("03").exits(0);
    orders("3.csv", "02,a,F,1,7");
    night("--aggregate=sum:amount,avg:amount").exits(0);
    Path next = dir.resolve("next");

    assertThat(
        Cli.run("migrate", out(), "--keyField=id --output=" + next).exits(2).err(),
        containsString("signed with the key shop"));
    Cli.ok(
        "migrate",
        out(),
        "--aggregate=max:v,avg:amount,sum:amount --where=shop<>'b' --output=" + next);

    assertThat(
        rows(next, "results --signed", "key/shop windowStart count sum_amount"), is(signed()));
    assertThat(
        rows(next, "results --signed --by=", "avg_amount"),
        is(rows(out(), "results --signed --by=", "avg_amount")));
    assertThat(
        adjustments(next),
        contains("a 01 1 100 late 02", "b 01 -1 -20 reread -", "a 02 1 7 late -"));
    Cli.ok("close", next, "--through=2024-03-04 --leavePending");
    assertThat(
        adjustments(next),
        contains("a 01 1 100 late 02", "b 01 -1 -20 reread 03", "a 02 1 7 late 03"));

    Path finer = dir.resolve("finer");
    Cli.ok("migrate", out(), "--keyField=id,shop --window=1h --output=" + finer);
    Cli.ok("verify", finer);
    assertThat(
        rows(finer, "adjustments --by=shop --window=1d", "difference/sum_amount cause"),
        contains("100 late", "7 late"));
  }

  @Test
  void closesOutlastTheMergingOfTheirFiles() throws IOException {
    List<String> expected = new ArrayList<>();
    run(
            sales(
                IntStream.range(0, 40)
                    .mapToObj(i -> "%02d:00,a,%d".formatted(i, i))
                    .collect(Collectors.joining(" "))),
            "--window=1m")
        .exits(0);
    for (int minute = 0; minute < 40; minute++) {
      Cli.ok("close", out(), "--through=2024-01-01T00:%02d:00Z".formatted(minute + 1));
      expected.add("" + minute);
    }
    JobFolder folder = JobFolder.open(out().toString());
    Transaction transaction = new Transaction(Stage.beginOutsideRun(folder.root()));
    new Compactor(transaction).compact(folder.log());
    transaction.end();

    assertThat(folder.latest().files(FileKind.SIGNED), hasSize(lessThan(10)));
    assertThat(rows(out(), "results --signed", "sum_amount"), is(expected));
    assertThat(adjustments(), is(empty()));
  }

  @Test
  void verifyNoticesASignedRowThatIsNotWhatWasThere() throws IOException {
    orders("1.csv", "01,a,A,1,10 02,a,C,1,1");
    night().exits(0);
    close("02").exits(0);

    edit(
        "signed",
        lines ->
            lines.stream()
                .map(line -> line.replace("\"sum_amount\":10", "\"sum_amount\":11"))
                .toList());

    assertThat(Cli.run("verify", out()).exits(3).err(), containsString("the signed row of shop=a"));
  }

  @Test
  void streamGoesOnBesideAClose() throws Exception {
    sales("in/1.csv", "time,shop,amount", "00:01,a,1 00:11,a,2");
    try (Background job = follow(dir.resolve("in"), "--watch --allowedLateness=1h")) {
      job.until(() -> Cli.run("close", out(), "--through=2024-01-01T00:00:10Z").exit(), is(0));
      sales("in/2.csv", "time,shop,amount", "00:02,a,10 00:21,a,2");
      job.until(
          () -> rows(out(), "adjustments", "difference/sum_amount cause"), contains("10 late"));
    }
    assertThat(rows(out(), "results --signed", "sum_amount"), contains("1"));
    Cli.ok("verify", out());
  }

  @Tag("servers")
  @Test
  void closeThatIsKilledIsWholeOrAbsent() throws Exception {
    Cli.ok(
        "generate --events=60000 --keys=20000 --lateShare=0 --veryLateShare=0 --output="
            + dir.resolve("many.csv"));
    run(dir.resolve("many.csv"), "--allowedLateness=1h").exits(0);
    int rows = Cli.rows("results", out()).size();
    List<String> command = Cli.words("close", out(), "--leavePending --through=2024-06-01");

    for (String folder : List.of("staging", "closes", "signed")) {
      try (Spawned close = Spawned.latecomer(Map.of(), command)) {
        Background.patiently()
            .pollInterval(Duration.ofMillis(1))
            .until(
                () -> !close.said().isEmpty() || out().resolve(folder).toFile().list().length > 0);
      }
      Cli signed = Cli.run("results --signed --format=json", out());
      assertThat(signed.json(), hasSize(signed.exit() == 0 ? rows : 0));
      Cli.ok("verify", out());
    }
    Cli.ok(command);

    assertThat(Cli.rows("results --signed", out()), hasSize(rows));
    assertThat(
        Cli.pick(Cli.rows("log", out()), "command").stream().filter("close"::equals).count(),
        is(1L));
  }
}
