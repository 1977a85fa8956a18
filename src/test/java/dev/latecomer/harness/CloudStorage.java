package dev.latecomer.harness;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.latecomer.row.Json;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URLDecoder;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/**
 * A mock of Cloud Storage's JSON API on loopback, with one bucket. It enforces generation
 * preconditions, and throttles a name that is written again within a second.
 */
public final class CloudStorage implements AutoCloseable {
  private static final Pattern PATH =
      Pattern.compile(".*?/b/bucket/o(?:/([^/]+))?(?:/rewriteTo/b/bucket/o/([^/]+))?");

  /** A second, less what a client's and a server's clocks may differ by. */
  private static final long PAUSE_MILLIS = 900;

  private record Stored(byte[] bytes, long generation, Instant updated) {}

  private record Reply(int status, Object body) {}

  private final HttpServer server =
      HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
  private final Map<String, Stored> objects = new TreeMap<>();
  private final List<String> throttled = new CopyOnWriteArrayList<>();
  private long generation;

  public CloudStorage() throws IOException {
    server.createContext("/", this::serve);
    server.start();
  }

  /** The options that keep Google's libraries to this mock. */
  public String flags() {
    return "--gcsEndpoint="
        + root()
        + "/storage/v1/"
        + " --credentialFactoryClass=org.apache.beam.sdk.extensions.gcp.auth.NoopCredentialFactory"
        + " --pathValidatorClass=org.apache.beam.sdk.extensions.gcp.storage.NoopPathValidator";
  }

  /** The name of each write that came too soon. */
  public List<String> throttled() {
    return throttled;
  }

  public synchronized void put(String name, String text, Instant at) {
    objects.put(name, new Stored(text.getBytes(UTF_8), ++generation, at));
  }

  public synchronized String get(String name) {
    return new String(objects.get(name).bytes(), UTF_8);
  }

  private String root() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private synchronized void serve(HttpExchange call) throws IOException {
    try (call) {
      Reply reply = answer(call);
      byte[] body =
          reply.body() instanceof byte[] bytes
              ? bytes
              : Json.MAPPER.writeValueAsBytes(reply.body());
      call.getResponseHeaders().add("Content-Type", "application/json");
      call.getResponseHeaders().add("Connection", "close");
      call.sendResponseHeaders(reply.status(), body.length == 0 ? -1 : body.length);
      call.getResponseBody().write(body);
    }
  }

  private Reply answer(HttpExchange call) throws IOException {
    Map<String, String> query = new HashMap<>();
    for (String pair :
        Objects.requireNonNullElse(call.getRequestURI().getRawQuery(), "=").split("&")) {
      query.put(pair.split("=", 2)[0], URLDecoder.decode(pair.split("=", 2)[1], UTF_8));
    }
    byte[] body =
        ("gzip".equals(call.getRequestHeaders().getFirst("Content-Encoding"))
                ? new GZIPInputStream(call.getRequestBody())
                : call.getRequestBody())
            .readAllBytes();
    Matcher path = PATH.matcher(call.getRequestURI().getRawPath());
    if (!path.matches()) {
      return refusal(404, "The specified bucket does not exist.");
    } else if ("resumable".equals(query.get("uploadType"))) {
      String name =
          query.containsKey("name")
              ? query.get("name")
              : Json.MAPPER.readTree(body).get("name").asText();
      call.getResponseHeaders()
          .add("Location", root() + "/upload/storage/v1/b/bucket/o?uploadType=whole&name=" + name);
      return new Reply(200, new byte[0]);
    } else if (query.containsKey("uploadType")) {
      return write(query.get("name"), body, query);
    } else if (path.group(1) == null) {
      return new Reply(
          200,
          Map.of(
              "items",
              objects.keySet().stream()
                  .filter(name -> name.startsWith(query.getOrDefault("prefix", "")))
                  .map(this::describe)
                  .toList()));
    }
    String name = URLDecoder.decode(path.group(1), UTF_8);
    if (!objects.containsKey(name)) {
      return refusal(404, "No such object");
    } else if (path.group(2) != null) {
      Reply written =
          write(URLDecoder.decode(path.group(2), UTF_8), objects.get(name).bytes(), query);
      return written.status() == 200 ? new Reply(200, Map.of("done", true)) : written;
    } else if (call.getRequestMethod().equals("DELETE")) {
      objects.remove(name);
      return new Reply(204, new byte[0]);
    }
    return "media".equals(query.get("alt"))
        ? media(call, objects.get(name), query)
        : new Reply(200, describe(name));
  }

  private static Reply media(HttpExchange call, Stored object, Map<String, String> query) {
    if (query.containsKey("generation")
        && Long.parseLong(query.get("generation")) != object.generation()) {
      return refusal(404, "No such generation");
    }
    String range =
        Objects.requireNonNullElse(call.getRequestHeaders().getFirst("Range"), "bytes=0-");
    int from = Integer.parseInt(range.replaceAll("bytes=|-.*", ""));
    int size = object.bytes().length;
    call.getResponseHeaders().add("x-goog-generation", Long.toString(object.generation()));
    call.getResponseHeaders().add("Content-Range", "bytes " + from + "-" + (size - 1) + "/" + size);
    return new Reply(200, Arrays.copyOfRange(object.bytes(), from, size));
  }

  private Reply write(String name, byte[] bytes, Map<String, String> query) {
    Stored old = objects.get(name);
    if (query.containsKey("ifGenerationMatch")
        && Long.parseLong(query.get("ifGenerationMatch")) != (old == null ? 0 : old.generation())) {
      return refusal(412, "At least one of the pre-conditions you specified did not hold.");
    } else if (old != null && old.updated().plusMillis(PAUSE_MILLIS).isAfter(Instant.now())) {
      throttled.add(name);
      return refusal(429, "The object exceeded the rate limit for object mutation operations.");
    }
    objects.put(name, new Stored(bytes, ++generation, Instant.now()));
    return new Reply(200, describe(name));
  }

  private Map<String, String> describe(String name) {
    Stored object = objects.get(name);
    return Map.of(
        "bucket",
        "bucket",
        "name",
        name,
        "size",
        Integer.toString(object.bytes().length),
        "generation",
        Long.toString(object.generation()),
        "metageneration",
        "1",
        "timeCreated",
        object.updated().toString(),
        "updated",
        object.updated().toString());
  }

  private static Reply refusal(int status, String why) {
    return new Reply(status, Map.of("error", Map.of("code", status, "message", why)));
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
