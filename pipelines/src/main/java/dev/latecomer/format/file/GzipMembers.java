package dev.latecomer.format.file;

import java.io.IOException;
import java.io.InputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.input.CloseShieldInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Unpacks every member of a gzip file, and passes over the zeros that tapes and disks pad it with.
 */
final class GzipMembers extends InputStream {
  private final InputStream packed;
  private @Nullable InputStream member;

  /** The stream must support marks, so that a member leaves it at its own end. */
  GzipMembers(InputStream packed) throws IOException {
    this.packed = packed;
    this.member = new GzipCompressorInputStream(CloseShieldInputStream.wrap(packed), false);
  }

  @Override
  public int read() throws IOException {
    byte[] one = new byte[1];
    return read(one, 0, 1) < 0 ? -1 : one[0] & 0xFF;
  }

  @Override
  public int read(byte[] target, int from, int length) throws IOException {
    while (member != null) {
      int count = member.read(target, from, length);
      if (count >= 0) {
        return count;
      }
      member.close();
      member =
          hasMore()
              ? new GzipCompressorInputStream(CloseShieldInputStream.wrap(packed), false)
              : null;
    }
    return -1;
  }

  private boolean hasMore() throws IOException {
    int next;
    do {
      packed.mark(1);
      next = packed.read();
    } while (next == 0);
    packed.reset();
    return next > 0;
  }

  @Override
  public void close() throws IOException {
    try (packed) {
      if (member != null) {
        member.close();
      }
    }
  }
}
