package dev.latecomer.join;

import dev.latecomer.columnar.BinaryCoder;
import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.apache.beam.sdk.coders.Coder;

/** A key's rows, and what it must know of its events without reading them. */
final class KeyState {
  static final long NEVER = Long.MAX_VALUE;
  static final Coder<KeyState> CODER = new BinaryCoder<>(new Form());

  /** By the times from which they hold. */
  final NavigableMap<Long, String> rows = new TreeMap<>();

  /** How many ids it has given out. */
  long ids;

  /** The time of the latest event that is held. */
  long latest = Long.MIN_VALUE;

  /** The first watermark at which a held event can be let go. */
  long firstDone = NEVER;

  /** If the table has no times: the first watermark at which an event's window was final. */
  long firstFinal = NEVER;

  boolean isEmpty() {
    return rows.isEmpty() && firstDone == NEVER && firstFinal == NEVER;
  }

  private record Form() implements BinaryCoder.Form<KeyState> {
    @Override
    public void write(KeyState state, ByteWriter out) {
      LongStream.of(state.ids, state.latest, state.firstDone, state.firstFinal)
          .forEach(out::writeLong);
      out.writeAll(
          state.rows.entrySet(),
          row -> {
            out.writeLong(row.getKey());
            out.writeText(row.getValue());
          });
    }

    @Override
    public KeyState read(ByteReader in) {
      KeyState state = new KeyState();
      state.ids = in.readLong();
      state.latest = in.readLong();
      state.firstDone = in.readLong();
      state.firstFinal = in.readLong();
      for (int left = in.readInt(); left > 0; left--) {
        state.rows.put(in.readLong(), in.readText());
      }
      return state;
    }
  }
}
