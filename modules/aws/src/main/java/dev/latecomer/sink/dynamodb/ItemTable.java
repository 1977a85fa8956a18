package dev.latecomer.sink.dynamodb;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.latecomer.aws.AwsService;
import dev.latecomer.problem.Futures;
import dev.latecomer.problem.Patience;
import dev.latecomer.problem.UserError;
import dev.latecomer.sink.Shape;
import dev.latecomer.store.Visitor;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.dynamodb.model.AttributeValue;
import software.amazon.awssdk.services.dynamodb.model.ConditionalCheckFailedException;
import software.amazon.awssdk.services.dynamodb.model.DeleteItemRequest;
import software.amazon.awssdk.services.dynamodb.model.KeySchemaElement;
import software.amazon.awssdk.services.dynamodb.model.KeyType;
import software.amazon.awssdk.services.dynamodb.model.KeysAndAttributes;
import software.amazon.awssdk.services.dynamodb.model.PutItemRequest;
import software.amazon.awssdk.services.dynamodb.model.ScalarAttributeType;
import software.amazon.awssdk.services.dynamodb.model.ScanRequest;
import software.amazon.awssdk.services.dynamodb.model.ScanResponse;
import software.amazon.awssdk.services.dynamodb.model.TableDescription;

/** The calls to one table. Every read is strongly consistent. */
record ItemTable(String url) {
  private static final AwsService<DynamoDbClient> DYNAMO =
      new AwsService<>(address -> AwsService.build(DynamoDbClient.builder(), address));
  private static final int MOST_KEYS_IN_A_READ = 100;

  /** A conditional write cannot be batched, so several are made at once. */
  private static final ExecutorService THREADS =
      Executors.newFixedThreadPool(
          16, new ThreadFactoryBuilder().setDaemon(true).setNameFormat("dynamodb-%d").build());

  String name() {
    return url.substring("dynamodb://".length());
  }

  /** Makes each kind of call, in a way that changes nothing, so that a missing permission shows. */
  void check(boolean mustExpire) throws IOException {
    TableDescription table =
        call(client -> client.describeTable(to -> to.tableName(name()))).table();
    if (!table.keySchema().stream()
            .collect(Collectors.toMap(KeySchemaElement::attributeName, KeySchemaElement::keyType))
            .equals(Map.of(Attributes.PARTITION, KeyType.HASH, Attributes.SORT, KeyType.RANGE))
        || table.attributeDefinitions().stream()
            .filter(one -> one.attributeName().matches("pk|sk"))
            .anyMatch(one -> one.attributeType() != ScalarAttributeType.S)) {
      throw new UserError(
          url
              + " needs the partition key pk and the sort key sk, both strings; name a table that"
              + " has them");
    }
    if (mustExpire) {
      var expiry =
          call(client -> client.describeTimeToLive(to -> to.tableName(name())))
              .timeToLiveDescription();
      if (!Attributes.EXPIRY.equals(expiry.attributeName())
          || !expiry.timeToLiveStatusAsString().startsWith("ENABL")) {
        throw new UserError(
            url
                + " would not remove what expires; turn on its time to live for the attribute"
                + " expiresAt, or remove expireAfter");
      }
    }
    Map<String, AttributeValue> none = Attributes.key("check", "check");
    ifAllowed(
        client ->
            client.putItem(
                to -> to.tableName(name()).item(none).conditionExpression("attribute_exists(pk)")));
    removeBelow(none, 0);
    items(List.of(none));
  }

  /**
   * Puts it unless the table has a higher revision, or has the same one and lacks none of what a
   * job adds.
   */
  void put(Map<String, AttributeValue> item) throws IOException {
    var request =
        PutItemRequest.builder()
            .tableName(name())
            .item(item)
            .conditionExpression(
                "attribute_not_exists(revision) OR revision < :given"
                    + (item.containsKey(Shape.WRITTEN_AT)
                        ? " OR (revision = :given AND attribute_not_exists(writtenAt))"
                        : ""))
            .expressionAttributeValues(
                Map.of(":given", requireNonNull(item.get(Attributes.REVISION))));
    ifAllowed(client -> client.putItem(request.build()));
  }

  void removeBelow(Map<String, AttributeValue> key, long revision) throws IOException {
    var request =
        DeleteItemRequest.builder()
            .tableName(name())
            .key(key)
            .conditionExpression("revision < :given")
            .expressionAttributeValues(Map.of(":given", Attributes.number(revision)));
    ifAllowed(client -> client.deleteItem(request.build()));
  }

  /** Those that exist, by their keys. */
  Map<Map<String, AttributeValue>, Map<String, AttributeValue>> items(
      List<Map<String, AttributeValue>> keys) throws IOException {
    Map<Map<String, AttributeValue>, Map<String, AttributeValue>> found = new HashMap<>();
    for (List<Map<String, AttributeValue>> some : Lists.partition(keys, MOST_KEYS_IN_A_READ)) {
      var left =
          Map.of(name(), KeysAndAttributes.builder().keys(some).consistentRead(true).build());
      while (!left.isEmpty()) {
        Map<String, KeysAndAttributes> asked = left;
        var reply = call(client -> client.batchGetItem(to -> to.requestItems(asked)));
        reply
            .responses()
            .getOrDefault(name(), List.of())
            .forEach(item -> found.put(Attributes.keyOf(item), item));
        // A busy table answers for only some.
        left = reply.unprocessedKeys();
        Patience.pause(left.isEmpty() ? 0 : 100);
      }
    }
    return found;
  }

  /** One page of a kind's items: the first, or the one after another. */
  ScanResponse scan(String kind, @Nullable ScanResponse after, @Nullable Integer most)
      throws IOException {
    var request =
        ScanRequest.builder()
            .tableName(name())
            .consistentRead(true)
            .filterExpression("begins_with(pk, :kind)")
            .expressionAttributeValues(Map.of(":kind", AttributeValue.fromS(kind + "#")))
            .exclusiveStartKey(after == null ? null : after.lastEvaluatedKey())
            .limit(most);
    return call(client -> client.scan(request.build()));
  }

  <T> T call(Function<DynamoDbClient, T> call) throws IOException {
    return DYNAMO.call(url, call);
  }

  private void ifAllowed(Function<DynamoDbClient, ?> write) throws IOException {
    try {
      DYNAMO.call(url, ConditionalCheckFailedException.class::isInstance, write);
    } catch (ConditionalCheckFailedException e) {
      // The table has something newer.
    }
  }

  static <T> void atOnce(Collection<T> all, Visitor<T> write) throws IOException {
    List<Future<?>> writes = new ArrayList<>();
    try {
      for (T one : all) {
        writes.add(
            THREADS.submit(
                () -> {
                  write.visit(one);
                  return true;
                }));
      }
      for (Future<?> one : writes) {
        Futures.await(one);
      }
    } finally {
      writes.forEach(one -> one.cancel(true));
    }
  }
}
