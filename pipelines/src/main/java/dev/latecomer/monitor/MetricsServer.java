package dev.latecomer.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;

/** Serves /metrics. */
public final class MetricsServer implements Closeable {
  private final HttpServer server;

  public MetricsServer(InetSocketAddress address) {
    try {
      server = HttpServer.create(address, 0);
    } catch (IOException e) {
      throw new UserError(
          "--metricsPort="
              + address.getPort()
              + " cannot be opened on "
              + address.getHostString()
              + ": "
              + Words.cause(e)
              + "; choose another",
          e);
    }
  }

  public void serve(Monitor monitor) {
    server.createContext(
        "/metrics",
        exchange -> {
          try {
            reply(exchange, 200, monitor.metrics());
          } catch (IOException e) {
            reply(exchange, 500, Words.cause(e));
          }
        });
    server.start();
  }

  private static void reply(HttpExchange exchange, int status, String text) throws IOException {
    byte[] body = text.getBytes(UTF_8);
    try (exchange) {
      exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
