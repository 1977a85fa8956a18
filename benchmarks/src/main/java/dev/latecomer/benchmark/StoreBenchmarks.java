package dev.latecomer.benchmark;

import com.google.common.collect.Lists;
import dev.latecomer.broker.LocalBroker;
import dev.latecomer.problem.Words;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import redis.clients.jedis.Jedis;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.dynamodb.DynamoDbClient;
import software.amazon.awssdk.services.kinesis.KinesisClient;
import software.amazon.awssdk.services.kinesis.model.PutRecordsRequestEntry;

/** Kinesis, DynamoDB and Redis beside bare clients. Their servers must be on the path. */
final class StoreBenchmarks {
  private static final int RECORDS = 300_000;

  private StoreBenchmarks() {}

  static void kinesis() throws Exception {
    int port = LocalBroker.freePort();
    Closeable server =
        serve(
            port,
            "sh",
            "-c",
            "exec node --max-old-space-size=4096 -e \"require(process.argv[1])({createStreamMs:"
                + " 0}).listen("
                + port
                + ", '127.0.0.1')\" \"$(dirname \"$(realpath \"$(command -v kinesalite)\")\")\"");
    try (server) {
      KinesisClient kinesis = BareClients.kinesis(port);
      kinesis.createStream(request -> request.streamName("sales").shardCount(2));
      for (List<String> lines :
          Lists.partition(Files.readAllLines(Bench.input("sales.jsonl", RECORDS)), 500)) {
        kinesis.putRecords(
            request ->
                request
                    .streamName("sales")
                    .records(
                        lines.stream()
                            .map(
                                line ->
                                    PutRecordsRequestEntry.builder()
                                        .partitionKey(Integer.toString(line.hashCode()))
                                        .data(SdkBytes.fromUtf8String(line))
                                        .build())
                            .toList()));
      }
      Bench.compare(
          "300,000 JSON events from Kinesis, in 2 shards",
          BaselineJvm.of("a bare client", "1g", BareClients.class, "kinesis", port, RECORDS),
          Bench.latecomer(
              "profile",
              "1g",
              Stream.concat(Stream.of("profile"), Bench.job("kinesis://sales").stream().skip(1))
                  .toList(),
              "--aws.endpoint=http://127.0.0.1:" + port),
          Bench.latecomer(
              "a whole job on Flink",
              "1g",
              Bench.job("kinesis://sales"),
              Bench.FLINK,
              "--stopAt=latest",
              "--aws.endpoint=http://127.0.0.1:" + port));
    }
  }

  static void dynamoDb() throws Exception {
    int port = LocalBroker.freePort();
    Closeable server = serve(port, "moto_server", "-H", "127.0.0.1", "-p", Integer.toString(port));
    try (server) {
      DynamoDbClient dynamo = BareClients.dynamoDb(port);
      compare(
          "dynamodb",
          port,
          240_000,
          () -> {
            dynamo
                .listTables()
                .tableNames()
                .forEach(name -> dynamo.deleteTable(request -> request.tableName(name)));
            dynamo.createTable(
                request ->
                    request
                        .tableName("rows")
                        .billingMode("PAY_PER_REQUEST")
                        .keySchema(
                            key -> key.attributeName("pk").keyType("HASH"),
                            key -> key.attributeName("sk").keyType("RANGE"))
                        .attributeDefinitions(
                            key -> key.attributeName("pk").attributeType("S"),
                            key -> key.attributeName("sk").attributeType("S")));
          },
          "--to=dynamodb://rows",
          "--aws.endpoint=http://127.0.0.1:" + port);
    }
  }

  static void redis() throws Exception {
    int port = LocalBroker.freePort();
    Closeable server =
        serve(
            port,
            "redis-server",
            "--bind",
            "127.0.0.1",
            "--port",
            Integer.toString(port),
            "--save",
            "");
    try (server;
        Jedis redis = new Jedis("127.0.0.1", port, 60_000)) {
      compare("redis", port, 50_000_000, redis::flushAll, "--to=redis://127.0.0.1:" + port + "/p");
    }
  }

  /** Both sides write the rows of one finished job. The bare client has them ready in a file. */
  private static void compare(String store, int port, int events, Bench.Untimed empty, String... to)
      throws Exception {
    Path folder = Bench.WORK.resolve("rows-" + events);
    Path rows = Bench.WORK.resolve("rows-" + events + ".jsonl");
    if (!Files.exists(rows)) {
      Bench.run(
          Bench.latecomer(
              "the job",
              "1g",
              Bench.job(Bench.input("sales.csv", events, "--epochMillis")),
              "--output=" + folder,
              "--overwrite"));
      Bench.run(
          Bench.latecomer("export", "1g", List.of("export", folder.toString(), "--to=" + rows)));
    }
    // The bare client runs once for its class archive, and needs the table for that.
    empty.run();
    try (Stream<String> lines = Files.lines(rows)) {
      Bench.compare(
          Words.count(lines.count(), "row") + " to " + store,
          BaselineJvm.of("a bare client", "1g", BareClients.class, store, port, rows).after(empty),
          Bench.latecomer("export", "1g", List.of("export", folder.toString()), to).after(empty));
    }
  }

  private static Closeable serve(int port, String... command) throws Exception {
    Process server =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(Bench.WORK.resolve("server.log").toFile())
            .start();
    while (!server.waitFor(200, TimeUnit.MILLISECONDS)) {
      try {
        new Socket(InetAddress.getLoopbackAddress(), port).close();
        return server::destroy;
      } catch (IOException notYet) {
        // It is still starting.
      }
    }
    throw new IOException(
        "A server did not start: " + Files.readString(Bench.WORK.resolve("server.log")));
  }
}
