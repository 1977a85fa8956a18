package dev.latecomer.lookup;

import com.google.common.collect.ObjectArrays;
import com.google.common.primitives.Longs;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.sort.SpillSorter;
import java.io.IOException;
import java.lang.ref.Cleaner;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Bytes that are written once and then read by any thread. They stay on the heap while there is
 * room, and otherwise go to mapped files with no name.
 */
final class Pages {

  private static final int BITS = 22;
  private static final int SIZE = 1 << BITS;
  private static final Cleaner CLEANER = Cleaner.create();

  private final AtomicLong room;
  private ByteBuffer[] pages = {};
  private ByteWriter open = new ByteWriter();

  /** {@code room} is the bytes of heap that are left for all pages. */
  Pages(AtomicLong room) {
    this.room = room;
  }

  long size() {
    return (long) pages.length * SIZE + open.size();
  }

  void put(byte[] bytes) throws IOException {
    for (int from = 0; from < bytes.length; ) {
      int to = Math.min(bytes.length, from + SIZE - open.size());
      open.put(bytes, from, to);
      from = to;
      if (open.size() == SIZE) {
        endPage();
      }
    }
  }

  void put(long number) throws IOException {
    put(Longs.toByteArray(number));
  }

  /** Ends the writing. */
  void finish() throws IOException {
    endPage();
    open = new ByteWriter(0);
  }

  /** One of the numbers, if nothing else was put. */
  long number(long index) {
    long at = index * Long.BYTES;
    return pages[(int) (at >>> BITS)].getLong((int) at & (SIZE - 1));
  }

  byte[] copy(long from, long to) {
    byte[] bytes = new byte[(int) (to - from)];
    for (long at = from; at < to; ) {
      int offset = (int) at & (SIZE - 1);
      int length = (int) Math.min(to - at, SIZE - offset);

      pages[(int) (at >>> BITS)].get(offset, bytes, (int) (at - from), length);
      at += length;
    }
    return bytes;
  }

  private void endPage() throws IOException {
    ByteBuffer page = ByteBuffer.wrap(open.toByteArray());
    int size = open.size();
    AtomicLong left = room;
    if (left.addAndGet(-size) >= 0) {
      CLEANER.register(page, () -> left.addAndGet(size));
    } else {
      left.addAndGet(size);
      try (FileChannel file = SpillSorter.namelessFile()) {
        Channels.newOutputStream(file).write(page.array());
        page = file.map(FileChannel.MapMode.READ_ONLY, 0, size);
      }
    }
    pages = ObjectArrays.concat(pages, page);
    open.clear();
  }
}
