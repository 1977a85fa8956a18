package dev.latecomer.sink.item;

import com.fasterxml.jackson.databind.JsonNode;
import dev.latecomer.sink.Shape;
import dev.latecomer.sink.SinkRow;
import dev.latecomer.sink.Unfit;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A row as a key-value store keeps it. An audit record's key is its id, its window is empty, and
 * its revision is the time of its resolution.
 *
 * @param key the source and the key's values, with # between them, and a backslash before any # or
 *     backslash in them
 * @param expiresAt in epoch milliseconds, or 0 for never
 */
public record Item(SinkRow row, String key, long start, long end, long revision, long expiresAt) {
  /** A result expires this long after its window's end, and a record after it is written. */
  static Item of(SinkRow row, Shape shape, Optional<Duration> expiry) throws Unfit {
    JsonNode json = row.json;
    if (shape.isAudit()) {
      JsonNode resolution = json.path("resolution");
      long revision =
          resolution.hasNonNull("at")
              ? time(resolution, "at")
              : resolution.hasNonNull("outcome") ? 1 : 0;
      long expiresAt = after(System.currentTimeMillis(), expiry);
      return new Item(row, json.path("id").asText(), 0, 0, revision, expiresAt);
    }
    Stream<String> values =
        shape.columns().stream()
            .filter(Shape.Column::isKey)
            .map(column -> Objects.requireNonNullElse(column.in(json), ""));
    String key =
        Stream.concat(
                Stream.of(json.path("source").asText("")).filter(source -> !source.isEmpty()),
                values)
            .map(part -> part.replace("\\", "\\\\").replace("#", "\\#"))
            .collect(Collectors.joining("#"));
    long end = time(json, "windowEnd");
    long revision = json.path("revision").asLong();
    return new Item(row, key, time(json, "windowStart"), end, revision, after(end, expiry));
  }

  private static long after(long time, Optional<Duration> expiry) {
    return expiry.isEmpty() ? 0 : Math.max(1, time + expiry.get().toMillis());
  }

  private static long time(JsonNode row, String name) throws Unfit {
    return Shape.time(name, row.path(name).asText()).toEpochMilli();
  }
}
