package dev.latecomer.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.emptyString;
import static org.hamcrest.Matchers.equalTo;
import static org.hamcrest.Matchers.not;

import dev.latecomer.config.Durations;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.event.Original;
import dev.latecomer.problem.UserError;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** For Jazzer, through src/test/fuzz: any failure but a clear error is a finding. */
public final class FuzzTarget {
  private static final SourceSpec SOURCE = Samples.source(Path.of("unused"));
  private static final List<TimeParser> TIMES =
      TimeFormat.NAMES.stream()
          .map(name -> new TimeFormat(name, false, false).parser(ZoneId.of("Europe/Oslo")))
          .toList();

  private FuzzTarget() {}

  /** Jazzer instruments classes as they load, which would count against the first input's time. */
  public static void fuzzerInitialize() throws IOException {
    fuzzerTestOneInput("time,shop,amount\n2024-01-31T10:00:00Z,a,1\n".getBytes(UTF_8));
  }

  public static void fuzzerTestOneInput(byte[] bytes) throws IOException {
    String text = new String(bytes, UTF_8);
    TIMES.forEach(parser -> TimeDetector.reads(parser, text));
    try {
      Durations.parse(text);
    } catch (IllegalArgumentException e) {
      assertThat(e.getClass(), equalTo(IllegalArgumentException.class));
    }
    try {
      Numbers.parse(text, NumberStyle.values()[bytes.length % 4]);
    } catch (BadValue e) {
      assertThat(e.reason(), not(emptyString()));
    }
    try {
      readAsFile(bytes);
    } catch (BadValue | UserError e) {
      assertThat(e.getMessage(), not(emptyString()));
    }
  }

  private static void readAsFile(byte[] bytes) throws IOException, BadValue {
    Layout layout = LayoutDetector.detect("in", bytes, SOURCE.format(), SOURCE.fields());
    InputStream in =
        Encodings.asUtf8(new ByteArrayInputStream(bytes), Charset.forName(layout.encoding()));
    in.skipNBytes(layout.dataOffset());
    Splitter splitter = layout.splitter();
    Fields fields = layout.fields(splitter, SOURCE.fields().all(), name -> false);
    var scanner = new RecordScanner("in", in, splitter, 0, 1);
    var detector = new FormatDetector(SOURCE);
    List<Original> records = new ArrayList<>();
    for (Original record = scanner.next(); record != null; record = scanner.next()) {
      detector.observe(layout, fields, record);
      records.add(record);
    }
    var parser = new EventParser(SOURCE, detector.result("in"));
    records.forEach(record -> parser.parse(fields, record, OptionalLong.empty()));
  }
}
