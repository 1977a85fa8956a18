package dev.latecomer.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.columnar.Original;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.commons.io.input.ReaderInputStream;

/** Detects a text's encoding, and presents every encoding as UTF-8. */
public final class Encodings {
  /**
   * Marks where a decoder met undefined bytes, so that {@link TextCheck} refuses that record and
   * the next is still read. It is a noncharacter, whereas U+FFFD can be honest text.
   */
  static final String UNDEFINED = "\uFFFF";

  private Encodings() {}

  static Charset detect(byte[] head) {
    if (head.length >= 2
        && ((head[0] == -1 && head[1] == -2) || (head[0] == -2 && head[1] == -1))) {
      return head[0] == -1 ? StandardCharsets.UTF_16LE : StandardCharsets.UTF_16BE;
    }
    int[] zeros = new int[2];
    int looked = Math.min(head.length, 400);
    for (int i = 0; i < looked; i++) {
      zeros[i % 2] += head[i] == 0 ? 1 : 0;
    }
    if (Math.max(zeros[0], zeros[1]) * 4 > looked && Math.min(zeros[0], zeros[1]) * 20 < looked) {
      return zeros[1] > zeros[0] ? StandardCharsets.UTF_16LE : StandardCharsets.UTF_16BE;
    }
    // The head may end inside a character. One bad byte among good UTF-8 is damage, not a code
    // page.
    String text = new String(head, UTF_8);
    int invalid = 0;
    int valid = 0;
    for (int i = 0; i < text.length() - 1; i++) {
      invalid += text.charAt(i) == 0xFFFD ? 1 : 0;
      valid += text.charAt(i) > 0x7F && text.charAt(i) != 0xFFFD ? 1 : 0;
    }
    return invalid > valid && !isUtf8(head, 0, head.length)
        ? Charset.forName("windows-1252")
        : UTF_8;
  }

  /** The stream as UTF-8, without a byte order mark. */
  public static InputStream asUtf8(InputStream in, Charset charset) throws IOException {
    InputStream utf8 =
        charset.equals(UTF_8)
            ? in
            : ReaderInputStream.builder()
                .setReader(new InputStreamReader(in, decoder(charset)))
                .setCharset(UTF_8)
                .get();
    PushbackInputStream unmarked = new PushbackInputStream(utf8, 3);
    byte[] first = unmarked.readNBytes(3);
    if (!Arrays.equals(first, new byte[] {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF})) {
      unmarked.unread(first);
    }
    return unmarked;
  }

  /** One record's bytes as UTF-8. */
  public static byte[] asUtf8(byte[] bytes, Charset charset) {
    try {
      return decoder(charset).decode(ByteBuffer.wrap(bytes)).toString().getBytes(UTF_8);
    } catch (CharacterCodingException e) {
      throw new IllegalStateException("The decoder reports no errors", e);
    }
  }

  /** Whether a record from another encoding had bytes which that does not define. */
  public static boolean hasUndefined(Original record) {
    return new String(record.buffer(), record.from(), record.length(), UTF_8).contains(UNDEFINED);
  }

  private static CharsetDecoder decoder(Charset charset) {
    return charset
        .newDecoder()
        .onMalformedInput(CodingErrorAction.REPLACE)
        .onUnmappableCharacter(CodingErrorAction.REPLACE)
        .replaceWith(UNDEFINED);
  }

  public static boolean isUtf8(byte[] bytes, int from, int to) {
    return !UTF_8
        .newDecoder()
        .decode(ByteBuffer.wrap(bytes, from, to - from), CharBuffer.allocate(to - from), true)
        .isError();
  }
}
