package dev.latecomer.job;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;

import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Choosing rows, rolling them up, and local times. */
class RollUpTest extends JobTest {
  private Path orders() throws IOException {
    return write(
        "in.csv",
        """
        time,country,shop,amount
        2024-03-01 03:00,DE,a,1
        2024-03-01 04:00,DE,a,2
        2024-03-01 05:00,DE,b,2
        2024-03-31 12:00,FR,c,8
        2024-04-01 03:59,DE,a,14
        2024-04-01 04:00,DE,a,32
        2024-03-15 12:00,DE,b,64
        broken
        2999-01-01 00:00,FR,c,1
        """);
  }

  private void days(String options) throws IOException {
    run(
            orders(),
            "--timeZone=Europe/Berlin --window=1d --windowOffset=4h --keyField=country,shop"
                + " --aggregate=avg:amount,distinct:amount,last:shop",
            options)
        .exits(0);
  }

  private List<String> rows(String options, String paths) {
    return Cli.pick(Cli.rows("results", out(), options), paths);
  }

  @Test
  void monthsOfBusinessDaysMergeAccumulatorsAndKeepWhatIsPending() throws IOException {
    days("");
    String march = "--window=1mo --from=2024-03-01 --to=2024-03-02 --localTime ";
    String paths =
        "key/country key/shop windowStart windowEnd count avg_amount distinct_amount last_shop"
            + " final pendingCount";
    String span = "2024-03-01T04:00:00+01:00 2024-04-01T04:00:00+02:00";
    assertThat(
        rows(march + "--by=country", paths),
        contains("DE - " + span + " 3 6 2 a true 1", "FR - " + span + " 1 8 1 c true 0"));
    Cli.ok("reconcile", out());
    assertThat(
        rows(march + "--by=", "count avg_amount distinct_amount timing onTime/count pendingCount"),
        contains("5 18 4 RECONCILED 4 0"));
    assertThat(
        rows(march + "--by= --key.shop=b --key.shop=c --key.country=DE", "count"), contains("2"));
    assertThat(
        rows("--by=country --to=2024-03-02", "windowStart count"),
        contains("2024-02-29T03:00:00Z 1", "2024-03-01T03:00:00Z 2"));
    assertThat(
        Cli.ok("results --window=3mo --by=shop --format=csv", out()).out(),
        startsWith("shop,windowStart,"));
  }

  @Test
  void rowsAndAuditRecordsAreChosenByTimeAndKey() throws IOException {
    days("");
    assertThat(
        rows(
            "--from=2024-03-01T04:00 --to=2024-04-01T02:00:00Z --key.country=DE",
            "key/shop avg_amount"),
        contains("a 2", "b 2", "a 14"));
    assertThat(rows("--history --key.shop=c --to=2024-03-31", "count"), is(empty()));
    assertThat(Cli.ok("results --key.shop=b", out()).err(), containsString("Also pending: 1"));
    assertThat(Cli.ok("results --key.shop=a", out()).err(), is(""));
    assertThat(Cli.pick(Cli.rows("audit", out()), "position"), contains("8", "9", "10"));
    assertThat(Cli.pick(Cli.rows("audit --key.shop=b", out()), "position"), contains("8"));
    assertThat(Cli.pick(Cli.rows("audit --from=2024-03-16", out()), "position"), contains("10"));
  }

  @Test
  void sessionThatWasMergedIntoAnEarlierOneIsNotChosen() throws IOException {
    run(sales("00:01,a,1 00:08,a,2 01:00,a,4 00:05,a,8"), "--window= --sessionGap=5s").exits(0);
    Cli.ok("reconcile", out());
    assertThat(rows("--from=2024-01-01T00:00:02Z", "sum_amount"), contains("4"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          --window=1w | --window=1mo | would be split at
          --window=24h | --window=1mo | would be split at
          --window=1d | --window=12h | would be split at
          --window=48h --slide=24h | --window=1mo | windows overlap
          --window= --windowOffset= --sessionGap=1h | --by= | sessions cannot be rolled up
          --window=1d | --by=cuontry | did you mean country?
          --window=1d | --key.amount=1 | is not a key field of this job; use country or shop
          --window=1d | --key.shop | has no value
          --window=1d | --window=1mo --history | a roll-up has none
          --window=1d | --window=month | is not a duration
          --window=1d | --from=2024-04-01 --to=2024-03-01 | --from must be before --to
          """)
  void whatCannotBeRightIsRefused(String job, String options, String cause) throws IOException {
    days(job);
    Cli refusal = Cli.run("results --format=json", out(), options).exits(2);
    assertThat(refusal.err(), containsString(cause));
    assertThat(refusal.out(), is(""));
  }

  @Test
  void boundaryThatAClockChangeSkipsOrRepeatsIsPassedOnce() throws IOException {
    Path input =
        write(
            "in.csv",
            "time,shop,amount\n"
                + "2024-03-31T00:59:59Z,a,1\n"
                + "2024-03-31T01:00:00Z,a,2\n"
                + "2024-10-27T00:29:59Z,a,4\n"
                + "2024-10-27T01:10:00Z,a,8\n");
    run(input, "--timeZone=Europe/Berlin --window=1d --windowOffset=2h30m").exits(0);
    assertThat(
        rows("--localTime", "windowStart sum_amount"),
        contains(
            "2024-03-30T02:30:00+01:00 1",
            "2024-03-31T03:00:00+02:00 2",
            "2024-10-26T02:30:00+02:00 4",
            "2024-10-27T02:30:00+02:00 8"));
  }
}
