package dev.latecomer.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import dev.latecomer.event.Original;

/** Refuses a record that has bytes which its encoding does not define. */
final class TextCheck {
  private final String encoding;
  private final boolean isTranscoded;

  TextCheck(String encoding) {
    this.encoding = encoding;
    this.isTranscoded = !encoding.equals(UTF_8.name());
  }

  void check(Original record) throws BadValue {
    if (!Bytes.isAscii(record.buffer(), record.from(), record.to())
        && (isTranscoded
            ? Encodings.hasUndefined(record)
            : !Utf8.isWellFormed(record.buffer(), record.from(), record.length()))) {
      throw new BadValue(
          "it has bytes that are not valid "
              + encoding
              + "; set --encoding, for example to "
              + (isTranscoded ? "UTF-8 or ISO-8859-1" : "windows-1252"));
    }
  }
}
