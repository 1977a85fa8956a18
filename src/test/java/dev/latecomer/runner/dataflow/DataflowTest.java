package dev.latecomer.runner.dataflow;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.hamcrest.MatcherAssert.assertThat;
import static org.hamcrest.Matchers.allOf;
import static org.hamcrest.Matchers.contains;
import static org.hamcrest.Matchers.containsString;
import static org.hamcrest.Matchers.greaterThan;
import static org.hamcrest.Matchers.hasItems;
import static org.hamcrest.Matchers.hasSize;
import static org.hamcrest.Matchers.is;
import static org.hamcrest.Matchers.nullValue;
import static org.hamcrest.Matchers.startsWith;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.api.services.dataflow.model.DataflowPackage;
import com.sun.net.httpserver.HttpServer;
import dev.latecomer.config.JobOption;
import dev.latecomer.config.Secrets;
import dev.latecomer.harness.Bucket;
import dev.latecomer.harness.Cli;
import dev.latecomer.harness.JobTest;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.Json;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.Status;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import java.util.zip.GZIPInputStream;
import org.apache.beam.runners.dataflow.util.PackageUtil;
import org.apache.beam.runners.dataflow.util.Stager;
import org.apache.beam.sdk.options.PipelineOptions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The real DataflowRunner, submitting to a mock of the service on loopback. */
@Tag("sinks")
public class DataflowTest extends JobTest {
  private static final String CONFIG =
      "--config="
          + Cli.ROOT.resolve("runner-configs/dataflow.yaml")
          + " --project=my-project --region=europe-west1 --tempLocation=gs://my-bucket/tmp";

  /** Keeps a job that should have been refused away from Google. */
  private static final String OFFLINE =
      "--apiRootUrl=http://127.0.0.1:1/ --gcsEndpoint=http://127.0.0.1:1/"
          + " --credentialFactoryClass=org.apache.beam.sdk.extensions.gcp.auth.NoopCredentialFactory"
          + " --pathValidatorClass=org.apache.beam.sdk.extensions.gcp.storage.NoopPathValidator";

  /** Stands in for uploading to the bucket. */
  public static final class NoStager implements Stager {
    public static NoStager fromOptions(PipelineOptions options) {
      return new NoStager();
    }

    @Override
    public List<DataflowPackage> stageFiles(List<PackageUtil.StagedFile> files) {
      return List.of();
    }

    @Override
    public DataflowPackage stageToFile(byte[] bytes, String name) {
      return new DataflowPackage().setName(name).setLocation("gs://my-bucket/" + name);
    }
  }

  @Test
  void submittedJobIsStreamingAndHasItsStepsAndSlack() throws Exception {
    List<JsonNode> submitted = new CopyOnWriteArrayList<>();
    HttpServer mock =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    mock.createContext(
        "/v1b3/projects/my-project/locations/europe-west1/jobs",
        exchange -> {
          boolean isZipped =
              "gzip".equals(exchange.getRequestHeaders().getFirst("Content-Encoding"));
          submitted.add(
              Json.MAPPER.readTree(
                  isZipped
                      ? new GZIPInputStream(exchange.getRequestBody())
                      : exchange.getRequestBody()));
          byte[] reply = "{\"id\":\"job-1\"}".getBytes(UTF_8);
          exchange.sendResponseHeaders(200, reply.length);
          exchange.getResponseBody().write(reply);
          exchange.close();
        });
    mock.start();
    try {
      String endpoint = "http://127.0.0.1:" + mock.getAddress().getPort() + "/";
      Path input = sales("00:01,a,1");
      run(
              Bucket.url(input),
              CONFIG,
              "--output=" + Bucket.url(out()),
              "--idField=amount --apiRootUrl=" + endpoint,
              "--gcsEndpoint=" + endpoint,
              "--filesToStage=" + input,
              "--stagerClass=" + NoStager.class.getName(),
              "--credentialFactoryClass=org.apache.beam.sdk.extensions.gcp.auth.NoopCredentialFactory"
                  + " --pathValidatorClass=org.apache.beam.sdk.extensions.gcp.storage.NoopPathValidator")
          .exits(0);
    } finally {
      mock.stop(0);
    }
    assertThat(submitted, hasSize(1));
    assertThat(submitted.get(0).get("type").asText(), is("JOB_TYPE_STREAMING"));
    assertThat(
        submitted.get(0).at("/environment/experiments").toString(),
        allOf(containsString("enable_streaming_engine"), containsString("disable_runner_v2")));
    assertThat(
        submitted
            .get(0)
            .at("/environment/sdkPipelineOptions/options/gcsUploadBufferSizeBytes")
            .asInt(),
        is(1 << 20));
    assertThat(
        Cli.pick(submitted.get(0).findValues("user_name"), "value"),
        hasItems(
            startsWith("Read.main"),
            startsWith("Aggregate/Route"),
            startsWith("Aggregate/DeduplicateIds"),
            startsWith("Aggregate/Combine"),
            startsWith("Aggregate/LabelPanes"),
            startsWith("StoreAudit.rejected"),
            startsWith("KeepStatus")));
    assertThat(
        JobFolder.open(out().toString()).job().policy().runnerSlack().getStandardMinutes(),
        is(10L));
  }

  @Test
  void validateBuildsThePipelineWithNoNetworkAndNoCredentials() throws IOException {
    try (var google =
        ServerSocketChannel.open()
            .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
      String endpoint = "http://127.0.0.1:" + google.socket().getLocalPort() + "/";
      assertThat(
          Cli.ok(
                  "validate",
                  SUMS,
                  CONFIG,
                  "--input=gs://my-bucket/in/* --output=gs://my-bucket/out"
                      + " --resultsTo=bigquery://my-project.sales.results",
                  "--gcsEndpoint=" + endpoint,
                  "--apiRootUrl=" + endpoint,
                  "--bigQueryEndpoint=" + endpoint)
              .out(),
          containsString("DataflowRunner"));
      google.configureBlocking(false);
      assertThat("a connection", google.accept(), is(nullValue()));
    }
  }

  @Test
  void placesThatOnlyThisMachineCanSeeAreRefused() throws IOException {
    Path input = sales("00:01,a,1");
    Path sources =
        write(
            "sources.yaml",
            "sources:\n  - {name: far, input: \"gs://my-bucket/in/*\"}\n  - {name: near, input: \""
                + input
                + "\"}\n");

    assertThat(
        Cli.run(
                "validate",
                SUMS,
                CONFIG,
                "--config=" + sources,
                "--output=file://" + out(),
                "--resultsTo=kafka://127.0.0.1:1/results --tempLocation=/tmp")
            .exits(2)
            .err(),
        allOf(
            containsString("4 problems"),
            containsString("--tempLocation=gs://BUCKET/PATH"),
            containsString("source near: input " + input + " is on this machine"),
            containsString("--output=file://" + out() + " is on this machine"),
            containsString("kafka://127.0.0.1:1/results is on this machine")));
    assertThat(
        run(input, CONFIG, OFFLINE).exits(2).err(),
        allOf(containsString("--input=" + input + " is on"), containsString("gs://BUCKET")));
    assertThat(Files.exists(out()), is(false));
    Cli.ok("validate", SUMS, CONFIG, "--input=gs://my-bucket/in/*");

    run(input).exits(0);
    assertThat(
        Cli.run("reconcile", out(), CONFIG, OFFLINE).exits(2).err(),
        containsString("the folder " + out() + " is on this machine"));
    assertThat(
        Cli.run("reconcile --strategy=replay", Bucket.url(out()), CONFIG, OFFLINE).exits(2).err(),
        containsString("--input=" + input + " is on this machine"));
  }

  @Test
  void templateMetadataListsEveryOption() throws IOException {
    JsonNode parameters =
        Json.MAPPER
            .readTree(Cli.ROOT.resolve("runner-configs/dataflow-template.json").toFile())
            .get("parameters");
    List<JsonNode> all = StreamSupport.stream(parameters.spliterator(), false).toList();
    assertThat(
        Cli.pick(all.subList(all.size() - 7, all.size()), "name"),
        contains("sources", "fields", "lookups", "rollUps", "kafka", "iceberg", "aws"));
    assertThat(
        Cli.pick(all.subList(0, all.size() - 7), "name helpText"),
        is(
            Stream.of(JobOption.values())
                .filter(option -> !option.key().contains("."))
                .map(option -> option.key() + " " + option.help())
                .toList()));
  }

  @Test
  void whatCannotWorkThereIsRefusedBeforeAnythingIsWritten() throws IOException {
    assertThat(
        Cli.run(
                "validate",
                SUMS,
                CONFIG,
                "--input=kafka://broker:9092/sales --output=gs://my-bucket/out"
                    + " --experiments=use_runner_v2 --kafka.ssl.key.password=${env:KEY}"
                    + " --kafka.ssl.keystore.password=${gcp:projects/p/secrets/s}")
            .exits(2)
            .err(),
        allOf(
            containsString("2 problems"),
            containsString("Runner v2"),
            containsString("--kafka.ssl.key.password is on this machine"),
            containsString("${gcp:projects/PROJECT")));
    String input =
        Bucket.url(sales("in/a.csv", "time,shop,amount", "00:01,a,1").getParent()) + "/*";
    String output = "--output=" + Bucket.url(out());
    assertThat(
        run(input, CONFIG, OFFLINE, output, "--watch --reconcileEvery=1h").exits(2).err(),
        containsString("--reconcileEvery is the work of this process"));
    assertThat(
        run(input, CONFIG, OFFLINE, output, "--incremental").exits(2).err(),
        containsString("do not detach"));
    assertThat(Files.exists(out()), is(false));
  }

  @Test
  void secretIsFetchedOnceAndAFailureNamesItsFix() throws IOException {
    List<String> asked = new CopyOnWriteArrayList<>();
    HttpServer mock =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    mock.createContext(
        "/",
        exchange -> {
          String path = exchange.getRequestURI().getPath();
          asked.add(path);
          byte[] reply = "{\"payload\":{\"data\":\"aHVudGVyMgo=\"}}".getBytes(UTF_8);
          exchange.sendResponseHeaders(
              asked.size() == 1 ? 503 : path.contains("/other/") ? 403 : 200, reply.length);
          exchange.getResponseBody().write(reply);
          exchange.close();
        });
    mock.start();
    System.setProperty(
        "latecomer.secretManager", "http://127.0.0.1:" + mock.getAddress().getPort());
    try {
      assertThat(
          Secrets.resolve("${gcp:projects/p/secrets/s} ${gcp:projects/p/secrets/s}"),
          is("hunter2 hunter2"));
      assertThat(
          "a retry, and no more",
          asked,
          is(Collections.nCopies(2, "/v1/projects/p/secrets/s/versions/latest:access")));
      assertThat(
          assertThrows(
                  UserError.class,
                  () -> Secrets.resolve("${gcp:projects/p/secrets/other/versions/2}"))
              .getMessage(),
          allOf(containsString("answered 403"), containsString("secretAccessor")));
      assertThat(
          assertThrows(UserError.class, () -> Secrets.resolve("${gcp:../s}")).getMessage(),
          containsString("is written ${gcp:projects/"));
    } finally {
      System.clearProperty("latecomer.secretManager");
      mock.stop(0);
    }
  }

  @Test
  void statusInABucketIsWrittenOnceASecondAndItsLastChangeIsNotLost() throws Exception {
    sales(
        "in/a.csv",
        "time,shop,amount",
        IntStream.range(10, 60)
            .mapToObj(minute -> minute + ":00,a,1")
            .collect(Collectors.joining(" ")));
    List<Bucket.Write> writes;
    try (var job = follow(dir.resolve("in"), "--watch --output=" + Bucket.url(out()))) {
      job.until(
          () -> Cli.pick(Cli.rows("status", Bucket.url(out())), "running completeThrough"),
          contains("true 2024-01-01T00:59:00Z"));
      Path note = out().resolve("status/job.json");
      job.until(() -> Bucket.WRITES.get(note), hasSize(greaterThan(1)));
      writes = List.copyOf(Bucket.WRITES.get(note));
    }
    // A write can take any time to arrive, so the pause is counted from when the last one began.
    for (int i = 1; i < writes.size(); i++) {
      String last = writes.get(i - 1).text();
      Instant began = Json.MAPPER.readValue(last, Status.class).updatedAt();
      assertThat(writes.get(i).at(), greaterThan(began.plusMillis(900)));
    }
  }

  @Test
  void embeddedFlinkNamesThePluginThatABucketOfCheckpointsNeeds() throws IOException {
    Path input = sales("in/a.csv", "time,shop,amount", "00:01,a,1").getParent();
    assertThat(
        run(input, Cli.FLINK, OFFLINE, "--watch --stateBackendStoragePath=gs://my-bucket/state")
            .exits(2)
            .err(),
        containsString("flink-gs-fs-hadoop"));
  }
}
