package dev.latecomer.harness;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.is;

import dev.latecomer.row.Json;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.text.StringEscapeUtils;

/** Headless Chromium, with no network. */
public final class Browser {
  /** What a page looks like at one width. A clipped table must be scrolled sideways. */
  public record View(String text, int overflow, List<String> clippedTables, List<String> tags) {}

  private static final String MEASURE =
      """
      <script>onload = () => document.body.textContent = encodeURIComponent(JSON.stringify(
        [...document.querySelectorAll('iframe')].map(frame => frame.contentDocument).map(page => ({
          text: page.body.innerText,
          overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
          clippedTables: [...page.querySelectorAll('.scroll')].filter(box => box.scrollWidth > box.clientWidth)
            .map(box => box.previousElementSibling.innerText),
          tags: [...new Set([...page.querySelectorAll('*')].map(element => element.localName))]}))));</script>
      """;

  private Browser() {}

  /** The pages allow no script, so they are measured from outside, in a frame of each width. */
  public static List<View> view(Path page, int... widths) throws Exception {
    String source = StringEscapeUtils.escapeHtml4(Files.readString(page));
    Path frames =
        Files.writeString(
            page.resolveSibling("frames.html"),
            "<!doctype html><meta charset=utf-8>"
                + MEASURE
                + IntStream.of(widths)
                    .mapToObj(
                        width -> "<iframe width=" + width + " srcdoc=\"" + source + "\"></iframe>")
                    .collect(Collectors.joining()));
    String dom = open(frames, "--dump-dom");
    return List.of(
        Json.MAPPER.readValue(
            URLDecoder.decode(
                dom.substring(dom.indexOf("<body>") + "<body>".length(), dom.indexOf("</body>")),
                UTF_8),
            View[].class));
  }

  public static long sheetsWhenPrinted(Path page) throws Exception {
    Path pdf = page.resolveSibling("printed.pdf");
    open(page, "--print-to-pdf=" + pdf);
    return Pattern.compile("/Type /Page\\b")
        .matcher(Files.readString(pdf, ISO_8859_1))
        .results()
        .count();
  }

  private static String open(Path page, String action) throws Exception {
    Process chromium =
        new ProcessBuilder(
                Cli.words(
                    Tools.require("chromium", "the HTML pages"),
                    "--headless --disable-gpu --disable-quic --no-first-run"
                        + " --disable-background-networking --disable-component-update"
                        + " --disable-sync --hide-scrollbars",
                    System.getProperty("user.name").equals("root") ? "--no-sandbox" : "",
                    List.of(
                        action,
                        "--host-resolver-rules=MAP * ~NOTFOUND",
                        "--user-data-dir=" + page.resolveSibling("browser"),
                        page.toUri())))
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    String printed = new String(chromium.getInputStream().readAllBytes(), UTF_8);
    assertThat(chromium.waitFor(), is(0));
    return printed;
  }
}
