package dev.latecomer.lookup;

import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.EventBlock;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Packs rows into bytes, for this process alone. It keeps the parts that they share. */
public final class RowPacker {

  private static final int GONE = -1;

  private final List<LookupRow.Part> parts = new ArrayList<>();
  private final Map<LookupRow.Part, Integer> codes = new HashMap<>();
  private final ByteWriter out = new ByteWriter();

  public byte[] pack(LookupRow row) {
    out.clear();
    out.writeText(row.key());
    List<String> values = row.values();
    if (values == null) {
      out.writeLong(GONE);
    } else {
      out.writeAll(values, out::writeText);
    }
    int code = codes.computeIfAbsent(row.part(), first -> parts.size());
    if (code == parts.size()) {
      parts.add(row.part());
    }
    out.writeLong(code);
    out.writeText(row.id());
    out.writeLong(row.time());
    out.writeLong(row.position());
    // This makes it one byte for a row that has none.
    out.writeLong(row.arrival() ^ EventBlock.NO_ARRIVAL);
    out.writeLong(row.delivery());
    return out.toByteArray();
  }

  public LookupRow unpack(byte[] bytes) {
    ByteReader in = new ByteReader(bytes);
    String key = in.readText();
    int count = in.readInt();
    String[] values = new String[Math.max(0, count)];
    Arrays.setAll(values, field -> in.readText());
    return new LookupRow(
        parts.get(in.readInt()),
        in.readText(),
        key,
        in.readLong(),
        count == GONE ? null : Arrays.asList(values),
        in.readLong(),
        in.readLong() ^ EventBlock.NO_ARRIVAL,
        in.readInt());
  }

  static boolean hasKey(byte[] packed, byte[] key, int from, int to) {
    ByteReader in = new ByteReader(packed);
    return Arrays.equals(packed, in.skipBytes(), in.position(), key, from, to);
  }

  /** The start and the end of each value in turn. */
  static int[] boundsOfValues(byte[] packed) {
    ByteReader in = new ByteReader(packed);
    in.skipBytes();
    int[] bounds = new int[2 * in.readInt()];
    for (int i = 0; i < bounds.length; i += 2) {
      bounds[i] = in.skipBytes();
      bounds[i + 1] = in.position();
    }
    return bounds;
  }

  static boolean isGone(byte[] packed) {
    ByteReader in = new ByteReader(packed);
    in.skipBytes();
    return in.readInt() == GONE;
  }
}
