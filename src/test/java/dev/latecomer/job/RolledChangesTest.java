package dev.latecomer.job;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What moved, for those who rebuild from it. */
class RolledChangesTest extends JobTest {

  private int commit;

  @BeforeEach
  void twoNights() throws IOException {
    night("1.csv", "01T10,a,10 01T22,b,20 02T10,a,30 03T10,a,1 04T10,a,1");
    commit = Cli.rows("log", out()).size();
    night("2.csv", "01T11,a,100 05T10,a,1 03T23,b,5");
  }

  private void night(String name, String rows) throws IOException {
    write(
        "in/" + name,
        "time,shop,amount\n"
            + rows.replace(' ', '\n').replaceAll("(?m)^(\\d\\dT\\d\\d)", "2024-03-$1:30:00Z")
            + "\n");
    run(
            dir.resolve("in"),
            "--incremental --window=1h --timeZone=Europe/Oslo --allowedLateness=9d"
                + " --aggregate=sum:amount,max:amount")
        .exits(0);
  }

  @Test
  void partitionsAreTheLocalDaysOfNewAndChangedRows() {
    String since = "--sinceCommit=" + commit;
    assertThat(
        Cli.ok("changes", out(), since, "--partitions=1d").out(), is("2024-03-01\n2024-03-04\n"));
    assertThat(Cli.ok("changes", out(), since, "--partitions=1mo").out(), is("2024-03\n"));
    assertThat(
        Cli.pick(
            Cli.rows("changes", out(), since, "--partitions=1h --key.shop=b"), "partition commit"),
        contains("2024-03-04T00 " + (commit + 1)));
    assertThat(
        Cli.ok("changes", out(), "--partitions=1d --sinceCommit=" + (commit + 1)).out(), is(""));
    assertThat(
        Cli.run("changes", out(), since, "--partitions=1w").exits(2).err(),
        containsString("give 1h, 1d or 1mo"));
    Cli.run("changes", out(), "--since=2024-03-01 --partitions=1d").exits(2);
  }

  @Test
  void rolledUpRowIsComparedWithAllItsParts() {
    String columns =
        "before/sum_amount now/sum_amount difference/sum_amount before/max_amount now/max_amount";
    assertThat(
        Cli.pick(Cli.rows("changes", out(), "--window=1d --by= --sinceCommit=" + commit), columns),
        contains("30 130 100 20 100", "- 6 6 - 5"));
    assertThat(
        Cli.pick(Cli.rows("changes", out(), "--window=1mo --by= --since=2024-01-01"), columns),
        contains("62 167 105 30 100"));
  }
}
