package dev.latecomer.harness;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.latecomer.row.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Locale;
import java.util.concurrent.Executors;

/** Stands before a local server of one of AWS's JSON services, and acts as the real one may. */
public final class AwsProxy implements AutoCloseable {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** Answers a call, or returns null to leave it to the server. A body with __type is a refusal. */
  public interface Rule {
    ObjectNode answer(String action, ObjectNode request) throws Exception;
  }

  private final String behind;
  private final String service;
  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private volatile Rule rule = (action, request) -> null;

  /** The service is named as its X-Amz-Target header starts. */
  public AwsProxy(String behind, String service) throws IOException {
    this.behind = behind;
    this.service = service;
    server.createContext("/", this::handle);
    server.setExecutor(
        Executors.newCachedThreadPool(new ThreadFactoryBuilder().setDaemon(true).build()));
    server.start();
  }

  public void act(Rule next) {
    rule = next;
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  public static ObjectNode refusal(String type) {
    return Json.MAPPER.createObjectNode().put("__type", type).put("message", "as the test says");
  }

  /** Calls the server itself. */
  public ObjectNode call(String action, Object request) throws Exception {
    String name = service.replaceFirst("_.*", "").toLowerCase(Locale.ROOT);
    String body =
        HTTP.send(
                HttpRequest.newBuilder(URI.create(behind))
                    .header("X-Amz-Target", service + "." + action)
                    .header("Content-Type", "application/x-amz-json-1.1")
                    .header("X-Amz-Date", "20240101T000000Z")
                    .header(
                        "Authorization",
                        "AWS4-HMAC-SHA256 Credential=test/20240101/us-east-1/"
                            + name
                            + "/aws4_request, SignedHeaders=host, Signature=0")
                    .POST(HttpRequest.BodyPublishers.ofByteArray(Json.bytes(request)))
                    .build(),
                HttpResponse.BodyHandlers.ofString())
            .body();
    return (ObjectNode) Cli.parse(body.isEmpty() ? "{}" : body);
  }

  private void handle(HttpExchange exchange) throws IOException {
    try (exchange) {
      String action =
          exchange.getRequestHeaders().getFirst("X-Amz-Target").replaceFirst(".*\\.", "");
      ObjectNode request = (ObjectNode) Json.MAPPER.readTree(exchange.getRequestBody());
      ObjectNode answer = rule.answer(action, request);
      answer = answer == null ? call(action, request) : answer;
      byte[] body = Json.bytes(answer);
      exchange.getResponseHeaders().add("Content-Type", "application/x-amz-json-1.1");
      exchange.sendResponseHeaders(answer.has("__type") ? 400 : 200, body.length);
      exchange.getResponseBody().write(body);
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
