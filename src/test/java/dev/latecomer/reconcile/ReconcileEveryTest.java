package dev.latecomer.reconcile;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.hasItem;
import static org.hamcrest.Matchers.is;

import dev.latecomer.harness.Background;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import dev.latecomer.storage.Storage;
import java.io.IOException;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** A stream that folds its own audit back in. */
class ReconcileEveryTest extends JobTest {
  @Test
  void tooLateEventsAreCountedWithNobodyAskingAndABusyTurnIsTriedAgain() throws Exception {
    sales("in/a.csv", "time,shop,amount", "00:01,a,1 00:30,a,2 00:02,a,4");
    try (var job = follow(dir.resolve("in"), "--watch --reconcileEvery=1s")) {
      job.until(this::results, hasItem("a 00:00 2 0 5"));
      job.until(job::said, containsString("Reconciled: 1 row restated."));
      Storage storage = Storage.at(out().toString());
      try (var lock =
          Background.patiently()
              .until(() -> storage.lock("reconcile"), Optional::isPresent)
              .orElseThrow()) {
        sales("in/b.csv", "time,shop,amount", "00:03,a,8 01:00,a,16");
        job.until(job::said, containsString("a reconcile failed, and is tried again"));
      }
      job.until(this::results, hasItem("a 00:00 3 0 13"));
    }
    assertThat(audit("--pending"), is(empty()));
    Cli.ok("verify", out());
  }

  @Test
  void runThatEndsByItselfSaysThatItHasNoSchedule() throws IOException {
    assertThat(
        run(sales("00:01,a,1"), "--reconcileEvery=1h").exits(0).err(),
        containsString("--reconcileEvery has no effect without a stream"));
  }
}
