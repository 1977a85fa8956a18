package dev.latecomer.event;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.math.BigDecimal;
import org.apache.beam.sdk.util.VarInt;
import org.jspecify.annotations.Nullable;

/** The binary forms of the values that events and rows are made of. */
public final class Wire {
  private static final int NO_NUMBER = 0;
  private static final int SMALL_NUMBER = 1;
  private static final int LARGE_NUMBER = 2;
  private static final int DIGITS_IN_A_LONG = 18;

  private Wire() {}

  public static void writeText(String text, OutputStream out) throws IOException {
    byte[] bytes = text.getBytes(UTF_8);
    VarInt.encode(bytes.length, out);
    out.write(bytes);
  }

  public static String readText(InputStream in) throws IOException {
    return new String(readBytes(in), UTF_8);
  }

  public static void writeNumbers(@Nullable BigDecimal[] numbers, OutputStream out)
      throws IOException {
    VarInt.encode(numbers.length, out);
    for (BigDecimal number : numbers) {
      if (number == null) {
        out.write(NO_NUMBER);
      } else if (number.precision() <= DIGITS_IN_A_LONG) {
        out.write(SMALL_NUMBER);
        VarInt.encode(number.scaleByPowerOfTen(number.scale()).longValue(), out);
        VarInt.encode(number.scale(), out);
      } else {
        out.write(LARGE_NUMBER);
        writeText(number.toString(), out);
      }
    }
  }

  public static @Nullable BigDecimal[] readNumbers(InputStream in) throws IOException {
    @Nullable BigDecimal[] numbers = new BigDecimal[VarInt.decodeInt(in)];
    for (int i = 0; i < numbers.length; i++) {
      int form = in.read();
      if (form == SMALL_NUMBER) {
        numbers[i] = BigDecimal.valueOf(VarInt.decodeLong(in), VarInt.decodeInt(in));
      } else if (form == LARGE_NUMBER) {
        numbers[i] = new BigDecimal(readText(in));
      }
    }
    return numbers;
  }

  static void writeOriginal(Original original, OutputStream out) throws IOException {
    writeText(original.lane(), out);
    VarInt.encode(original.position(), out);
    VarInt.encode(original.tiebreak(), out);
    VarInt.encode(original.length(), out);
    out.write(original.buffer(), original.from(), original.length());
    out.write(original.isCut() ? 1 : 0);
  }

  static Original readOriginal(InputStream in) throws IOException {
    String lane = readText(in);
    long position = VarInt.decodeLong(in);
    long tiebreak = VarInt.decodeLong(in);
    byte[] bytes = readBytes(in);
    return new Original(lane, position, tiebreak, bytes, 0, bytes.length, in.read() == 1);
  }

  private static byte[] readBytes(InputStream in) throws IOException {
    byte[] bytes = new byte[VarInt.decodeInt(in)];
    if (in.readNBytes(bytes, 0, bytes.length) < bytes.length) {
      throw new EOFException();
    }
    return bytes;
  }
}
