package dev.latecomer.job;

import dev.latecomer.store.files.StoreFn;
import org.apache.beam.sdk.transforms.windowing.GlobalWindow;
import org.apache.beam.sdk.values.TimestampedValue;
import org.joda.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * Stores its elements, and sends one update for each bundle. The status is kept under one key, so
 * what reaches it must not grow with the records.
 */
abstract class StoreAndReportFn<InputT> extends StoreFn<InputT, StatusUpdate> {
  private static final long serialVersionUID = 1;

  private transient @Nullable TimestampedValue<StatusUpdate> unsent;

  StoreAndReportFn(String folder, boolean survivesPowerLoss) {
    super(folder, survivesPowerLoss);
  }

  final void report(StatusUpdate update, Instant timestamp) {
    unsent =
        TimestampedValue.of(unsent == null ? update : unsent.getValue().plus(update), timestamp);
  }

  @Override
  protected final void afterCommit(FinishBundleContext context) {
    if (unsent != null) {
      context.output(unsent.getValue(), unsent.getTimestamp(), GlobalWindow.INSTANCE);
      unsent = null;
    }
  }
}
