package dev.latecomer.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.latecomer.html.HtmlPage;
import dev.latecomer.monitor.MetricsServer;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import dev.latecomer.report.Outlook;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.result.RowChoice;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.URLDecoder;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.commons.io.function.IOSupplier;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/**
 * Answers {@code GET /results}, with the parameters as the options of {@code results}, and draws
 * the live page's chart.
 */
final class ResultsPages implements MetricsServer.Pages {

  private static final int USUAL_ROWS = 10_000;
  private static final int MOST_ROWS = 100_000;
  private static final long REMEMBERED_BYTES = 32 << 20;

  /** An answer is given again for so many times as long as it took, which spares a running job. */
  private static final int REUSE_FACTOR = 10;

  private static final Duration LONGEST_REUSE = Duration.ofSeconds(5);

  private final Cache<String, Remembered> answers =
      CacheBuilder.newBuilder()
          .concurrencyLevel(1)
          .maximumWeight(REMEMBERED_BYTES)
          .<String, Remembered>weigher(
              (query, known) -> 2 * (query.length() + known.page.body().length()))
          .build();

  /** The live page waits so long for a new chart, and then shows the last. */
  private static final Duration CHART_PATIENCE = Duration.ofSeconds(1);

  private volatile Consumer<HtmlPage> chart = page -> {};
  private volatile Instant chartFreshUntil = Instant.MIN;

  /** A job that was overwritten counts its commits from the start again. */
  private record Commit(Instant jobCreatedAt, int number) {}

  private record Remembered(MetricsServer.Page page, Commit commit, Instant freshUntil) {}

  /** Which rows of an answer are wanted. */
  private static final class Request {
    @Mixin private ResultsQuery query;

    @Option(names = "--limit")
    private int limit = USUAL_ROWS;

    @Option(names = "--offset")
    private long offset;
  }

  @Override
  public Consumer<HtmlPage> chart(IOSupplier<JobFolder> latest) {
    if (Instant.now().isAfter(chartFreshUntil)) {
      chartFreshUntil = Instant.MAX;
      Thread drawer = new Thread(() -> draw(latest), "chart");
      drawer.setDaemon(true);
      drawer.start();
      Uninterruptibles.joinUninterruptibly(drawer, CHART_PATIENCE);
    }
    return chart;
  }

  private void draw(IOSupplier<JobFolder> latest) {
    Instant began = Instant.now();
    try {
      chart = new Outlook(latest.get(), RowChoice.ALL)::addTo;
    } catch (IOException e) {
      chart = page -> page.note("There is no chart of the last windows: " + Words.cause(e));
    } finally {
      chartFreshUntil =
          began.plus(Duration.between(began, Instant.now()).multipliedBy(REUSE_FACTOR));
    }
  }

  @Override
  public MetricsServer.Page answer(String query, IOSupplier<JobFolder> latest) throws IOException {
    Remembered known = answers.getIfPresent(query);
    return known != null && Instant.now().isBefore(known.freshUntil)
        ? known.page
        : renew(query, latest);
  }

  /** One at a time, so that requests take at most one core. */
  private synchronized MetricsServer.Page renew(String query, IOSupplier<JobFolder> latest)
      throws IOException {
    Instant began = Instant.now();
    Remembered known = answers.getIfPresent(query);
    if (known != null && began.isBefore(known.freshUntil)) {
      return known.page;
    }
    JobFolder folder = latest.get();
    Commit commit = new Commit(folder.manifest().createdAt(), folder.version());
    MetricsServer.Page page =
        known != null && known.commit.equals(commit) ? known.page : read(query, folder);
    Instant now = Instant.now();
    Duration reuse =
        Comparators.min(LONGEST_REUSE, Duration.between(began, now).multipliedBy(REUSE_FACTOR));
    answers.put(query, new Remembered(page, commit, now.plus(reuse)));
    return page;
  }

  private static MetricsServer.Page read(String query, JobFolder folder) throws IOException {
    List<String> parameters = Splitter.on('&').omitEmptyStrings().splitToList(query);
    Request request = parse(parameters);
    SomeLines lines = new SomeLines(request.offset, request.limit);
    List<String> notes = new ArrayList<>();
    try {
      request.query.print(
          folder, Printer.Form.JSON, new PrintStream(lines, false, UTF_8), notes::add);
    } catch (Printer.OutputClosed pageIsFull) {
      // The rest is for the next page.
    } catch (UserError e) {
      throw named(e);
    }
    List<String> next = new ArrayList<>(parameters);
    next.removeIf(parameter -> parameter.startsWith("offset="));
    next.add("offset=" + (request.offset + request.limit));
    if (request.query.canBePinned()) {
      next.add("commit=" + folder.version());
    }
    return new MetricsServer.Page(
        lines.kept.toString(UTF_8), lines.hasMore ? String.join("&", next) : null, notes);
  }

  private static Request parse(List<String> parameters) {
    Request request = new Request();
    try {
      new CommandLine(request)
          .setExpandAtFiles(false)
          .setInterpolateVariables(false)
          .parseArgs(
              ChoiceOptions.respelled(
                  parameters.stream()
                      .map(one -> "--" + URLDecoder.decode(one, UTF_8))
                      .toArray(String[]::new)));
    } catch (CommandLine.ParameterException | IllegalArgumentException e) {
      throw named(e);
    }
    if (request.limit < 1 || request.limit > MOST_ROWS || request.offset < 0) {
      throw new UserError(
          "limit must be from 1 to " + MOST_ROWS + ", and offset must not be negative");
    }
    return request;
  }

  /** A parameter has no dashes. */
  private static UserError named(RuntimeException mistake) {
    return new UserError(
        String.valueOf(mistake.getMessage()).replaceAll("(?<![\\w-])--(?=\\w)", ""), mistake);
  }

  /** Keeps one page of what is written, and fails after that. */
  private static final class SomeLines extends OutputStream {
    private final ByteArrayOutputStream kept = new ByteArrayOutputStream();
    private long toSkip;
    private int toKeep;
    private boolean hasMore;

    SomeLines(long offset, int limit) {
      toSkip = offset;
      toKeep = limit;
    }

    @Override
    public void write(int next) throws IOException {
      if (toSkip > 0) {
        toSkip -= next == '\n' ? 1 : 0;
      } else if (toKeep > 0) {
        kept.write(next);
        toKeep -= next == '\n' ? 1 : 0;
      } else {
        hasMore = true;
        throw new IOException("the page is full");
      }
    }

    @Override
    public void write(byte[] bytes, int from, int count) throws IOException {
      for (int at = from; at < from + count; at++) {
        write(bytes[at]);
      }
    }
  }
}
