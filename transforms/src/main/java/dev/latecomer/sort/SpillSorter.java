package dev.latecomer.sort;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A stable sort in bounded memory. Runs wait in a temporary file that has no name, so nothing is
 * left behind even when the process is killed.
 *
 * <p>Beam's sorter and java-merge-sort both write named files, in which a kill would leave the text
 * of records.
 */
public final class SpillSorter implements Closeable {
  /** A sixteenth of the heap, and at most 64 MiB. */
  public static final long DEFAULT_BUDGET =
      Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 16);

  private static final int ITEM_OVERHEAD = 64;
  private static final int BUFFER = 1 << 16;
  private static final Comparator<Item> IN_ORDER =
      (a, b) -> {
        int byKey = Arrays.compareUnsigned(a.key, b.key);
        return byKey != 0 ? byKey : a.run - b.run;
      };

  /** A value and its sort key. */
  public static final class Item {
    public final byte[] key;
    public final byte[] value;
    private final int run;

    private Item(byte[] key, byte[] value, int run) {
      this.key = key;
      this.value = value;
      this.run = run;
    }

    /** Whether the keys differ at most in so many numbers at their ends. */
    public boolean isAlike(@Nullable Item other, int ranks) {
      int named = key.length - ranks * Long.BYTES;
      return other != null
          && other.key.length == key.length
          && Arrays.equals(key, 0, named, other.key, 0, named);
    }
  }

  /** Takes a value. */
  public interface Visitor {
    void visit(byte[] value) throws IOException;
  }

  private record Run(int number, int items, InputStream bytes) {}

  private final long budget;
  private final List<Item> held = new ArrayList<>();
  private final List<Run> runs = new ArrayList<>();
  private long heldBytes;
  private @Nullable FileChannel spill;
  private final List<Iterator<Item>> sorted = new ArrayList<>();

  /** The next item of each run. */
  private final PriorityQueue<Item> heads = new PriorityQueue<>(IN_ORDER);

  public SpillSorter() {
    this(DEFAULT_BUDGET);
  }

  public SpillSorter(long budget) {
    this.budget = budget;
  }

  public void add(SortKey key, byte[] value) throws IOException {
    add(key.bytes(), value);
  }

  public void add(byte[] key, byte[] value) throws IOException {
    held.add(new Item(key, value, runs.size()));
    heldBytes += key.length + value.length + ITEM_OVERHEAD;
    if (heldBytes > budget) {
      spillHeld();
    }
  }

  /** The next item in order, or null at the end. Nothing may be added after the first call. */
  public @Nullable Item next() throws IOException {
    try {
      if (sorted.isEmpty()) {
        held.sort(IN_ORDER);
        runs.forEach(run -> sorted.add(itemsOf(run)));
        sorted.add(held.iterator());
        sorted.stream().filter(Iterator::hasNext).forEach(run -> heads.add(run.next()));
      }
      Item first = heads.poll();
      if (first != null && sorted.get(first.run).hasNext()) {
        heads.add(sorted.get(first.run).next());
      }
      return first;
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /** The next items whose keys differ at most in so many numbers at their ends. None at the end. */
  public List<Item> nextAlike(int ranks) throws IOException {
    List<Item> alike = new ArrayList<>(2);
    for (Item item = next();
        item != null;
        item = item.isAlike(heads.peek(), ranks) ? next() : null) {
      alike.add(item);
    }
    return alike;
  }

  /** Visits in order the first value that was added for each key. */
  public void firstOfEach(Visitor visitor) throws IOException {
    firstOfEach(0, visitor);
  }

  /** The same for keys that end in so many numbers which only say who comes first. */
  public void firstOfEach(int ranks, Visitor visitor) throws IOException {
    Item last = null;
    for (Item item = next(); item != null; last = item, item = next()) {
      if (!item.isAlike(last, ranks)) {
        visitor.visit(item.value);
      }
    }
  }

  @Override
  public void close() throws IOException {
    held.clear();
    if (spill != null) {
      spill.close();
    }
  }

  /** A temporary file that no kill can leave behind. */
  public static FileChannel namelessFile() throws IOException {
    return FileChannel.open(
        Files.createTempFile("latecomer", ".tmp"),
        StandardOpenOption.READ,
        StandardOpenOption.WRITE,
        StandardOpenOption.DELETE_ON_CLOSE);
  }

  private void spillHeld() throws IOException {
    if (spill == null) {
      spill = namelessFile();
    }
    held.sort(IN_ORDER);
    long start = spill.position();
    DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(Channels.newOutputStream(spill), BUFFER));
    for (Item item : held) {
      out.writeLong((long) item.key.length << Integer.SIZE | item.value.length);
      out.write(item.key);
      out.write(item.value);
    }
    out.flush();
    runs.add(new Run(runs.size(), held.size(), new Stretch(spill, start)));
    held.clear();
    heldBytes = 0;
  }

  private Iterator<Item> itemsOf(Run run) {
    int buffer = (int) Math.max(4096, Math.min(BUFFER, budget / runs.size()));
    DataInputStream in = new DataInputStream(new BufferedInputStream(run.bytes, buffer));
    return Stream.generate(() -> read(in, run.number)).limit(run.items).iterator();
  }

  private static Item read(DataInputStream in, int run) {
    try {
      long lengths = in.readLong();
      Item item = new Item(new byte[(int) (lengths >> Integer.SIZE)], new byte[(int) lengths], run);
      in.readFully(item.key);
      in.readFully(item.value);
      return item;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads on from a place of its own in a file that others read too. */
  private static final class Stretch extends InputStream {
    private final FileChannel file;
    private long at;

    Stretch(FileChannel file, long at) {
      this.file = file;
      this.at = at;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
    }

    @Override
    public int read(byte[] target, int from, int length) throws IOException {
      int count = file.read(ByteBuffer.wrap(target, from, length), at);
      at += Math.max(0, count);
      return count;
    }
  }
}
