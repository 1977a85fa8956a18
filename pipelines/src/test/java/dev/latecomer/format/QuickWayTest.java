package dev.latecomer.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.is;

import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.Original;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.connector.Survey;
import dev.latecomer.store.SourcePlan;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Whatever the quick way takes, it reads as the long way does. */
class QuickWayTest {
  private static final String EDITS = "\"\"\\{}[],,:;. -+e019Nn\t\r\n\u001f\u00e9\u00c3\u00a5";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          time,note,shop,amount,id | 1706695200,"a, b",oslo,12.50,7         | decimalMark=point
          time;note;shop;amount;id | 1706695200;x;"New York";1234567,8;     | decimalMark=comma
          time,note,shop,amount,id | 1706695200,x,,5,abc                    | keyField=shop,note idField=id,shop
                                   | {"time":1706695200,"shop":"oslo", "amount":-10.50,"id":"7"} | decimalMark=point
                                   | {"time":"1706695200","shop":3,"note":"","amount":"1,5","id":7} | decimalMark=comma
          """)
  void forAnyEditOfARecord(String header, String line, String options, @TempDir Path dir)
      throws IOException {
    Random random = new Random(5);
    StringBuilder text =
        new StringBuilder((header == null ? "" : header + "\n") + (line + "\n").repeat(100));
    for (int i = 0; i < 20_000; i++) {
      StringBuilder record = new StringBuilder(line);
      for (int edits = random.nextInt(3); edits > 0; edits--) {
        int at = random.nextInt(record.length());
        int edit = random.nextInt(EDITS.length() - 1);
        record.replace(at, at + random.nextInt(2), EDITS.substring(edit, edit + random.nextInt(3)));
      }
      text.append(record).append(random.nextInt(5) == 0 ? "\r\n" : "\n");
    }
    Path path = Files.write(dir.resolve("in"), text.toString().getBytes(ISO_8859_1));
    SourceSpec source =
        Samples.source(
            path, ("encoding=UTF-8 timeFormat=epochSeconds idField=id " + options).split(" "));
    SourcePlan plan = Survey.of(source, said -> {}).plan();
    EventParser parser = new EventParser(source, plan.formats());
    int events = 0;
    try (RecordFile quick = RecordFile.open(plan.files().get(0), source);
        RecordFile slow = RecordFile.open(plan.files().get(0), source)) {
      for (Original record = slow.next(); record != null; record = slow.next()) {
        EventBlock both = new EventBlock(2, 1);
        parser.add(slow.fields(), record, EventBlock.NO_ARRIVAL, both);
        assertThat(quick.addNext(parser, both), is(true));
        parser.finish();
        assertThat(encoded(both, 1), is(encoded(both, 0)));
        assertThat(List.of(quick.offset(), quick.line()), is(List.of(slow.offset(), slow.line())));
        events += both.fault(0) == null ? 1 : 0;
      }
      byte[] ordinary = (line + "\n" + " ".repeat(10)).getBytes(ISO_8859_1);
      assertThat(
          header == null
              || quick.fields().findPlain(ordinary, 0, ordinary.length, parser.bounds())
                  == line.length(),
          is(true));
    }
    assertThat(events, greaterThan(7000));
  }

  private static String encoded(EventBlock block, int row) {
    ByteWriter bytes = new ByteWriter();
    block.write(row, -1, bytes);
    return new String(bytes.toByteArray(), ISO_8859_1);
  }
}
