package dev.latecomer.profile;

import java.util.Locale;

/** What the results are for, which decides what "promptest" means. */
public enum Use {
  GENERAL("updates", ""),
  DASHBOARD(
      "updates",
      "For a dashboard, rows appear as early as they can while lacking at most 5%, and are then"
          + " corrected."),
  FINANCE(
      "final",
      "For finance, each figure is published once, and changes only by a reconcile that keeps its"
          + " previous value."),
  FEATURES(
      "final",
      "For features, only final rows are written, which are the same live and in replay. Set no"
          + " idleTimeout, and keep an arrival time in the log.");

  final String emit;
  final String reason;

  Use(String emit, String reason) {
    this.emit = emit;
    this.reason = reason;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
