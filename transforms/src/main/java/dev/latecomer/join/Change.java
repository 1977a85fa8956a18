package dev.latecomer.join;

import dev.latecomer.columnar.BinaryCoder;
import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.time.Stamped;
import dev.latecomer.time.Turn;
import java.util.Comparator;
import java.util.List;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.ListCoder;

/**
 * A row or an event that comes or goes. An amendment is the removal of an event's old value and
 * then its new one, with one stamp.
 *
 * @param id an event's, which its first join gives it; empty before that, and for a row
 * @param element has the user's value as encoded text
 */
record Change(Kind kind, String id, Stamped<String> element) {
  static final Coder<Change> CODER = new BinaryCoder<>(new Form());
  static final Coder<List<Change>> LIST_CODER = ListCoder.of(CODER);

  /** Rows with one turn, as {@link Stamped#of} makes them, go by their bytes. */
  static final Comparator<Change> IN_TURN =
      Comparator.comparing(Change::turn).thenComparing(change -> change.element.value());

  /** Saved state has their ordinals, so a new one goes last. */
  enum Kind {
    ROW,
    DELETION,
    REMOVAL,
    EVENT
  }

  long time() {
    return element.eventMillis();
  }

  long stamp() {
    return element.watermarkMillis();
  }

  private Turn turn() {
    return new Turn(stamp(), element.lane(), element.sequence());
  }

  static <T> Stamped<T> restamped(Stamped<T> element, long stamp) {
    return new Stamped<>(
        element.value(), element.eventMillis(), stamp, element.lane(), element.sequence());
  }

  static void write(Stamped<String> element, ByteWriter out) {
    out.writeText(element.value());
    out.writeLong(element.eventMillis());
    out.writeLong(element.watermarkMillis());
    out.writeLong(element.lane());
    out.writeLong(element.sequence());
  }

  static Stamped<String> readElement(ByteReader in) {
    return new Stamped<>(in.readText(), in.readLong(), in.readLong(), in.readLong(), in.readLong());
  }

  @SuppressWarnings("EnumOrdinal") // A name would be longer than many a value.
  private record Form() implements BinaryCoder.Form<Change> {
    @Override
    public void write(Change change, ByteWriter out) {
      out.put(change.kind.ordinal());
      out.writeText(change.id);
      Change.write(change.element, out);
    }

    @Override
    public Change read(ByteReader in) {
      return new Change(Kind.values()[in.get()], in.readText(), readElement(in));
    }
  }
}
