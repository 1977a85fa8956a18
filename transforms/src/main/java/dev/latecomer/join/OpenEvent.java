package dev.latecomer.join;

import dev.latecomer.columnar.BinaryCoder;
import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.time.Stamped;
import org.apache.beam.sdk.coders.Coder;
import org.jspecify.annotations.Nullable;

/**
 * An event that a row can still amend.
 *
 * @param output what was last given out for it, encoded
 * @param unmatchedSince the stamp since which it has had no row, or {@link KeyState#NEVER}
 */
record OpenEvent(String id, Stamped<String> element, @Nullable String output, long unmatchedSince) {
  static final Coder<OpenEvent> CODER = new BinaryCoder<>(new Form());

  long time() {
    return element.eventMillis();
  }

  private record Form() implements BinaryCoder.Form<OpenEvent> {
    @Override
    public void write(OpenEvent event, ByteWriter out) {
      out.writeText(event.id);
      Change.write(event.element, out);
      out.writeFlag(event.output != null);
      if (event.output != null) {
        out.writeText(event.output);
      }
      out.writeLong(event.unmatchedSince);
    }

    @Override
    public OpenEvent read(ByteReader in) {
      return new OpenEvent(
          in.readText(),
          Change.readElement(in),
          in.readFlag() ? in.readText() : null,
          in.readLong());
    }
  }
}
