package dev.latecomer.harness;

import static org.hamcrest.Matchers.containsString;

import dev.latecomer.broker.LocalBroker;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.Jedis;

/** A real Redis server. */
public final class Redis implements AutoCloseable {
  private static Redis shared;

  private final int port;
  private final Spawned server;

  public Redis(int port, String options) throws Exception {
    this.port = port;
    server =
        new Spawned(
            Map.of(),
            Tools.require("redis-server", "Redis"),
            "--bind 127.0.0.1 --port " + port,
            List.of("--save", ""),
            options);
    server.until(server::said, containsString("Ready to accept connections"));
  }

  public static synchronized Redis shared() throws Exception {
    shared =
        shared == null ? new Redis(LocalBroker.freePort(), "--proto-max-bulk-len 1mb") : shared;
    return shared;
  }

  public String url(String prefix) {
    return "redis://127.0.0.1:" + port + "/" + prefix;
  }

  public Jedis client() {
    return new Jedis("127.0.0.1", port);
  }

  @Override
  public void close() throws InterruptedException {
    server.close();
  }
}
