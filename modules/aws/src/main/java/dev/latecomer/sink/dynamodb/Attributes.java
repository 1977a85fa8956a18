package dev.latecomer.sink.dynamodb;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.latecomer.sink.Shape;
import dev.latecomer.sink.Unfit;
import dev.latecomer.sink.item.Item;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;

/** An item's attributes, within DynamoDB's limits. */
final class Attributes {
  static final String PARTITION = "pk";
  static final String SORT = "sk";
  static final String REVISION = "revision";
  static final String EXPIRY = "expiresAt";

  /**
   * What the partition keys of withdrawn rows start with. They keep a lower revision from coming
   * back.
   */
  static final String WITHDRAWN = "withdrawn";

  private static final int MOST_KEY_BYTES = 2048;
  private static final int MOST_ITEM_BYTES = 400 * 1024;
  private static final int MOST_DIGITS = 38;
  private static final DateTimeFormatter SORTABLE =
      DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
          .withZone(ZoneOffset.UTC);

  private Attributes() {}

  private static String partition(String kind, Item item) {
    return kind + "#" + item.key();
  }

  private static String time(long millis) {
    return SORTABLE.format(Instant.ofEpochMilli(millis));
  }

  static Map<String, AttributeValue> key(String partition, String sort) {
    return Map.of(PARTITION, AttributeValue.fromS(partition), SORT, AttributeValue.fromS(sort));
  }

  static Map<String, AttributeValue> key(String kind, Item item) {
    return key(
        partition(kind, item),
        item.end() == item.start() ? "record" : time(item.start()) + "/" + time(item.end()));
  }

  static AttributeValue number(long value) {
    return AttributeValue.fromN(Long.toString(value));
  }

  static Map<String, AttributeValue> keyOf(Map<String, AttributeValue> item) {
    return key(requireNonNull(item.get(PARTITION)).s(), requireNonNull(item.get(SORT)).s());
  }

  /** The columns' values as text. */
  static Map<String, String> valuesOf(Map<String, AttributeValue> item, Shape shape) {
    Map<String, String> values = new HashMap<>();
    item.forEach(
        (name, value) ->
            Stream.of(value.s(), value.n(), value.bool())
                .filter(Objects::nonNull)
                .forEach(one -> values.put(name, one.toString())));
    values.keySet().retainAll(shape.names());
    return values;
  }

  static long revisionOf(Map<String, AttributeValue> stored) {
    return stored.containsKey(REVISION) ? Long.parseLong(stored.get(REVISION).n()) : -1;
  }

  static Map<String, AttributeValue> of(Item item, Shape shape) throws Unfit {
    if (partition(WITHDRAWN, item).getBytes(UTF_8).length > MOST_KEY_BYTES) {
      throw new Unfit("its key is longer than DynamoDB's 2,048 bytes");
    }
    Map<String, AttributeValue> all =
        new HashMap<>(key(item.row().isWithdrawn() ? WITHDRAWN : shape.kind().toString(), item));
    for (Shape.Column column :
        item.row().isWithdrawn() ? List.<Shape.Column>of() : shape.columns()) {
      String text = column.name().equals(Shape.KEY_ID) ? null : column.in(item.row().json);
      if (text != null) {
        all.put(
            column.name(),
            switch (column.type()) {
              case TEXT, TIME, DATE -> AttributeValue.fromS(text);
              case BOOLEAN -> AttributeValue.fromBool(Boolean.valueOf(text));
              case INTEGER, DECIMAL -> exactly(column.name(), text);
            });
      }
    }
    all.put(REVISION, number(item.revision()));
    if (item.expiresAt() != 0) {
      all.put(EXPIRY, number(Math.floorDiv(item.expiresAt() + 999, 1000)));
    }
    // A number takes at most 21 bytes.
    long bytes = all.keySet().stream().mapToLong(String::length).sum();
    for (AttributeValue value : all.values()) {
      bytes += value.s() == null ? 21 : value.s().getBytes(UTF_8).length;
    }
    if (bytes > MOST_ITEM_BYTES) {
      throw new Unfit("it is larger than DynamoDB's 400 KB");
    }
    return all;
  }

  private static AttributeValue exactly(String column, String text) throws Unfit {
    try {
      BigDecimal number = new BigDecimal(text).stripTrailingZeros();
      int exponent = number.precision() - number.scale() - 1;
      if (number.precision() > MOST_DIGITS || exponent < -130 || exponent > 125) {
        throw new Unfit(column + " does not fit DynamoDB's numbers, which have 38 digits");
      }
      return AttributeValue.fromN(number.toPlainString());
    } catch (NumberFormatException e) {
      throw new Unfit(column + " is not a number");
    }
  }
}
