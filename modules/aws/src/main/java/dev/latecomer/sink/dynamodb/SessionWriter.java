package dev.latecomer.sink.dynamodb;

import static java.util.Objects.requireNonNull;

import dev.latecomer.problem.Patience;
import dev.latecomer.sink.item.Item;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.Put;
import software.amazon.awssdk.services.dynamodb.model.TransactWriteItem;

/**
 * Writes a session and removes its parts in one transaction. Each key has an item that counts its
 * changes, so a transaction holds only if what it read is still so.
 */
record SessionWriter(ItemTable table, String kind) {
  /** A transaction has up to 100 writes, with the count and the session. */
  private static final int MOST_REMOVALS = 98;

  private static final int ATTEMPTS = 200;

  void write(Item session, Map<String, AttributeValue> attributes) throws IOException {
    Map<String, AttributeValue> counter =
        Attributes.key(Attributes.partition("changes", session), "count");
    for (int failures = 0; failures < ATTEMPTS; ) {
      long changes = table.revisions(List.of(counter)).getOrDefault(counter, 0L);
      List<TransactWriteItem> writes = new ArrayList<>();
      for (String partition : List.of(kind, Attributes.WITHDRAWN)) {
        for (Map<String, AttributeValue> stored :
            table.neighbours(
                Attributes.partition(partition, session), session.start(), session.end())) {
          String[] window = requireNonNull(stored.get(Attributes.SORT)).s().split("/", 2);
          long start = Instant.parse(window[0]).toEpochMilli();
          long end = Instant.parse(window[1]).toEpochMilli();
          boolean isNewer = Attributes.revisionOf(stored) >= session.revision();
          boolean isPart = start >= session.start() && end <= session.end();
          if (isNewer
              && ((start <= session.start() && end >= session.end())
                  || (isPart && !session.isWithdrawn()))) {
            return;
          } else if (isPart
              && !isNewer
              && !ItemTable.keyOf(stored).equals(ItemTable.keyOf(attributes))) {
            writes.add(
                TransactWriteItem.builder()
                    .delete(delete -> delete.tableName(table.name()).key(ItemTable.keyOf(stored)))
                    .build());
          }
        }
      }
      // With more parts than fit, the session comes last, so that it is never stored beside one.
      boolean isLast = writes.size() <= MOST_REMOVALS;
      writes = new ArrayList<>(writes.subList(0, Math.min(writes.size(), MOST_REMOVALS)));
      if (isLast) {
        writes.add(
            TransactWriteItem.builder()
                .put(put -> put.tableName(table.name()).item(attributes))
                .build());
      }
      writes.add(TransactWriteItem.builder().put(count(counter, changes, attributes)).build());
      if (!table.transact(writes)) {
        Patience.pause(ThreadLocalRandom.current().nextLong(10L * ++failures));
      } else if (isLast) {
        return;
      }
    }
    throw new IOException(
        table.url()
            + " cancelled a write "
            + ATTEMPTS
            + " times; give it more capacity, and run the same command again");
  }

  private Put count(
      Map<String, AttributeValue> counter, long changes, Map<String, AttributeValue> session) {
    Map<String, AttributeValue> item = new HashMap<>(counter);
    item.put(Attributes.REVISION, Attributes.number(changes + 1));
    if (session.containsKey(Attributes.EXPIRY)) {
      item.put(Attributes.EXPIRY, session.get(Attributes.EXPIRY));
    }
    return Put.builder()
        .tableName(table.name())
        .item(item)
        .conditionExpression("attribute_not_exists(revision) OR revision = :seen")
        .expressionAttributeValues(Map.of(":seen", Attributes.number(changes)))
        .build();
  }
}
