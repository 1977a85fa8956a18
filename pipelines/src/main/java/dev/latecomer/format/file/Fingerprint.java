package dev.latecomer.format.file;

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

  /** A fingerprint, and whether the file ends as no half-written record does. */
  public record Scan(Fingerprint fingerprint, boolean endsCleanly) {}

  /** Reads at most this many bytes of what is at the file's path now. */
  public static Scan scan(InputFile file, long limit) throws IOException {
    MessageDigest digest = sha256Digest();
    byte[] buffer = new byte[1 << 16];
    long length = 0;
    int first = 0;
    int last = '\n';
    try (InputStream in = file.openAll()) {
      for (int count = 1; count > 0 && length < limit; length += count) {
        count = in.readNBytes(buffer, 0, (int) Math.min(buffer.length, limit - length));
        digest.update(buffer, 0, count);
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
      return new Scan(
          new Fingerprint(HexFormat.of().formatHex(digest.digest()), length, isWhole),
          !isWhole || in instanceof GzipMembers || last == '\n' || last == '\r' || isClosedJson);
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
