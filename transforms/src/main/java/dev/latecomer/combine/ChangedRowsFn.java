package dev.latecomer.combine;

import dev.latecomer.columnar.BinaryCoder;
import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.Dictionary;
import dev.latecomer.columnar.TextColumn;
import dev.latecomer.timer.Timers;
import dev.latecomer.window.WindowPolicy;
import java.util.Arrays;
import java.util.Objects;
import org.apache.beam.sdk.state.StateSpec;
import org.apache.beam.sdk.state.StateSpecs;
import org.apache.beam.sdk.state.TimeDomain;
import org.apache.beam.sdk.state.Timer;
import org.apache.beam.sdk.state.TimerSpec;
import org.apache.beam.sdk.state.TimerSpecs;
import org.apache.beam.sdk.state.ValueState;
import org.apache.beam.sdk.transforms.DoFn;
import org.apache.beam.sdk.transforms.windowing.IntervalWindow;
import org.apache.beam.sdk.values.KV;

/**
 * Lets a provisional row through only if its key has changed since the last one. It runs in the
 * global window: inside the rows' own, Beam's clean-up timer would hold the watermark until that
 * expired.
 */
@SuppressWarnings("UnusedVariable") // Beam reads the state and timer fields by their annotations.
final class ChangedRowsFn extends DoFn<KV<KV<String, IntervalWindow>, ResultBlock>, ResultBlock> {
  private static final long serialVersionUID = 1L;

  private final WindowPolicy policy;

  @StateId("reported")
  private final StateSpec<ValueState<Revisions>> reportedSpec =
      StateSpecs.value(new BinaryCoder<>(new Form()));

  @TimerId("expiry")
  private final TimerSpec expirySpec = TimerSpecs.timer(TimeDomain.EVENT_TIME);

  ChangedRowsFn(WindowPolicy policy) {
    this.policy = policy;
  }

  @ProcessElement
  public void filter(
      @Element KV<KV<String, IntervalWindow>, ResultBlock> pane,
      @StateId("reported") ValueState<Revisions> state,
      @TimerId("expiry") Timer expiry,
      OutputReceiver<ResultBlock> out) {
    Revisions reported = Objects.requireNonNullElseGet(state.read(), Revisions::new);
    if (reported.keys.size() == 0) {
      Timers.cleanUpAt(expiry, Timers.atExpiry(policy, pane.getKey().getValue().end().getMillis()));
    }
    ResultBlock rows = pane.getValue();
    ResultBlock changed = rows.filter(row -> reported.raise(rows.keys(), row, rows.revision(row)));
    if (changed.size() > 0) {
      state.write(reported);
      out.output(changed);
    }
  }

  @OnTimer("expiry")
  public void forget(@StateId("reported") ValueState<Revisions> state) {
    state.clear();
  }

  /** The last revision that was let through for each key. */
  static final class Revisions {
    private final Dictionary keys = new Dictionary();
    private long[] byCode = {};

    boolean raise(TextColumn names, int row, long revision) {
      int code = keys.codeOf(names.bytes(), names.start(row), names.end(row));
      byCode = code < byCode.length ? byCode : Arrays.copyOf(byCode, 2 * code + 2);
      boolean isHigher = revision > byCode[code];
      byCode[code] = Math.max(revision, byCode[code]);
      return isHigher;
    }
  }

  private record Form() implements BinaryCoder.Form<Revisions> {
    @Override
    public void write(Revisions revisions, ByteWriter out) {
      revisions.keys.write(out);
      Arrays.stream(revisions.byCode, 0, revisions.keys.size()).forEach(out::writeLong);
    }

    @Override
    public Revisions read(ByteReader in) {
      Revisions revisions = new Revisions();
      revisions.keys.read(in);
      revisions.byCode = new long[revisions.keys.size()];
      Arrays.setAll(revisions.byCode, code -> in.readLong());
      return revisions;
    }
  }
}
