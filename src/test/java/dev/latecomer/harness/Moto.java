package dev.latecomer.harness;

import static org.hamcrest.Matchers.greaterThan;

import dev.latecomer.broker.LocalBroker;
import java.net.URI;
import java.nio.file.Path;
import java.util.Map;

/** One moto server for all tests, which stands in for Glue and DynamoDB. */
public final class Moto {
  private static int port;

  private Moto() {}

  public static synchronized String endpoint() throws Exception {
    Path program = Tools.require("moto_server", "Glue and DynamoDB");
    if (port == 0) {
      int free = LocalBroker.freePort();
      new Spawned(Map.of(), program, "-H 127.0.0.1 -p " + free)
          .until(
              () ->
                  URI.create("http://127.0.0.1:" + free + "/moto-api/data.json")
                      .toURL()
                      .openStream()
                      .readAllBytes()
                      .length,
              greaterThan(0));
      port = free;
    }
    return "http://127.0.0.1:" + port;
  }
}
