package dev.latecomer.format;

import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.empty;
import static org.hamcrest.Matchers.endsWith;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.latecomer.columnar.Original;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.connector.file.InputFiles;
import dev.latecomer.format.file.InputFile;
import dev.latecomer.format.value.Limits;
import dev.latecomer.problem.UserError;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonLayoutsTest extends InputTest {
  private static String sale(int amount) {
    return json("{" + TIME + ",'shop':'a','amount':" + amount + "}");
  }

  private static String sales(int count, String between) {
    return IntStream.range(0, count)
        .mapToObj(JsonLayoutsTest::sale)
        .collect(Collectors.joining(between));
  }

  private static List<String> expected(int count) {
    return IntStream.range(0, count).mapToObj(amount -> "a " + amount).toList();
  }

  /** The text with a sale for each digit after a dollar sign. */
  private static String with(String text) {
    return Pattern.compile("\\$(\\d)")
        .matcher(json(text))
        .replaceAll(at -> sale(Integer.parseInt(at.group(1))));
  }

  /** Each record as "line:tiebreak", read by one reader or by a new one each time. */
  private List<String> places(String text, boolean reopens) throws IOException {
    SourceSpec source = Samples.source(file(text));
    InputFile file = InputFiles.match(source.input()).get(0);
    List<String> places = new ArrayList<>();
    RecordFile records = RecordFile.open(file, source);
    for (Original record = records.next(); record != null; record = records.next()) {
      places.add(record.position() + ":" + record.tiebreak());
      if (reopens) {
        records.close();
        records = RecordFile.open(file, source, records.offset(), records.line());
      }
    }
    records.close();
    return places;
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " ", "\t "})
  void lineOfObjectsMayBeLongerThanARecord(String between) throws IOException {
    assertThat(values(sales(100_000, between)), is(expected(100_000)));
  }

  @Test
  void firstObjectOfALineKeepsItsIdentityAndTheOthersKeepTheirsAcrossAResume() throws IOException {
    String text = with("$0$1$2\r\n\n$3\n$4 $5");
    List<String> places = List.of("1:0", "1:41", "1:82", "3:0", "4:0", "4:210");
    assertThat(places(text, false), is(places));
    assertThat(places(text, true), is(places));
  }

  @Test
  void bracesInAStringDoNotEndAnObject() throws IOException {
    assertThat(
        values(with("{" + TIME + ",'o':{},'shop':'}{\\'x}{','amount':7}{}$1")),
        contains(is("}{\"x}{ 7"), startsWith("!1 it has no time"), is("a 1")));
  }

  @Test
  void damagedOrOversizedObjectDoesNotTakeTheRestOfItsLine() throws IOException {
    assertThat(
        values(with("$0{'sho$1$2{'x':'" + "x".repeat(2 * Limits.RECORD_BYTES) + "'}$3\nbad")),
        contains(
            is("a 0"),
            startsWith("!1 it is not valid JSON"),
            is("a 2"),
            startsWith("!1 the record is over"),
            is("a 3"),
            startsWith("!2 ")));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'Records':[$0,$1,$2]}",
        "{\n 'Records': [\n  $0,\n  $1,\n  $2\n ]\n}\n",
        "{'links':[{'to':'x]'}],'data':{'n':3,'items':[$0,$1,$2],'ids':[1,2]},'next':null}",
        "{'Records':[$0]}\n{'Records':[]}\n{'page':2,'Records':[$1,$2]}\n",
        "{'Records':[\n$0,\n$1,\n$2\n]}\n",
        "{'Records':[]}\n{'Records':[\n$0,\n$1,\n$2\n]}\n",
        "{'Records':[$0]}{'Records':[$1,$2]}",
        "[{'rows':[$0,$1]},{'rows':[$2]}]",
        "{'results':[{'rows':[$0,$1,$2]}]}",
        "{'a.b\\u0063':[$0,$1,$2]}",
        "{'time':1706699999,'events':[$0,$1,$2]}"
      })
  void onlyArrayWithTheTimeFieldHoldsTheRecords(String text) throws IOException {
    assertThat(values(with(text)), is(expected(3)));
    assertThat(places(with(text), true), is(places(with(text), false)));
    assertThat(Set.copyOf(places(with(text), false)), hasSize(3));
  }

  @Test
  void lineThatIsCutInsideAnArrayIsNoWrapper() throws IOException {
    assertThat(
        values(with("{'tags':[\n$0\n$1\n")), contains(startsWith("!1 "), is("a 0"), is("a 1")));
  }

  @Test
  void wrapperAndItsOtherArraysMayBeLongerThanARecord() throws IOException {
    String users = json("'users':[" + "{'name':'someone'},\n".repeat(300_000) + "{}]");
    String sales = json("'sales':[") + sales(100_000, ",\r\n") + ",bad]";
    List<String> values = values("{" + sales + "," + users + "}");
    assertThat(values.subList(0, 100_000), is(expected(100_000)));
    assertThat(values.subList(100_000, values.size()), contains(startsWith("!100000 ")));
    assertThat(values("{" + users + "," + sales + "}", "recordsAt=sales"), hasSize(100_001));
  }

  @Test
  void twoArraysWithTheTimeFieldAreRefusedHoweverFarApart() throws IOException {
    String both = with("{'orders':[$0],'refunds':[$1]}");
    assertThat(refusal(both), containsString("\"orders\", \"refunds\"; set --recordsAt"));
    assertThat(values(both, "recordsAt=refunds"), contains("a 1"));
    assertThat(values(both, "recordsAt=Orders"), contains("a 0"));
    assertThat(
        refusal(json("{'orders':[") + sales(50_000, ",") + with("],'refunds':[$1]}")),
        containsString("\"orders\", \"refunds\"; set --recordsAt"));
  }

  @Test
  void objectsWithTheirOwnTimeAreTheRecordsAndALoneOneIsWarnedOf() throws IOException {
    String order = with("{" + TIME + ",'shop':'b','amount':9,'lines':[$0,$1]}\n");
    assertThat(values(order + order), contains("b 9", "b 9"));
    assertThat(Samples.warnings(file(order + order)), is(empty()));
    assertThat(values(order), contains("b 9"));
    assertThat(Samples.warnings(file(order)), contains(containsString("set --recordsAt=lines")));
    assertThat(values(order + order, "recordsAt=lines"), contains("a 0", "a 1", "a 0", "a 1"));
  }

  @Test
  void whatHasNoSuchArrayIsAuditedAndACutFileRefused() throws IOException {
    assertThat(
        values(
            with("{'rows':[$0]}\n$7\nBad gateway\n{'rows':null}\n{'rows':[$1]}"), "recordsAt=rows"),
        contains(
            is("a 0"),
            startsWith("!2 this JSON has no array \"rows\""),
            startsWith("!3 "),
            startsWith("!4 "),
            is("a 1")));
    assertThat(refusal(with("{'rows':[$0]}"), "recordsAt=row"), endsWith("arrays are \"rows\""));
    assertThat(refusal(with("{'rows':[$0,$1")), containsString("cut short"));
    assertThat(refusal(with("{'rows':[$0,$1]")), containsString("cut short"));
  }

  @Test
  void recordsAtIsRefusedWhereItCannotWork() {
    String csv = "time,shop,amount\n1706695200,a,1\n";
    assertThat(refusal(csv, "recordsAt=rows"), containsString("leave it out for CSV"));
    assertThat(refusal(csv, "recordsAt=rows", "delimiter=,"), containsString("input is CSV"));
    assertThat(
        assertThrows(
                UserError.class,
                () -> Samples.source(dir, "input=kafka://127.0.0.1:1/sales", "recordsAt=rows"))
            .getMessage(),
        containsString("--recordsAt is for files"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "inputFormat=json delimiter=;",
        "inputFormat=json columns=a,b",
        "escape=backslash"
      })
  void optionThatDoesNothingIsWarnedOf(String options) throws IOException {
    assertThat(
        Samples.warnings(file(sale(1)), options.split(" ")),
        contains(containsString(options.replaceAll(".* |=[^=]*$", "") + " has no effect")));
  }
}
