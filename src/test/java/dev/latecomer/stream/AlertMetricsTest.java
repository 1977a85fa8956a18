package dev.latecomer.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.lessThan;

import dev.latecomer.broker.LocalBroker;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

/** What each alert reads moves when its cause comes about in a real job, and goes back after. */
class AlertMetricsTest extends JobTest {
  private int port;

  private double metric(String name) throws IOException {
    try (var in = URI.create("http://127.0.0.1:" + port + "/metrics").toURL().openStream()) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> line.startsWith("latecomer_" + name))
          .mapToDouble(line -> Double.parseDouble(line.replaceFirst(".* ", "")))
          .findFirst()
          .orElseThrow();
    }
  }

  @Test
  void auditAndUnreadFilesShowUntilTheyAreSettled() throws Exception {
    port = LocalBroker.freePort();
    sales("in/a.csv", "time,shop,amount", "00:01,a,1 00:30,a,2");
    try (var job =
        follow(dir.resolve("in"), "--watch --warnIfAuditedOver=10% --metricsPort=" + port)) {
      job.until(() -> metric("complete_through_seconds"), is(1_704_067_230.0));
      assertThat(metric("audit_bytes"), is(0.0));
      assertThat(metric("unread_inputs"), is(0.0));
      double started = metric("reconcile_last_timestamp_seconds");

      sales("in/b.csv", "time,shop,amount", "00:02,a,4 01:00,a,8");
      job.until(() -> metric("complete_through_seconds"), is(1_704_067_260.0));
      job.until(() -> metric("audited_share{"), is(0.25));
      assertThat(metric("audited_share_limit"), is(0.1));
      job.until(() -> metric("audit_pending{reason=\"too_late\"}"), is(1.0));
      assertThat(metric("audit_bytes"), greaterThan(0.0));
      // The event is from 2024, but it has waited only since it was audited.
      assertThat(metric("audit_oldest_pending_seconds"), greaterThan(0.0));
      assertThat(metric("audit_oldest_pending_seconds"), lessThan(3600.0));

      Cli.ok("reconcile --dryRun", out());
      assertThat(metric("reconcile_last_timestamp_seconds"), is(started));
      Cli.ok("reconcile", out());
      assertThat(metric("reconcile_last_timestamp_seconds"), greaterThan(started));
      assertThat(metric("audit_pending{reason=\"too_late\"}"), is(0.0));
      assertThat(metric("audit_oldest_pending_seconds"), is(0.0));

      sales("in/a.csv", "time,shop,amount", "00:01,a,9 00:30,a,2");
      job.until(() -> metric("unread_inputs"), is(1.0));
      Files.delete(dir.resolve("in/a.csv"));
      job.until(() -> metric("unread_inputs"), is(0.0));
    }
  }
}
