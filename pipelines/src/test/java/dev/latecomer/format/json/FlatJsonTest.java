package dev.latecomer.format.json;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;

import dev.latecomer.columnar.Original;
import dev.latecomer.format.value.BadValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class FlatJsonTest {
  private static final String RECORD =
      "{\"time\":\"2024-01-01T00:00:00Z\", \"Shop\" :"
          + " \"oslo\",\"shop\":true,\"amount\":-10.50,\"id\":null,\"n\":0,\"id\":false}";
  private static final byte[] EDITS = "\"\\{}[],:. -+e019tn\t\u007f\u00e9\0".getBytes(ISO_8859_1);
  private static final List<String> WANTED = List.of("time", "shop", "amount", "id", "n", "absent");

  @Test
  void givesWhatJacksonGivesForAnyEditOfARecord() {
    Random random = new Random(3);
    JsonFields fields = JsonFields.forLooking(WANTED);
    FlatJson flat = new FlatJson();
    int taken = 0;
    for (int round = 0; round < 30_000; round++) {
      StringBuilder text = new StringBuilder(RECORD);
      for (int edits = random.nextInt(3); edits > 0; edits--) {
        int at = random.nextInt(text.length());
        text.replace(
            at,
            at + random.nextInt(3),
            new String(EDITS, random.nextInt(EDITS.length), random.nextInt(2), ISO_8859_1));
      }
      if (flat.scan(record(text)) > 0) {
        taken++;
        // A leading tab changes no meaning, and sends the record to Jackson.
        assertThat(flat.scan(record("\t" + text)), is(0));
        assertThat(text.toString(), read(fields, text), is(read(fields, "\t" + text)));
      }
    }
    assertThat(taken, is(greaterThan(15_000)));
  }

  private static Original record(CharSequence text) {
    return Original.whole("", 0, text.toString().getBytes(ISO_8859_1));
  }

  private static List<String> read(JsonFields fields, CharSequence text) {
    List<String> values = new ArrayList<>();
    try {
      fields.load(record(text));
      for (int i = 0; i < WANTED.size(); i++) {
        values.add(fields.text(i) + " " + fields.has(i) + " " + fields.isTypedNumber(i));
      }
    } catch (BadValue e) {
      values.add(e.reason());
    }
    return values;
  }
}
