package dev.latecomer.scenario;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.contains;

import dev.latecomer.join.CombineJoined;
import dev.latecomer.join.JoinAsOf;
import dev.latecomer.time.Stamped;
import dev.latecomer.time.StampedCoder;
import dev.latecomer.window.WindowPolicy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.beam.sdk.Pipeline;
import org.apache.beam.sdk.PipelineResult;
import org.apache.beam.sdk.coders.KvCoder;
import org.apache.beam.sdk.coders.StringUtf8Coder;
import org.apache.beam.sdk.coders.VarLongCoder;
import org.apache.beam.sdk.io.Read;
import org.apache.beam.sdk.transforms.Filter;
import org.apache.beam.sdk.transforms.FlatMapElements;
import org.apache.beam.sdk.transforms.SerializableFunction;
import org.apache.beam.sdk.transforms.Sum;
import org.apache.beam.sdk.transforms.windowing.FixedWindows;
import org.apache.beam.sdk.values.KV;
import org.apache.beam.sdk.values.PCollection;
import org.apache.beam.sdk.values.TypeDescriptor;
import org.joda.time.Duration;
import org.joda.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Looks for keys and values in Flink's savepoints. At each of the source's seconds there is an
 * impression of a new ad, a click on it, a click on no known ad, and a new price for one key. The
 * number in a name is its time, and at 11 the first stray click's impression comes late.
 */
class JoinStateTest {
  private static final Duration FIVE = Duration.standardSeconds(5);
  private static final WindowPolicy POLICY =
      WindowPolicy.of(FixedWindows.of(Duration.standardSeconds(10)), FIVE);

  @TempDir Path folder;

  @Test
  void lateRowCorrectsARestoredResultAndStateIsFreedOnceNothingCanNeedIt() throws Exception {
    Path first = run(3, seen -> seen.await("clicks 0 2 ON_TIME"));
    assertThat(
        namesIn(first),
        contains(
            "ad@1",
            "ad@11",
            "ad@2",
            "price@1",
            "price@11",
            "price@2",
            "stray@1",
            "stray@11",
            "stray@2"));

    Path second =
        run(
            5,
            seen -> {
              seen.await("clicks 0 3 LATE");
              SecondsSource.release(7);
              seen.await(
                  "clicks 0 3 LATE",
                  "clicks 0 3 FINAL",
                  "clicks 10 3 FINAL",
                  "clicks 40 1 FINAL",
                  "never stray@2",
                  "never stray@11",
                  "never stray@11",
                  "never stray@12",
                  "never stray@41");
            },
            new FlinkStream(folder, 1).restoreOption(first));
    // The last price but one still holds for the seconds before 100.
    assertThat(namesIn(second), contains("ad@100", "price@100", "price@41", "stray@100"));
  }

  private Path run(int numbers, Consumer<Seen> check, String... options) throws Exception {
    SecondsSource.release(numbers);
    Pipeline pipeline = new FlinkStream(folder, 1).newPipeline(options);
    PCollection<Long> places = pipeline.apply("Read", Read.from(new SecondsSource()));
    var impressions =
        side(
            places,
            "Impressions",
            at -> at == 11 ? List.of("ad@11", "stray@1") : List.of("ad@" + at));
    var prices = side(places, "Prices", at -> List.of("price@" + at));
    var coder = KvCoder.of(StringUtf8Coder.of(), VarLongCoder.of());
    var shown =
        side(places, "Clicks", at -> List.of("ad@" + at, "stray@" + at))
            .apply(
                "Shown",
                JoinAsOf.of(
                        impressions,
                        POLICY,
                        (KV<String, String> click) -> click.getKey(),
                        (click, impression) -> KV.of("", 1L),
                        coder)
                    .withValidFor(FIVE));
    var priced =
        shown.then(
            "Priced", JoinAsOf.of(prices, POLICY, KV::getKey, (click, price) -> click, coder));
    Seen seen = new Seen();
    seen.collect("never", shown.neverMatched(), click -> click.value().getKey());
    var sums = priced.apply("Sum", CombineJoined.perKey(Sum.ofLongs()));
    seen.collect(
        "clicks",
        sums.apply(
            "Certain", Filter.by(sum -> sum.isFinal() || sum.window().start().getMillis() == 0)),
        Seen::result);

    PipelineResult job = pipeline.run();
    Path savepoint;
    try {
      check.accept(seen);
    } finally {
      savepoint = FlinkStream.stopWithSavepoint(job, folder.resolve("savepoints"));
    }
    return savepoint;
  }

  private static PCollection<Stamped<KV<String, String>>> side(
      PCollection<Long> places, String name, SerializableFunction<Long, List<String>> namesAt) {
    return places
        .apply(
            name,
            FlatMapElements.into(new TypeDescriptor<Stamped<KV<String, String>>>() {})
                .via(
                    (Long place) ->
                        namesAt.apply(SecondsSource.at(place)).stream()
                            .map(one -> stamped(one, place))
                            .toList()))
        .setCoder(StampedCoder.of(KvCoder.of(StringUtf8Coder.of(), StringUtf8Coder.of())));
  }

  private static Stamped<KV<String, String>> stamped(String name, long place) {
    return Stamped.of(
        KV.of(name.startsWith("price") ? "" : name, name),
        Instant.ofEpochSecond(Long.parseLong(name.substring(name.indexOf('@') + 1))),
        SecondsSource.timeAt(place).plus(1));
  }

  private static Set<String> namesIn(Path savepoint) throws Exception {
    Pattern name = Pattern.compile("(ad|stray|price)@(100|41|12|11|2|1)");
    Set<String> names = new TreeSet<>();
    try (Stream<Path> files = Files.list(savepoint)) {
      for (Path file : files.toList()) {
        name.matcher(Files.readString(file, ISO_8859_1))
            .results()
            .forEach(found -> names.add(found.group()));
      }
    }
    return names;
  }
}
