package dev.latecomer.sink.item;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.latecomer.sink.Shape;
import dev.latecomer.sink.Unfit;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * A row as a key-value store keeps it. An audit record's key is its id, its window is empty, and
 * its revision is the time of its resolution.
 *
 * @param key the source and the key's values, with # between them, and a backslash before any # or
 *     backslash in them
 * @param expiresAt in epoch milliseconds, or 0 for never
 */
public record Item(
    String line,
    ObjectNode row,
    String key,
    long start,
    long end,
    long revision,
    boolean isWithdrawn,
    long expiresAt) {
  private static final Instant FIRST = Instant.parse("0001-01-01T00:00:00Z");
  private static final Instant LAST = Instant.parse("9999-12-31T23:59:59.999Z");

  /** A result expires this long after its window's end, and a record after it is written. */
  public static Item of(String line, Shape shape, @Nullable Duration expiry) throws Unfit {
    ObjectNode row = Unfit.unlessRow(line);
    if (shape.isAudit()) {
      JsonNode resolution = row.path("resolution");
      long revision =
          resolution.hasNonNull("at")
              ? time(resolution, "at")
              : resolution.hasNonNull("outcome") ? 1 : 0;
      return new Item(
          line,
          row,
          row.path("id").asText(),
          0,
          0,
          revision,
          false,
          after(System.currentTimeMillis(), expiry));
    }
    List<String> parts = new ArrayList<>();
    if (!row.path("source").asText("").isEmpty()) {
      parts.add(row.get("source").asText());
    }
    shape.columns().stream()
        .filter(column -> column.path().get(0).equals("key"))
        .forEach(column -> parts.add(Objects.requireNonNullElse(column.in(row), "")));
    long end = time(row, "windowEnd");
    return new Item(
        line,
        row,
        parts.stream()
            .map(part -> part.replace("\\", "\\\\").replace("#", "\\#"))
            .collect(Collectors.joining("#")),
        time(row, "windowStart"),
        end,
        row.path("revision").asLong(),
        row.path("count").asLong(-1) == 0,
        after(end, expiry));
  }

  /** Hashing all of a row would cost as much as writing it. */
  @Override
  public int hashCode() {
    return 31 * key.hashCode() + Long.hashCode(start);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Item item
        && key.equals(item.key)
        && start == item.start
        && line.equals(item.line);
  }

  private static long after(long time, @Nullable Duration expiry) {
    return expiry == null ? 0 : Math.max(1, time + expiry.toMillis());
  }

  private static long time(JsonNode row, String name) throws Unfit {
    return Shape.timeWithin(row.path(name).asText(), FIRST, LAST)
        .orElseThrow(() -> new Unfit(name + " is outside the years 1 to 9999"))
        .toEpochMilli();
  }
}
