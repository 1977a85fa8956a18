package dev.latecomer.harness;

import static org.hamcrest.Matchers.is;

import dev.latecomer.broker.LocalBroker;
import dev.latecomer.config.AwsAddress;
import dev.latecomer.config.Settings;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.services.s3.S3Client;

/** One real S3 server for all tests, which is SeaweedFS, and a new folder on it for each. */
public record S3(String folder) {
  private static final String BUCKET = "tests";
  private static int port;
  private static S3Client client;

  public static synchronized S3 newFolder() throws Exception {
    Path weed = Tools.require("weed", "S3");
    if (client == null) {
      start(weed);
    }
    AwsAddress.in(new Settings(Map.of("aws.endpoint", endpoint()), Map.of())).use();
    return new S3("t" + UUID.randomUUID().toString().substring(0, 8));
  }

  private static void start(Path weed) throws Exception {
    Path home = Files.createTempDirectory(Cli.ROOT.resolve("src/test/target"), "s3");
    Path keys =
        Files.writeString(
            home.resolve("keys.json"),
            """
            {"identities": [{"name": "test", "credentials": [{"accessKey": "test", "secretKey": "test-secret"}],
                             "actions": ["Admin", "Read", "List", "Write"]}]}\
            """);
    Set<Integer> free = new HashSet<>();
    while (free.size() < 8) {
      free.add(LocalBroker.freePort());
    }
    Iterator<Integer> ports = free.iterator();
    port = ports.next();
    List<String> others =
        Stream.of(
                "s3.port.grpc",
                "master.port",
                "master.port.grpc",
                "volume.port",
                "volume.port.grpc",
                "filer.port",
                "filer.port.grpc")
            .map(name -> "-" + name + "=" + ports.next())
            .toList();
    Spawned server =
        new Spawned(
            Map.of(),
            weed,
            "server -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -filer -s3"
                + " -s3.port.iceberg=0 -master.volumeSizeLimitMB=64 -volume.max=100 -s3.port="
                + port,
            others,
            List.of("-dir=" + home, "-s3.config=" + keys));
    S3Client made =
        S3Client.builder()
            .endpointOverride(URI.create(endpoint()))
            .forcePathStyle(true)
            .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
            .httpClient(UrlConnectionHttpClient.create())
            .build();
    server.until(() -> made.createBucket(request -> request.bucket(BUCKET)) != null, is(true));
    server.until(
        () ->
            made.putObject(
                    request -> request.bucket(BUCKET).key("ready"), RequestBody.fromString("yes"))
                != null,
        is(true));
    client = made;
  }

  public static int port() {
    return port;
  }

  public static String endpoint() {
    return "http://127.0.0.1:" + port;
  }

  public static String option() {
    return "--aws.endpoint=" + endpoint();
  }

  public String url(String name) {
    return "s3://" + BUCKET + "/" + folder + "/" + name;
  }

  public void put(String name, byte[] bytes) {
    client.putObject(
        request -> request.bucket(BUCKET).key(folder + "/" + name), RequestBody.fromBytes(bytes));
  }

  public void put(String name, Path file) throws IOException {
    put(name, Files.readAllBytes(file));
  }

  public byte[] get(String name) {
    return client
        .getObjectAsBytes(request -> request.bucket(BUCKET).key(folder + "/" + name))
        .asByteArray();
  }
}
