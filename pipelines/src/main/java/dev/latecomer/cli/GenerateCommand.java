package dev.latecomer.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.config.InputScheme;
import dev.latecomer.connector.kafka.Topic;
import dev.latecomer.connector.kafka.TopicWriter;
import dev.latecomer.generate.SampleEvents;
import dev.latecomer.generate.SampleFormat;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Iterator;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.zip.GZIPOutputStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "generate",
    description = "Write seeded sample sales (time, shop, amount), some of them late.",
    showDefaultValues = true,
    abbreviateSynopsis = true)
final class GenerateCommand implements Callable<Integer> {
  @CommandLine.ParentCommand private Main main;

  @Option(
      names = "--output",
      paramLabel = "FILE",
      description =
          "A .csv, .tsv or .jsonl file, with or without .gz; or kafka://host:port/topic, for JSON."
              + " Without it, CSV goes to standard output.")
  private @Nullable String output;

  @Option(names = "--overwrite", description = "Replace the file if it exists.")
  private boolean overwrite;

  @Option(names = "--events", paramLabel = "N", description = "How many to write.")
  private long events = 1000;

  @Option(names = "--keys", paramLabel = "N", description = "How many shops there are.")
  private int keys = 3;

  @Option(
      names = "--hotShare",
      paramLabel = "SHARE",
      converter = Share.class,
      defaultValue = "0",
      description = "The share that goes to one shop.")
  private double hotShare;

  @Option(
      names = "--retryShare",
      paramLabel = "SHARE",
      converter = Share.class,
      defaultValue = "0",
      description = "The share that repeats the event before it, id and all.")
  private double retryShare;

  @Option(names = "--seed", paramLabel = "N", description = "The same seed gives the same events.")
  private long seed = 1;

  @Option(names = "--start", paramLabel = "TIME", description = "When the first arrives.")
  private Instant start = Instant.parse("2024-01-01T10:00:00Z");

  @Option(
      names = "--rate",
      paramLabel = "N",
      description = "How many arrive in each second of the log's own time.")
  private double rate = 1;

  @Option(
      names = "--jitter",
      paramLabel = "DURATION",
      defaultValue = "5s",
      description = "The most that an ordinary event is delayed.")
  private Duration jitter;

  @Option(
      names = "--lateShare",
      paramLabel = "SHARE",
      converter = Share.class,
      defaultValue = "0.03",
      description = "The share delayed by up to lateBy.")
  private double lateShare;

  @Option(
      names = "--lateBy",
      paramLabel = "DURATION",
      defaultValue = "2m",
      description = "See lateShare.")
  private Duration lateBy;

  @Option(
      names = "--veryLateShare",
      paramLabel = "SHARE",
      converter = Share.class,
      defaultValue = "0.005",
      description = "The share delayed by between lateBy and veryLateBy.")
  private double veryLateShare;

  @Option(
      names = "--veryLateBy",
      paramLabel = "DURATION",
      defaultValue = "15m",
      description = "See veryLateShare.")
  private Duration veryLateBy;

  @Option(
      names = "--epochMillis",
      description = "Write times as epoch milliseconds instead of ISO-8601.")
  private boolean epochMillis;

  @Option(names = "--withId", description = "Add the field id.")
  private boolean withId;

  @Option(names = "--withArrival", description = "Add the field arrived.")
  private boolean withArrival;

  @Option(
      names = "--partitions",
      paramLabel = "N",
      description = "The partitions of a topic that has to be created.")
  private int partitions = 3;

  @Option(
      names = "--live",
      description = "Start now, and send each event to the topic when it arrives.")
  private boolean live;

  @Override
  public Integer call() throws IOException {
    if (events < 0 || keys < 1 || !(rate > 0)) {
      throw new UserError("--keys and --rate must be above 0, and --events must not be negative");
    }
    if (lateShare + veryLateShare > 1 || (veryLateShare > 0 && veryLateBy.compareTo(lateBy) < 0)) {
      throw new UserError(
          "--lateShare and --veryLateShare must not add up to over 100%, and --veryLateBy must be"
              + " at least --lateBy");
    }
    Iterator<SampleEvents.Sale> sales =
        new SampleEvents(
                seed,
                live ? Instant.now() : start,
                rate,
                keys,
                hotShare,
                retryShare,
                jitter,
                lateShare,
                lateBy,
                veryLateShare,
                veryLateBy)
            .sales();
    if (output != null && InputScheme.isLog(output)) {
      send(sales, Topic.parse(output, Map.of()));
      return 0;
    }
    String name = Objects.requireNonNullElse(output, "").replaceFirst("\\.gz$", "");
    SampleFormat format =
        new SampleFormat(
            name.matches(".*\\.(jsonl?|ndjson)"),
            name.endsWith(".tsv") ? '\t' : ',',
            epochMillis,
            withId,
            withArrival);
    try (Writer out =
        new BufferedWriter(
            new OutputStreamWriter(output == null ? main.out : create(output), UTF_8), 1 << 16)) {
      out.write(format.header().map(header -> header + "\n").orElse(""));
      for (long i = 0; i < events; i++) {
        out.write(format.line(sales.next()) + "\n");
        if (i % 10_000 == 0 && main.out.checkError()) {
          throw new Printer.OutputClosed();
        }
      }
    }
    return 0;
  }

  private void send(Iterator<SampleEvents.Sale> sales, Topic target) throws IOException {
    SampleFormat format = new SampleFormat(true, ',', epochMillis, withId, withArrival);
    try (TopicWriter topic = new TopicWriter(target, partitions)) {
      for (long i = 0; i < events; i++) {
        SampleEvents.Sale sale = sales.next();
        if (live) {
          LockSupport.parkUntil(sale.arrivalMillis());
        }
        topic.send(i, format.line(sale));
      }
    }
  }

  private OutputStream create(String name) {
    try {
      Path path = Path.of(name).toAbsolutePath();
      if (Files.exists(path) && !overwrite) {
        throw new UserError(
            "--output=" + name + " exists; choose another name, or add --overwrite");
      }
      Files.createDirectories(path.getParent());
      return name.endsWith(".gz")
          ? new GZIPOutputStream(Files.newOutputStream(path), 1 << 16)
          : Files.newOutputStream(path);
    } catch (IOException e) {
      throw new UserError("--output=" + name + " cannot be written: " + Words.cause(e), e);
    }
  }
}
