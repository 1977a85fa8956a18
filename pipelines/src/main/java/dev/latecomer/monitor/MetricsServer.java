package dev.latecomer.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.latecomer.html.HtmlPage;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.store.JobFolder;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.apache.commons.io.function.IOBiConsumer;
import org.apache.commons.io.function.IOSupplier;
import org.jspecify.annotations.Nullable;

/** Serves the live page, the health check, the metrics and the results. */
public final class MetricsServer implements Closeable {
  private static final int THREADS = 4;
  private static final Pattern LOCAL_HOST =
      Pattern.compile("(?i)(localhost|127(\\.\\d+){3}|\\[::1\\])(:\\d+)?");

  /** What it shows of the results. */
  public interface Pages {

    /** What the live page has under the job's state. It returns within a few seconds. */
    Consumer<HtmlPage> chart(IOSupplier<JobFolder> latest);

    /** Throws {@link UserError} if a parameter is wrong. */
    Page answer(String query, IOSupplier<JobFolder> latest) throws IOException;
  }

  /** Some rows as JSON Lines, with the query of the next ones if there are more. */
  public record Page(String body, @Nullable String next, List<String> notes) {}

  /** Where it listens, and whether other machines may ask for results. */
  public record Address(InetSocketAddress socket, boolean sharesResults) {}

  private final HttpServer server;
  private final ExecutorService threads =
      Executors.newFixedThreadPool(
          THREADS, new ThreadFactoryBuilder().setDaemon(true).setNameFormat("port").build());
  private final Pages pages;
  private final boolean sharesResults;

  private volatile @Nullable Monitor monitor;

  public MetricsServer(Address port, Pages pages) {
    this.pages = pages;
    this.sharesResults = port.sharesResults;
    InetSocketAddress address = port.socket;
    // Otherwise each answer on an open connection waits 40 ms for its acknowledgement.
    System.getProperties().putIfAbsent("sun.net.httpserver.nodelay", "true");
    try {
      server = HttpServer.create(address, 0);
    } catch (IOException e) {
      throw new UserError(
          "--metricsPort=%s cannot be opened on %s: %s; choose another"
              .formatted(address.getPort(), address.getHostString(), Words.cause(e)),
          e);
    }
  }

  /** Serves this one from now on. */
  public synchronized void serve(Monitor next) {
    next.followBacklogs();
    boolean isFirst = monitor == null;
    monitor = next;
    if (isFirst) {
      server.createContext("/", exchange -> answer(exchange, this::answerWithState));
      // On threads of their own, so that a long answer does not keep the health check waiting.
      server.createContext(
          "/results",
          exchange ->
              threads.execute(
                  () -> {
                    try (exchange) {
                      answer(exchange, this::answerWithResults);
                    } catch (IOException clientHasGone) {
                      // Nobody is left to tell.
                    }
                  }));
      server.start();
    }
  }

  private void answer(HttpExchange exchange, IOBiConsumer<HttpExchange, Monitor> answerer)
      throws IOException {
    try {
      answerer.accept(exchange, requireNonNull(monitor));
    } catch (IOException e) {
      reply(exchange, 500, "text/plain", Words.cause(e));
    } catch (UserError e) {
      reply(exchange, 500, "text/plain", String.valueOf(e.getMessage()));
    }
  }

  private void answerWithState(HttpExchange exchange, Monitor current) throws IOException {
    switch (exchange.getRequestURI().getPath()) {
      case "/" -> reply(exchange, 200, "text/html", current.page(pages.chart(current::reopened)));
      case "/metrics" -> reply(exchange, 200, "text/plain; version=0.0.4", current.metrics());
      case "/health" -> {
        Liveness state = current.liveness();
        reply(exchange, state.isHealthy() ? 200 : 503, "text/plain", state + "\n");
      }
      default ->
          reply(exchange, 404, "text/plain", "There are /, /health, /metrics and /results.\n");
    }
  }

  private void answerWithResults(HttpExchange exchange, Monitor current) throws IOException {
    if (!exchange.getRequestMethod().equals("GET")) {
      exchange.getResponseHeaders().set("Allow", "GET");
      reply(exchange, 405, "text/plain", "/results only reads.\n");
      return;
    } else if (!sharesResults && !isLocal(exchange)) {
      reply(
          exchange,
          403,
          "text/plain",
          "/results answers only this machine, unless the job has --shareResults.\n");
      return;
    }
    try {
      Page page =
          pages.answer(
              requireNonNullElse(exchange.getRequestURI().getRawQuery(), ""), current::reopened);
      if (page.next != null) {
        exchange.getResponseHeaders().set("Link", "</results?" + page.next + ">; rel=\"next\"");
      }
      page.notes.forEach(
          note ->
              exchange.getResponseHeaders().add("Latecomer-Note", note.replaceAll("[^ -~]", "?")));
      reply(exchange, 200, "application/x-ndjson", page.body);
    } catch (UserError e) {
      reply(exchange, 400, "text/plain", e.getMessage() + "\n");
    }
  }

  /** A web page from elsewhere can reach loopback too, but only under its own host's name. */
  private static boolean isLocal(HttpExchange exchange) {
    return exchange.getRemoteAddress().getAddress().isLoopbackAddress()
        && LOCAL_HOST
            .matcher(requireNonNullElse(exchange.getRequestHeaders().getFirst("Host"), "localhost"))
            .matches();
  }

  private static void reply(HttpExchange exchange, int status, String type, String text)
      throws IOException {
    byte[] body = text.getBytes(UTF_8);
    try (exchange) {
      exchange.getResponseHeaders().set("Content-Type", type + "; charset=utf-8");
      exchange.getResponseHeaders().set("X-Content-Type-Options", "nosniff");
      exchange.sendResponseHeaders(status, body.length == 0 ? -1 : body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdown();
  }
}
