package dev.latecomer.extension.counter;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.auto.service.AutoService;
import dev.latecomer.columnar.EventBlock;
import dev.latecomer.columnar.Original;
import dev.latecomer.config.Endpoint;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.connector.Connector;
import dev.latecomer.connector.Input;
import dev.latecomer.connector.LaneReader;
import dev.latecomer.connector.LaneStart;
import dev.latecomer.connector.Records;
import dev.latecomer.connector.Survey;
import dev.latecomer.format.Formats;
import dev.latecomer.format.MessageParser;
import dev.latecomer.plugin.Plugin;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.Cursor;
import dev.latecomer.store.SourcePlan;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * A connector in one package: counter://N is two lanes of N sales, in which every tenth is 20
 * seconds old.
 */
@AutoService(Plugin.class)
public final class CounterConnector implements Connector {
  @Override
  public String prefix() {
    return "counter:";
  }

  @Override
  public String example() {
    return "counter://N";
  }

  @Override
  public void checkSyntax(Endpoint endpoint) {
    if (!endpoint.url().matches("counter://\\d+")) {
      throw new UserError("write " + example());
    }
  }

  private static byte[] message(long offset) {
    return ("{\"time\":"
            + (1_704_067_200 + offset - (offset % 10 == 9 ? 20 : 0))
            + ",\"shop\":\"a\",\"amount\":"
            + offset
            + "}")
        .getBytes(UTF_8);
  }

  @Override
  public Optional<Survey> survey(SourceSpec source, Consumer<String> say) throws IOException {
    List<Original> sample = List.of(Original.whole("counter-0", 0, message(0)));
    var offsets =
        new SourcePlan.Offsets(0, Long.valueOf(source.input().substring("counter://".length())));
    return Optional.of(
        Survey.ofLog(
            source,
            new SourcePlan.LogPlan(
                Formats.detectMessages(source.input(), sample, source),
                List.of(offsets, offsets),
                null,
                0),
            source.input(),
            sample,
            say));
  }

  @Override
  public List<LaneStart> lanes(Input input) {
    return IntStream.range(0, input.plan().log().partitions().size())
        .mapToObj(i -> new LaneStart("counter-" + i, new Cursor(0, 0, 0)))
        .toList();
  }

  @Override
  public LaneReader read(Input input, int lane, Cursor from, long alreadyRead) {
    MessageParser parser =
        new MessageParser(input.source(), input.plan().log().layout(), input.plan().formats());
    long stop = input.plan().log().partitions().get(lane).stop();
    return new LaneReader() {
      private long next = from.offset();

      @Override
      public Records read(int most) {
        Records records = new Records(input.source(), most);
        while (next < stop && !records.events().isFull()) {
          parser.add(
              "counter-" + lane, next, message(next), EventBlock.NO_ARRIVAL, records.events());
          records.mark(0, ++next, 0);
        }
        parser.finish();
        return records.events().size() == 0 ? null : records;
      }

      @Override
      public void close() {}
    };
  }
}
