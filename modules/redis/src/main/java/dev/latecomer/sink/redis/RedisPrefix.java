package dev.latecomer.sink.redis;

import dev.latecomer.problem.UserError;
import dev.latecomer.row.Json;
import dev.latecomer.sink.Owner;
import dev.latecomer.sink.Shape;
import dev.latecomer.sink.SinkRow;
import dev.latecomer.sink.SinkUrl;
import dev.latecomer.sink.item.Item;
import dev.latecomer.sink.item.ItemStore;
import dev.latecomer.store.Visitor;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisDataException;
import redis.clients.jedis.params.ScanParams;
import redis.clients.jedis.resps.ScanResult;

/**
 * The keys of one kind of row under a prefix: a sorted set for each key's rows, or a hash for each
 * audit record. Another hash has the owner of each kind.
 *
 * <p>An expired row is removed when its key is next written, and a key goes when its last row has
 * expired. An audit record expires counting from its writing, and is then not restored after an
 * eviction.
 */
record RedisPrefix(SinkUrl url, Shape shape) implements ItemStore {
  private static final int KEYS_IN_A_PAGE = 1000;

  /**
   * Emptying a prefix removes its owner too, so with one a large server is not searched through.
   */
  private static final int PAGES_WITH_AN_OWNER = 10;

  /** After a kind, the owner's field for the server's count of evictions when it was marked. */
  private static final String EVICTIONS = ":evictions";

  private static final String NONE = "0";

  @Override
  public Optional<String> address() {
    return Optional.of(name());
  }

  /** Stores a row under a key of its own and removes it, so that a missing permission shows. */
  @Override
  public void check() {
    SinkRow row = SinkRow.parse(List.of("{}"), name(), refusal -> {}).get(0);
    Item probe =
        new Item(
            row, "\\check", 0, 1, 0, expiry().isEmpty() ? 0 : System.currentTimeMillis() + 60_000);
    try (RedisStore client = writer(Optional.empty())) {
      for (String cause : client.put(List.of(probe)).values()) {
        throw new UserError(name() + " cannot be used: " + cause);
      }
      client.call(redis -> redis.del(client.keysOf(probe).toArray(String[]::new)));
    } catch (IOException e) {
      throw new UserError(
          e.getMessage() + "; check the address, and tls=true if the server needs it", e);
    }
  }

  @Override
  public RedisStore writer(Optional<Sender> job) {
    return new RedisStore(this, job.map(Sender::takenBack));
  }

  @Override
  public Holding look() throws IOException {
    try (RedisStore client = writer(Optional.empty())) {
      Map<String, String> owners = client.call(redis -> redis.hgetAll(client.key("owner")));
      boolean isOwned = owners.containsKey(kind());
      int[] pages = {0};
      boolean isEmpty =
          (!isOwned || expiry().isEmpty())
              && scan(
                  client,
                  kind(),
                  keys -> keys.isEmpty() && (!isOwned || ++pages[0] < PAGES_WITH_AN_OWNER));
      Holding found = holding(owners, isEmpty);
      String marked = owners.getOrDefault(kind() + EVICTIONS, NONE);
      return new Holding(
          found.owner(), found.sharers(), isEmpty, !client.call(this::evictions).equals(marked));
    }
  }

  /**
   * How many keys the server has evicted, if they may be these rows'. An audit record that expires
   * is not missed, because it cannot be told from one that has expired.
   */
  private String evictions(Jedis redis) {
    try {
      String info = redis.info();
      boolean isAtRisk =
          expiry().isPresent() ? !shape.isAudit() : info.contains("maxmemory_policy:allkeys");
      Matcher count = Pattern.compile("(?m)^evicted_keys:(\\d+)").matcher(info);
      return isAtRisk && count.find() ? count.group(1) : NONE;
    } catch (JedisDataException serverWillNotTell) {
      return NONE;
    }
  }

  @Override
  public void mark(Owner owner) throws IOException {
    try (RedisStore client = writer(Optional.empty())) {
      client.call(
          redis ->
              redis.hset(
                  client.key("owner"),
                  Map.of(kind(), owner.line(), kind() + EVICTIONS, evictions(redis))));
    }
  }

  @Override
  public void clear(Owner next) throws IOException {
    try (RedisStore client = writer(Optional.empty())) {
      for (String kind :
          shape.isAudit() ? List.of(kind()) : List.of("revisions", "withdrawn", kind())) {
        scan(
            client,
            kind,
            keys -> {
              if (!keys.isEmpty()) {
                client.call(redis -> redis.unlink(keys.toArray(String[]::new)));
              }
              return true;
            });
      }
    }
  }

  @Override
  public boolean read(Visitor<Map<String, String>> rows) throws IOException {
    try (RedisStore client = writer(Optional.empty())) {
      return scan(
          client,
          kind(),
          keys -> {
            for (String key : keys) {
              for (String line : client.call(redis -> rowsAt(key, redis))) {
                rows.visit(shape.valuesIn(Json.MAPPER.readTree(line)));
              }
            }
            return true;
          });
    }
  }

  private List<String> rowsAt(String key, Jedis redis) {
    return shape.isAudit()
        ? Stream.ofNullable(redis.hget(key, "row")).toList()
        : redis.zrange(key, 0, -1);
  }

  private interface PageVisitor {
    /** Returns whether to go on. */
    boolean visit(List<String> keys) throws IOException;
  }

  /** Returns whether it came to the end. A key of another type is not the sink's. */
  private boolean scan(RedisStore client, String kind, PageVisitor visitor) throws IOException {
    ScanParams match = new ScanParams().match(client.key(kind + ":*")).count(KEYS_IN_A_PAGE);
    for (String cursor = ScanParams.SCAN_POINTER_START; ; ) {
      String from = cursor;
      ScanResult<String> page =
          client.call(redis -> redis.scan(from, match, shape.isAudit() ? "hash" : "zset"));
      if (!visitor.visit(page.getResult())) {
        return false;
      } else if (page.isCompleteIteration()) {
        return true;
      }
      cursor = page.getCursor();
    }
  }
}
