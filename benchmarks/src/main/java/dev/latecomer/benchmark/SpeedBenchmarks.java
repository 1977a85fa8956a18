package dev.latecomer.benchmark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.latecomer.benchmark.NativeFlinkJob.Shape;
import dev.latecomer.broker.LocalBroker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Latecomer beside native Flink and Kafka Streams. */
final class SpeedBenchmarks {
  private static final int TEN_MILLION = 10_000_000;

  private SpeedBenchmarks() {}

  static void main() throws Exception {
    Path large = Bench.input("sales.csv", TEN_MILLION, "--epochMillis");
    Path small = Bench.input("sales.csv", 1_000_000, "--epochMillis");
    Bench.compare(
        "10 million CSV events, 1,000 keys",
        nativeFlink(Shape.CSV, large, "1g"),
        onFlink(large, "1g"),
        Bench.latecomer("Latecomer on Direct, 1 million events", "1g", Bench.job(small)));
  }

  static void csv() throws Exception {
    Path input = Bench.input("sales.csv", 5 * TEN_MILLION, "--epochMillis");
    Bench.compare(
        "50 million CSV events, 1,000 keys",
        nativeFlink(Shape.CSV, input, "1g"),
        onFlink(input, "1g"),
        Bench.latecomer(
            "The same with a filter and a computed field",
            "1g",
            Bench.job(input),
            Bench.FLINK,
            "--where=shop <> 'shop7'",
            "--fields.net=CASE WHEN shop = 'shop8' THEN -amount ELSE amount END / 100",
            "--aggregate=count,sum:net"),
        Bench.latecomer("Latecomer with no runner named", "1g", Bench.job(input)),
        Bench.java("DuckDB", "1g", DuckDbJob.class, input, Bench.OUT));
  }

  /** DuckDB writes the same events, with its usual settings. */
  static void parquet() throws Exception {
    Path csv = Bench.input("sales.csv", 5 * TEN_MILLION, "--epochMillis");
    Path parquet = Bench.WORK.resolve("sales.parquet");
    if (!Files.exists(parquet)) {
      try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
          Statement sql = duck.createStatement()) {
        sql.execute(
            "COPY (SELECT epoch_ms(time) AS time, shop, amount FROM read_csv('%s', types = {'amount': 'decimal(12, 2)'})) TO '%s'"
                .formatted(
                    csv.toString().replace("'", "''"), parquet.toString().replace("'", "''")));
      }
    }
    Bench.compare(
        "50 million events",
        Bench.latecomer("from CSV", "1g", Bench.job(csv), Bench.FLINK),
        Bench.latecomer("from Parquet", "1g", Bench.job(parquet), Bench.FLINK));
  }

  /** Each aggregate in the place of the sum. An amount has about 10,000 different values. */
  static void aggregates() throws Exception {
    Path input = Bench.input("sales.csv", TEN_MILLION, "--epochMillis");
    Bench.compare(
        "10 million CSV events, with one aggregate",
        Stream.of("sum", "distinct", "approxDistinct", "p95", "first", "last")
            .map(
                name ->
                    Bench.latecomer(
                        name,
                        "1g",
                        Bench.job(input),
                        Bench.FLINK,
                        "--aggregate=" + name + ":amount"))
            .toArray(Bench.Contender[]::new));
  }

  static void wide() throws Exception {
    Path input = WideSales.of(Bench.input("sales.csv", TEN_MILLION, "--epochMillis"));
    Bench.compare(
        "10 million CSV events of 20 columns, with quotes and ISO times",
        nativeFlink(Shape.WIDE, input, "1g"),
        onFlink(input, "1g"));
  }

  static void json() throws Exception {
    Path input = Bench.input("sales.jsonl", 3 * TEN_MILLION);
    Bench.compare(
        "30 million JSON lines", nativeFlink(Shape.JSON, input, "1g"), onFlink(input, "1g"));
  }

  /** Three million draws from this many keys give each window a million. */
  static void manyKeys() throws Exception {
    Path input =
        Bench.input("keys.csv", 9_000_000, "--epochMillis", "--keys=1070000", "--rate=50000");
    Bench.compare(
        "9 million events, 1 million keys in each window, 4 GB heap",
        nativeFlink(Shape.CSV, input, "4g"),
        onFlink(input, "4g"));
  }

  /** It is smaller than on the heap, because the baseline takes minutes for each million. */
  static void manyKeysOnRocksDb() throws Exception {
    Path input =
        Bench.input("keys.csv", 400_000, "--epochMillis", "--keys=1070000", "--rate=50000");
    Bench.compare(
        "400,000 events, drawn from a million keys, on RocksDB",
        nativeFlink(Shape.ROCKSDB, input, "1g"),
        onFlink(input, "1g", "--stateBackend=rocksdb"));
  }

  static void hotKey() throws Exception {
    Path input = Bench.input("hot.csv", TEN_MILLION, "--epochMillis", "--hotShare=50%");
    Bench.compare(
        "10 million events, half of them for one key",
        nativeFlink(Shape.CSV, input, "1g"),
        onFlink(input, "1g"));
  }

  static void sliding() throws Exception {
    Path input = Bench.input("sales.csv", TEN_MILLION, "--epochMillis");
    Bench.compare(
        "10 million events, sliding 10m by 1m",
        nativeFlink(Shape.SLIDING, input, "1g"),
        onFlink(input, "1g", "--window=10m", "--slide=1m"));
  }

  /** Each key has an event a second on average, so a session has about 20. */
  static void sessions() throws Exception {
    Path input = Bench.input("sales.csv", TEN_MILLION / 2, "--epochMillis");
    Bench.compare(
        "5 million events, sessions with a 3 s gap",
        nativeFlink(Shape.SESSIONS, input, "1g"),
        onFlink(input, "1g", "--window=", "--sessionGap=3s"));
  }

  /** With this gap a session has one and a half events, on average. */
  static void shortSessions() throws Exception {
    Path input = Bench.input("sales.csv", 1_000_000, "--epochMillis");
    Bench.compare(
        "1 million events, sessions with a 400 ms gap",
        nativeFlink(Shape.SHORT_SESSIONS, input, "1g"),
        onFlink(input, "1g", "--window=", "--sessionGap=400ms"));
  }

  static void ids() throws Exception {
    Path input =
        Bench.input("ids.csv", TEN_MILLION, "--epochMillis", "--withId", "--retryShare=1%");
    Bench.compare(
        "10 million events with idField, 1% of them retries",
        nativeFlink(Shape.IDS, input, "1g"), onFlink(input, "1g", "--idField=id"));
  }

  static void start() throws Exception {
    Bench.compare(
        "The README's example, beside the native job on an empty file",
        nativeFlink(Shape.CSV, Files.writeString(Bench.WORK.resolve("empty.csv"), ""), "1g"),
        Bench.latecomer(
            "Latecomer on Direct",
            "1g",
            List.of("run", "--config=examples/sales.yaml", "--output=" + Bench.OUT)));
  }

  static void kafka() throws Exception {
    Path input = Bench.input("sales.jsonl", TEN_MILLION);
    try (LocalBroker broker = StreamBenchmarks.broker()) {
      fill(broker, "sales", input);
      Bench.compare(
          "10 million JSON events from Kafka, in 2 partitions",
          Bench.java(
              "Kafka Streams",
              "1g",
              KafkaStreamsJob.class,
              broker.address(),
              "sales",
              TEN_MILLION,
              Bench.OUT),
          onFlink("kafka://" + broker.address() + "/sales", "1g", "--stopAt=latest"));
    }
  }

  /** Records are keyed by shop, which Kafka Streams needs in order to skip its repartitioning. */
  @SuppressWarnings("FutureReturnValueIgnored") // The baseline fails if a record is missing.
  private static void fill(LocalBroker broker, String topic, Path input) throws Exception {
    Map<String, Object> config =
        Map.of("bootstrap.servers", broker.address(), "batch.size", 1 << 17, "linger.ms", 20);
    NativeParsers.JsonSales sales = new NativeParsers.JsonSales();
    try (Admin admin = Admin.create(config);
        KafkaProducer<byte[], byte[]> producer =
            new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
        Stream<String> lines = Files.lines(input)) {
      admin
          .createTopics(
              Stream.of(topic, KafkaStreamsJob.RESULTS, KafkaStreamsJob.LATE)
                  .map(name -> new NewTopic(name, 2, (short) 1))
                  .toList())
          .all()
          .get();
      lines
          .map(line -> line.getBytes(UTF_8))
          .forEach(
              json ->
                  producer.send(
                      new ProducerRecord<>(topic, sales.parse(json).key().getBytes(UTF_8), json)));
    }
  }

  private static Bench.Contender nativeFlink(Shape shape, Path input, String heap) {
    return Bench.java("native Flink", heap, NativeFlinkJob.class, shape, input, Bench.OUT);
  }

  private static Bench.Contender onFlink(Object input, String heap, String... options) {
    return Bench.latecomer(
        "Latecomer on Flink",
        heap,
        Stream.concat(Bench.job(input).stream(), Stream.of(Bench.FLINK)).toList(),
        options);
  }
}
