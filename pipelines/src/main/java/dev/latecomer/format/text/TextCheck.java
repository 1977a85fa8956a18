package dev.latecomer.format.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import dev.latecomer.columnar.Bytes;
import dev.latecomer.columnar.Original;
import dev.latecomer.format.Encodings;
import dev.latecomer.format.value.BadValue;

/** Refuses a record that has bytes which its encoding does not define. */
public final class TextCheck {
  private final String encoding;
  private final boolean isTranscoded;

  public TextCheck(String encoding) {
    this.encoding = encoding;
    this.isTranscoded = !encoding.equals(UTF_8.name());
  }

  public void check(Original record) throws BadValue {
    if (!Bytes.isAscii(record.buffer(), record.from(), record.to())
        && (isTranscoded
            ? Encodings.hasUndefined(record)
            : !isUtf8(record.buffer(), record.from(), record.to()))) {
      throw new BadValue(
          "it has bytes that are not valid "
              + encoding
              + "; set --encoding, for example to "
              + (isTranscoded ? "UTF-8 or ISO-8859-1" : "windows-1252"));
    }
  }

  /** Whether the input is UTF-8 itself, and these bytes of it are sound. */
  public boolean isUtf8(byte[] bytes, int from, int to) {
    return !isTranscoded && Utf8.isWellFormed(bytes, from, to - from);
  }
}
