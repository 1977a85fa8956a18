package dev.latecomer.stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.matchesPattern;

import dev.latecomer.broker.LocalBroker;
import dev.latecomer.harness.Background;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** GET /results, beside a running stream. */
class ResultsPortTest extends JobTest {

  private final HttpClient client = HttpClient.newHttpClient();
  private int port;

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path));
  }

  private HttpResponse<String> get(String path) throws Exception {
    return client.send(request(path).build(), HttpResponse.BodyHandlers.ofString());
  }

  private String printed(String options) {
    return Cli.ok("results --format=json", out(), options).out();
  }

  @Test
  void portGivesWhatTheCommandPrints() throws Exception {
    port = LocalBroker.freePort();
    sales("in/1.csv", "time,shop,amount", "00:01,a,1 00:02,b&c,2 00:11,a,4 00:31,a,8");
    try (Background job =
        follow(dir.resolve("in"), "--watch --allowedLateness=1h --metricsPort=" + port)) {
      job.until(() -> get("/results").body().lines().count(), is(3L));

      assertThat(get("/results?key.shop=b%26c").body(), is(printed("--key.shop=b&c")));
      assertThat(
          get("/results?by=&window=1m&expected").body(),
          is(printed("--by= --window=1m --expected")));
      assertThat(
          get("/results?expected").headers().firstValue("Latecomer-Note").orElseThrow(),
          containsString("no expected values"));

      String before = printed("--fill");
      HttpResponse<String> first = get("/results?fill&limit=4");
      sales("in/2.csv", "time,shop,amount", "00:03,A,16");
      job.until(() -> get("/results").body().lines().count(), is(4L));
      HttpResponse<String> second =
          get(first.headers().firstValue("Link").orElseThrow().replaceAll("<|>.*", ""));
      assertThat(first.body() + second.body(), is(before));
      assertThat(second.headers().firstValue("Link"), is(Optional.empty()));

      for (String bad :
          List.of(
              "from=soon",
              "colour=red",
              "limit=0",
              "limit=many",
              "key.town=oslo",
              "window=7s",
              "expected=p",
              "format=csv")) {
        HttpResponse<String> refusal = get("/results?" + bad);
        assertThat(bad, refusal.statusCode(), is(400));
        assertThat(refusal.body(), containsString(bad.replaceAll("key.|=.*", "")));
      }
      assertThat(
          client
              .send(request("/results").DELETE().build(), HttpResponse.BodyHandlers.ofString())
              .statusCode(),
          is(405));
      assertThat(statusUnder("shop.example"), containsString(" 403 "));
      assertThat(statusUnder("localhost:" + port), containsString(" 200 "));
    }
  }

  @Test
  void monitorFollowsAnOverwrittenJob() throws Exception {
    port = LocalBroker.freePort();
    run(sales("a.csv", "time,shop,amount", "00:01,a,1"), "").exits(0);
    try (Background monitor = new Background("monitor", out(), "--metricsPort=" + port)) {
      monitor.until(() -> get("/results").body(), is(printed("")));

      run(sales("b.csv", "time,shop,amount", "00:01,a,2 00:02,a,4"), "--overwrite").exits(0);

      monitor.until(() -> get("/results").body(), is(printed("")));
      monitor.until(
          () -> get("/metrics").body(),
          matchesPattern("(?s).*\nlatecomer_records_total\\{[^}]*} 2\n.*"));
    }
  }

  /** As a browser would ask for a page whose host's name leads to loopback. */
  private String statusUnder(String host) throws IOException {
    try (Socket socket = new Socket("127.0.0.1", port)) {
      socket
          .getOutputStream()
          .write(("GET /results HTTP/1.1\r\nHost: " + host + "\r\n\r\n").getBytes(UTF_8));
      return new BufferedReader(new InputStreamReader(socket.getInputStream(), UTF_8)).readLine();
    }
  }
}
