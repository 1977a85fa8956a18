package dev.latecomer.amend;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.latecomer.columnar.BinaryCoder;
import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import java.util.Arrays;
import org.apache.beam.sdk.annotations.Internal;
import org.apache.beam.sdk.coders.Coder;
import org.apache.beam.sdk.coders.CoderException;
import org.apache.beam.sdk.util.CoderUtils;

/** A user's coder, inside a binary form. */
@Internal
public record Encoded<T>(Coder<T> coder) implements BinaryCoder.Form<T> {
  @Override
  public void write(T value, ByteWriter out) {
    byte[] bytes = bytesOf(value);
    out.writeBytes(bytes, 0, bytes.length);
  }

  @Override
  public T read(ByteReader in) {
    return valueOf(Arrays.copyOfRange(in.array(), in.skipBytes(), in.position()));
  }

  /** Its bytes, one in each character. */
  public String textOf(T value) {
    return new String(bytesOf(value), ISO_8859_1);
  }

  public T valueOf(String text) {
    return valueOf(text.getBytes(ISO_8859_1));
  }

  private byte[] bytesOf(T value) {
    try {
      return CoderUtils.encodeToByteArray(coder, value);
    } catch (CoderException e) {
      throw new IllegalArgumentException("A value cannot be encoded with " + coder, e);
    }
  }

  private T valueOf(byte[] bytes) {
    try {
      return CoderUtils.decodeFromByteArray(coder, bytes);
    } catch (CoderException e) {
      throw new IllegalArgumentException("A value cannot be decoded with " + coder, e);
    }
  }
}
