package dev.latecomer.source;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;

import dev.latecomer.config.JobSpec;
import dev.latecomer.config.Settings;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.event.Event;
import dev.latecomer.event.Original;
import dev.latecomer.event.Reading;
import dev.latecomer.event.Unreadable;
import dev.latecomer.format.Layout;
import dev.latecomer.format.TimeFormat;
import dev.latecomer.format.ValueFormats;
import dev.latecomer.row.Json;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

class TopicValuesTest {
  private static final SourceSpec SOURCE =
      JobSpec.parse(
              new Settings(
                  Map.of(
                      "input",
                      "kafka://127.0.0.1:1/sales",
                      "timeField",
                      "time",
                      "keyField",
                      "shop",
                      "window",
                      "1m",
                      "watermarkDelay",
                      "0",
                      "allowedLateness",
                      "0"),
                  Map.of()))
          .sources()
          .get(0);

  private static byte[] value(String members) {
    return ("{\"time\":1706695200," + members.replace('\'', '"') + "}").getBytes(ISO_8859_1);
  }

  /** Reads a value with the layout that the sample gives, after that was stored and read back. */
  private static Reading read(String encoding, byte[] sample, byte[] value) throws IOException {
    Layout layout =
        Layout.jsonLines(encoding)
            .forTopic(encoding, SOURCE.fields().all(), List.of(Original.whole("", 0, sample)));
    return new TopicValues(
            SOURCE,
            Json.MAPPER.readValue(Json.bytes(layout), Layout.class),
            new ValueFormats(new TimeFormat("epochSeconds", false, true), null, List.of()))
        .read("sales-0", 7, value, OptionalLong.empty());
  }

  @Test
  void anotherCaseStandsInOnlyIfTheSampleLacksTheExactName() throws IOException {
    assertThat(((Event) read("UTF-8", value("'shop':'a'"), value("'Shop':'b'"))).key(), is(""));
    assertThat(((Event) read("UTF-8", value("'Shop':'a'"), value("'Shop':'b'"))).key(), is("b"));
  }

  @Test
  void valueWithUndefinedBytesIsAuditedAsItCame() throws IOException {
    byte[] value = value("'shop':'\u0081'");
    Unreadable bad = (Unreadable) read("windows-1252", value("'shop':'a'"), value);
    assertThat(bad.cause(), containsString("not valid windows-1252; set --encoding"));
    assertThat(bad.original().bytes(), is(value));
  }

  @Test
  void layoutOfFormatOneStillOpens() throws IOException {
    assertThat(
        Json.MAPPER.readValue(
            "{\"kind\":\"JSON_LINES\",\"encoding\":\"UTF-8\",\"delimiter\":\",\",\"header\":[],\"dataOffset\":0,\"dataLine\":1}",
            Layout.class),
        is(Layout.jsonLines("UTF-8")));
  }
}
