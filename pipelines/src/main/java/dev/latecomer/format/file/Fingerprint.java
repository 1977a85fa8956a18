package dev.latecomer.format.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.latecomer.format.Head;
import java.io.IOException;
import java.io.InputStream;
import java.io.Serializable;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;

/**
 * What a file is known by, whatever it is called and however it is packed.
 *
 * @param sha256 of its first {@code length} bytes, unpacked
 * @param isWhole whether that was all of it
 */
public record Fingerprint(String sha256, long length, boolean isWhole) implements Serializable {
  /** Enough to hold any header, and to tell most files apart. */
  public static final long HEAD_BYTES = 64 << 10;

  private static final int SYNC_BYTES = 16;

  /** A fingerprint, and whether the file ends as no half-written record does. */
  public record Scan(Fingerprint fingerprint, boolean endsCleanly) {}

  /** Reads at most this many bytes of what is at the file's path now. */
  public static Scan scan(InputFile file, long limit) throws IOException {
    MessageDigest digest = sha256Digest();
    byte[] buffer = new byte[1 << 16];
    long length = 0;
    int first = 0;
    int last = '\n';
    String head = "";
    String tail = "";
    try (InputStream in = file.openAll()) {
      for (int count = 1; count > 0 && length < limit; length += count) {
        count = in.readNBytes(buffer, 0, (int) Math.min(buffer.length, limit - length));
        digest.update(buffer, 0, count);
        head = length == 0 ? new String(buffer, 0, count, ISO_8859_1) : head;
        tail +=
            new String(
                buffer, Math.max(0, count - SYNC_BYTES), Math.min(count, SYNC_BYTES), ISO_8859_1);
        tail = tail.substring(Math.max(0, tail.length() - SYNC_BYTES));
        // Zeros are the other half of a character in UTF-16.
        for (int i = 0; i < count && first == 0; i++) {
          first = buffer[i] > ' ' ? buffer[i] : 0;
        }
        for (int i = Math.max(0, count - 2); i < count; i++) {
          last = buffer[i] == 0 ? last : buffer[i];
        }
      }
      boolean isWhole = length < limit || in.read() < 0;
      boolean isClosedJson = (first == '{' || first == '[') && (last == '}' || last == ']');
      boolean isClosed = Compression.isUnpacked(in) || last == '\n' || last == '\r' || isClosedJson;
      if (head.startsWith(Head.PARQUET)) {
        isClosed = length > SYNC_BYTES && tail.endsWith(Head.PARQUET);
      } else if (head.startsWith(Head.AVRO)) {
        // Each block ends with the marker that ends the header.
        int marker = head.indexOf(tail);
        isClosed = marker > 0 && marker < length - SYNC_BYTES;
      }
      return new Scan(
          new Fingerprint(HexFormat.of().formatHex(digest.digest()), length, isWhole),
          !isWhole || isClosed);
    }
  }

  public static MessageDigest sha256Digest() {
    try {
      return MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java has SHA-256", e);
    }
  }
}
