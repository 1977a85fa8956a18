package dev.latecomer.route.internal;

import dev.latecomer.window.WindowPolicy;
import org.apache.beam.sdk.transforms.display.DisplayData;
import org.joda.time.Duration;

/** What a runner's console shows of a policy. The triggers are shown by the step that windows. */
public final class PolicyDisplay {
  private PolicyDisplay() {}

  public static void add(DisplayData.Builder builder, WindowPolicy policy, boolean isStamped) {
    builder
        .add(DisplayData.item("windowFn", policy.windowFn().getClass()).withLabel("Windows"))
        .include("windowFn", policy.windowFn())
        .add(
            DisplayData.item("allowedLateness", policy.allowedLateness())
                .withLabel("Allowed lateness"))
        .add(
            DisplayData.item("watermark", isStamped ? "stamps" : "runner")
                .withLabel("Judged by the watermark of"))
        .addIfNotDefault(
            DisplayData.item("runnerSlack", policy.runnerSlack()).withLabel("Runner slack"),
            Duration.ZERO)
        .addIfNotDefault(
            DisplayData.item("finalOnly", policy.isFinalOnly()).withLabel("Final results only"),
            false);
  }
}
