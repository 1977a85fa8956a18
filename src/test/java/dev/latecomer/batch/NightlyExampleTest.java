package dev.latecomer.batch;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.matchesPattern;
import static org.hamcrest.Matchers.not;

import dev.latecomer.cli.Main;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import dev.latecomer.harness.Tools;
import dev.latecomer.harness.Walkthrough;
import dev.latecomer.store.JobFolder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The walk-through in docs/batches.md, and the example DAG on real Airflow. */
class NightlyExampleTest extends JobTest {
  private static final Path EXAMPLES = Cli.ROOT.resolve("examples");

  @Test
  void manualsCommandsPrintWhatItShows() throws Exception {
    assertThat(Walkthrough.follow("docs/batches.md", dir), is(17));
  }

  @Tag("servers")
  @Test
  void dagRunsReconcilesRebuildsTheChangedDaysAndFailsOnceTheLedgerDoesNotBalance()
      throws Exception {
    Path airflow = Tools.require("airflow", "the example DAG");
    Path launcher =
        write(
            "latecomer",
            "#!/bin/sh\nexec java -XX:TieredStopAtLevel=1 " + Main.class.getName() + " \"$@\"\n");
    assertThat(launcher.toFile().setExecutable(true), is(true));
    for (String night : List.of("monday", "tuesday", "wednesday")) {
      write(
          "shop's files/" + night + ".csv",
          Files.readString(EXAMPLES.resolve("nights/" + night + ".csv")));
      if (night.equals("tuesday")) {
        Cli.ok(
            "run --incremental",
            List.of(
                "--config=" + EXAMPLES.resolve("nightly.yaml"),
                "--input=" + dir.resolve("shop's files"),
                "--output=" + out()));
      }
    }
    int rebuilt = JobFolder.open(out().toString()).version();
    List<String> before =
        Cli.pick(Cli.rows("results", out()), "windowStart key/shop count sum_amount");
    assertThat(exitOf(airflow, "db migrate"), is(0));
    assertThat(exitOf(airflow, "variables set latecomer_commit " + rebuilt), is(0));

    int exit = exitOf(airflow, "dags test latecomer_nightly 2024-03-07");

    assertThat(log(), exit, is(0));
    assertThat(log(), matchesPattern("(?s).*verify.*balanced.*"));
    assertThat(
        Cli.pick(Cli.rows("results", out()), "key/shop windowStart sum_amount timing"),
        hasItem("lima 2024-03-04T00:00:00Z 45.00 RECONCILED"));

    Object[] changed =
        Cli.pick(Cli.rows("results", out()), "windowStart key/shop count sum_amount").stream()
            .filter(row -> !before.contains(row))
            .map(row -> row.substring(0, row.indexOf('T')))
            .distinct()
            .toArray();
    assertThat(
        Pattern.compile("Rebuilding ([\\d-]+)")
            .matcher(log())
            .results()
            .map(day -> day.group(1))
            .distinct()
            .toList(),
        contains(changed));
    assertThat(exitOf(airflow, "variables get latecomer_commit"), is(0));
    assertThat(
        log().lines().toList(),
        hasItem(Integer.toString(JobFolder.open(out().toString()).version())));

    deleteLines("results", "oslo");
    assertThat(exitOf(airflow, "dags test latecomer_nightly 2024-03-08"), not(0));
    assertThat(log(), containsString("Nothing is new"));
    assertThat(log(), containsString("non-zero exit code 3"));
  }

  private String log() throws IOException {
    return Files.readString(dir.resolve("airflow.log"));
  }

  private int exitOf(Path airflow, String command) throws IOException, InterruptedException {
    ProcessBuilder process =
        new ProcessBuilder(Cli.words(airflow, command))
            .redirectErrorStream(true)
            .redirectOutput(dir.resolve("airflow.log").toFile());
    process
        .environment()
        .putAll(
            Map.of(
                "CLASSPATH", System.getProperty("java.class.path"),
                "PYTHONDONTWRITEBYTECODE", "1",
                "AIRFLOW_HOME", dir.resolve("airflow").toString(),
                "AIRFLOW__CORE__DAGS_FOLDER", EXAMPLES.toString(),
                "AIRFLOW__CORE__LOAD_EXAMPLES", "False",
                "AIRFLOW_VAR_LATECOMER_COMMAND", dir.resolve("latecomer").toString(),
                "AIRFLOW_VAR_LATECOMER_CONFIG", EXAMPLES.resolve("nightly.yaml").toString(),
                "AIRFLOW_VAR_LATECOMER_INPUT", dir.resolve("shop's files").toString(),
                "AIRFLOW_VAR_LATECOMER_FOLDER", out().toString()));
    return process.start().waitFor();
  }
}
