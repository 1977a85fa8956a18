package dev.latecomer.columnar;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BytesTest {
  private static final byte[] ALPHABET = {
    0, 1, '\t', '\n', 11, '\r', ',', '-', 'a', 'b', 'c', -118, -1
  };

  @Test
  void agreesWithLookingAtEachByteWhereverASliceStartsAndEnds() {
    Random random = new Random(1);
    for (int round = 0; round < 20_000; round++) {
      byte[] bytes = new byte[random.nextInt(30)];
      for (int i = 0; i < bytes.length; i++) {
        bytes[i] = random.nextInt(4) == 0 ? ALPHABET[random.nextInt(ALPHABET.length)] : (byte) 'x';
      }
      int from = random.nextInt(bytes.length + 1);
      int to = from + random.nextInt(bytes.length - from + 1);
      byte[] slice = Arrays.copyOfRange(bytes, from, to);

      assertThat(
          Bytes.lineEndOr((byte) ',', bytes, from, to),
          is(
              IntStream.range(from, to)
                  .filter(i -> ",\r\n".indexOf(bytes[i]) >= 0)
                  .findFirst()
                  .orElse(to)));
      assertThat(
          Bytes.isAscii(bytes, from, to),
          is(IntStream.range(from, to).allMatch(i -> bytes[i] >= 0)));
      assertThat(Bytes.fingerprint(bytes, from, to), is(Bytes.fingerprint(slice, 0, slice.length)));
    }
  }

  @Test
  void digitsAreReadAndAnyOtherByteIsNoticed() {
    String number = "9876543210012399";
    for (int length = 1; length <= number.length(); length++) {
      byte[] bytes = ("x" + number.substring(0, length) + ",").getBytes(UTF_8);
      assertThat(
          Bytes.digits(bytes, 1, 1 + length), is(Long.parseLong(number.substring(0, length))));
      for (int at = 1; at <= length; at++) {
        byte[] changed = bytes.clone();
        for (int other = 0; other < 256; other++) {
          changed[at] = (byte) other;
          assertThat(Bytes.digits(changed, 1, 1 + length) >= 0, is(other >= '0' && other <= '9'));
        }
      }
    }
  }
}
