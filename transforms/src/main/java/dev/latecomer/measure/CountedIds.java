package dev.latecomer.measure;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.TextColumn;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Counted ids, each with the {@linkplain EventBlock#digest digest} of its record's values.
 *
 * <p>A digest has 32 bits. Ids that an earlier release counted may have none, and then their
 * retries never conflict.
 */
public final class CountedIds {
  /** The digest of an id that was stored without one. */
  public static final int UNKNOWN = 0;

  private final TextColumn texts = new TextColumn();
  private int[] digests = {};

  public TextColumn texts() {
    return texts;
  }

  public List<String> names() {
    return IntStream.range(0, size()).mapToObj(texts::get).toList();
  }

  public int size() {
    return texts.size();
  }

  public int digest(int index) {
    return digests[index];
  }

  public void add(String id, int digest) {
    byte[] utf8 = id.getBytes(UTF_8);
    reserve(size() + 1);
    digests[size()] = digest;
    texts.add(utf8, 0, utf8.length);
  }

  public void add(TextColumn from, int row, int digest) {
    reserve(size() + 1);
    digests[size()] = digest;
    texts.add(from, row);
  }

  /** Adds a range of the other's, and returns this. */
  public CountedIds addAll(CountedIds other, int from, int to) {
    reserve(size() + to - from);
    System.arraycopy(other.digests, from, digests, size(), to - from);
    texts.addAll(other.texts, from, to);
    return this;
  }

  public void addAll(CountedIds other) {
    addAll(other, 0, other.size());
  }

  /** Makes room for this many. */
  public void reserve(int ids) {
    if (ids > digests.length) {
      digests = Arrays.copyOf(digests, Math.max(ids, 2 * digests.length));
      texts.reserve(ids);
    }
  }

  public void clear() {
    texts.clear();
  }

  /** The digests as they are stored: four bytes each, in Base64. */
  public byte[] encodedDigests() {
    ByteBuffer bytes = ByteBuffer.allocate(Integer.BYTES * size());
    for (int id = 0; id < size(); id++) {
      bytes.putInt(digests[id]);
    }
    return Base64.getEncoder().encode(bytes.array());
  }

  /** Gives the ids that have been added the digests that were stored with them. */
  public void restoreDigests(String encoded) {
    IntBuffer stored = ByteBuffer.wrap(Base64.getDecoder().decode(encoded)).asIntBuffer();
    stored.get(digests, 0, Math.min(size(), stored.remaining()));
  }

  public void write(ByteWriter out) {
    texts.writeAll(out);
    out.writeInts(digests, size());
  }

  /** Fills an empty one. */
  public void read(ByteReader in) {
    texts.readAll(in);
    digests = in.readInts(size());
  }
}
