package dev.latecomer.sketch;

import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.Dictionary;
import java.util.List;
import java.util.stream.IntStream;

/** Each different text, kept whole. */
public final class DistinctValues implements Sketch<DistinctValues> {
  public static final int MOST_VALUES = 1_000_000;
  public static final int MOST_BYTES = 32 << 20;

  /** The limits in words. */
  public static final String LIMIT = "1,000,000 different values, or 32 MiB of them";

  private final Dictionary values = new Dictionary();

  public void add(byte[] utf8, int from, int to) {
    values.codeOf(utf8, from, to);
  }

  public long count() {
    return values.size();
  }

  public boolean isOverLimit() {
    return values.size() > MOST_VALUES || values.texts().byteCount() > MOST_BYTES;
  }

  public List<String> sorted() {
    return IntStream.range(0, values.size()).mapToObj(values.texts()::get).sorted().toList();
  }

  @Override
  public void merge(DistinctValues other) {
    for (int code = 0; code < other.values.size(); code++) {
      values.codeOf(other.values, code);
    }
  }

  @Override
  public void write(ByteWriter out) {
    values.write(out);
  }

  @Override
  public void read(ByteReader in) {
    for (int left = in.readInt(); left > 0; left--) {
      values.codeOf(in.array(), in.skipBytes(), in.position());
    }
  }
}
