package dev.latecomer.aggregator;

import static java.util.Objects.requireNonNull;

import dev.latecomer.columnar.ByteReader;
import dev.latecomer.columnar.ByteWriter;
import dev.latecomer.columnar.NaturalOrder;
import dev.latecomer.columnar.OriginalColumn;
import dev.latecomer.columnar.StampedBlock;
import dev.latecomer.measure.Accumulators;
import dev.latecomer.measure.Values;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The value of one event in each slot, chosen by event time, and then by source, lane and position.
 *
 * <p>A row stores that event's place as {@code [time, source, lane, position, sequence]}.
 */
final class FirstOrLast implements Accumulators {
  /** Text that a number prints back as, so that 007 stays text. */
  private static final Pattern NUMERAL =
      Pattern.compile("(?!-[0.]*$)-?(0|[1-9]\\d{0,37})(\\.\\d{1,38})?");

  /**
   * The lane is a file's or a partition's name, so a file that came late sorts where it belongs.
   */
  private record Event(
      long time, long source, String lane, long position, long sequence, Object value) {}

  private static final Comparator<Event> ORDER =
      Comparator.comparingLong(Event::time)
          .thenComparingLong(Event::source)
          .thenComparing(Event::lane, NaturalOrder::compare)
          .thenComparingLong(Event::position)
          .thenComparingLong(Event::sequence);

  private final int direction;
  private @Nullable Event[] events;

  FirstOrLast(int slots, int direction) {
    this.direction = direction;
    this.events = new Event[slots];
  }

  @Override
  public void resize(int slots) {
    events = Arrays.copyOf(events, slots);
  }

  @Override
  public void add(Values values, int[] rows, int[] slots) {
    StampedBlock block = values.block();
    for (int step = 0; step < rows.length; step++) {
      // Rows are nearly in order of time, so from this end most of them lose at once.
      int i = direction < 0 ? step : rows.length - 1 - step;
      int row = rows[i];
      long time = block.events().time(row);
      Event kept = events[slots[i]];
      if (!values.isNull(row) && (kept == null || direction * Long.compare(time, kept.time) >= 0)) {
        OriginalColumn originals = block.events().originals();
        offer(
            slots[i],
            new Event(
                time,
                block.lane() >> Integer.SIZE,
                originals.lane(row),
                originals.position(row),
                block.sequence(row),
                requireNonNull(values.get(row))));
      }
    }
  }

  private void offer(int slot, @Nullable Event rival) {
    Event kept = events[slot];
    if (rival != null && (kept == null || direction * ORDER.compare(rival, kept) > 0)) {
      events[slot] = rival;
    }
  }

  @Override
  public void merge(int slot, Accumulators other, int otherSlot) {
    offer(slot, ((FirstOrLast) other).events[otherSlot]);
  }

  @Override
  public void write(int slot, ByteWriter out) {
    Event event = events[slot];
    out.put(event == null ? 0 : event.value instanceof String ? 1 : 2);
    if (event != null) {
      out.writeText(event.value.toString());
      out.writeLong(event.time);
      out.writeLong(event.source);
      out.writeText(event.lane);
      out.writeLong(event.position);
      out.writeLong(event.sequence);
    }
  }

  @Override
  public void read(int slot, ByteReader in) {
    int kind = in.get();
    if (kind != 0) {
      Object value = kind == 1 ? in.readText() : new BigDecimal(in.readText());
      events[slot] =
          new Event(
              in.readLong(), in.readLong(), in.readText(), in.readLong(), in.readLong(), value);
    }
  }

  @Override
  public @Nullable Object value(int slot) {
    Event event = events[slot];
    return event == null
        ? null
        : event.value instanceof String text && NUMERAL.matcher(text).matches()
            ? new BigDecimal(text)
            : event.value;
  }

  @Override
  public List<?> state(int slot) {
    Event event = events[slot];
    return event == null
        ? List.of()
        : List.of(
            BigDecimal.valueOf(event.time),
            BigDecimal.valueOf(event.source),
            event.lane,
            BigDecimal.valueOf(event.position),
            BigDecimal.valueOf(event.sequence));
  }

  @Override
  public void restore(int slot, Object value, List<?> state) {
    events[slot] =
        new Event(
            whole(state, 0),
            whole(state, 1),
            (String) state.get(2),
            whole(state, 3),
            whole(state, 4),
            value);
  }

  private static long whole(List<?> state, int index) {
    return ((BigDecimal) state.get(index)).longValueExact();
  }
}
