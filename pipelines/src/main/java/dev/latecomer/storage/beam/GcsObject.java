package dev.latecomer.storage.beam;

import com.google.api.client.googleapis.json.GoogleJsonResponseException;
import com.google.api.client.http.ByteArrayContent;
import com.google.api.client.http.HttpResponse;
import com.google.api.services.storage.Storage;
import com.google.api.services.storage.model.RewriteResponse;
import com.google.api.services.storage.model.StorageObject;
import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.latecomer.storage.Lease;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Map;
import java.util.Optional;
import org.apache.beam.sdk.extensions.gcp.options.GcsOptions;
import org.apache.beam.sdk.extensions.gcp.util.Transport;
import org.apache.beam.sdk.extensions.gcp.util.gcsfs.GcsPath;
import org.apache.beam.sdk.options.PipelineOptions;
import org.jspecify.annotations.Nullable;

/**
 * One object in Cloud Storage, whose generation is the condition of a write. The service allows a
 * name about one write a second, so a process spaces its own. Beam's client retries what is
 * throttled all the same.
 */
final class GcsObject implements Lease.LockObject {
  /** The generation that stands for no object. */
  private static final long ABSENT = 0;

  private static final Duration PAUSE = Duration.ofSeconds(1);

  /** When this process wrote each name that it may not yet write again. */
  private static final Cache<String, Long> WRITTEN_AT =
      CacheBuilder.newBuilder().expireAfterWrite(PAUSE).build();

  private static volatile Map.@Nullable Entry<PipelineOptions, Storage> client;

  private final String url;
  private final GcsPath path;
  private final Storage.Objects objects = client().objects();

  GcsObject(String url) {
    this.url = url;
    this.path = GcsPath.fromUri(url);
  }

  @SuppressWarnings("ReferenceEquality")
  private static Storage client() {
    PipelineOptions options = FileSystemOptions.last();
    Map.Entry<PipelineOptions, Storage> kept = client;
    if (kept == null || kept.getKey() != options) {
      kept = Map.entry(options, Transport.newStorageClient(options.as(GcsOptions.class)).build());
      client = kept;
    }
    return kept.getValue();
  }

  @Override
  public String url() {
    return url;
  }

  @Override
  public Optional<Lease.Seen> look() throws IOException {
    try {
      HttpResponse reply = objects.get(path.getBucket(), path.getObject()).executeUnparsed();
      StorageObject found = reply.parseAs(StorageObject.class);
      return Optional.of(
          new Lease.Seen(
              found.getGeneration().toString(),
              found.getSize().longValue(),
              Instant.ofEpochMilli(found.getUpdated().getValue()),
              reply.getHeaders().getDate()));
    } catch (GoogleJsonResponseException e) {
      allow(e, HttpURLConnection.HTTP_NOT_FOUND);
      return Optional.empty();
    }
  }

  byte[] bytes() throws IOException {
    try (InputStream in =
        objects.get(path.getBucket(), path.getObject()).executeMediaAsInputStream()) {
      return in.readAllBytes();
    }
  }

  @Override
  public Optional<String> putIf(@Nullable String tag, byte[] bytes) throws IOException {
    Storage.Objects.Insert insert =
        objects
            .insert(path.getBucket(), null, new ByteArrayContent("application/json", bytes))
            .setName(path.getObject())
            .setIfGenerationMatch(tag == null ? ABSENT : Long.parseLong(tag));
    insert.getMediaHttpUploader().setDirectUploadEnabled(true).setDisableGZipContent(true);
    if (tag != null) {
      awaitTurn();
    }
    try {
      Long generation = insert.execute().getGeneration();
      WRITTEN_AT.put(url, System.nanoTime());
      return Optional.of(generation.toString());
    } catch (GoogleJsonResponseException e) {
      allow(e, HttpURLConnection.HTTP_PRECON_FAILED);
      // A retry fails its condition if the first try arrived and only its reply was lost.
      Optional<Lease.Seen> found = look();
      return found.isPresent() && bytes.length > 0 && Arrays.equals(bytes(), bytes)
          ? found.map(Lease.Seen::tag)
          : Optional.empty();
    }
  }

  void copyTo(GcsObject target) throws IOException {
    Storage.Objects.Rewrite copy =
        objects.rewrite(
            path.getBucket(),
            path.getObject(),
            target.path.getBucket(),
            target.path.getObject(),
            null);
    target.awaitTurn();
    for (RewriteResponse part = copy.execute(); !part.getDone(); part = copy.execute()) {
      copy.setRewriteToken(part.getRewriteToken());
    }
    WRITTEN_AT.put(target.url, System.nanoTime());
  }

  private void awaitTurn() {
    Long at = WRITTEN_AT.getIfPresent(url);
    if (at != null) {
      Uninterruptibles.sleepUninterruptibly(PAUSE.minusNanos(System.nanoTime() - at));
    }
  }

  @Override
  public void delete() throws IOException {
    try {
      objects.delete(path.getBucket(), path.getObject()).execute();
    } catch (GoogleJsonResponseException e) {
      allow(e, HttpURLConnection.HTTP_NOT_FOUND);
    }
  }

  private void allow(GoogleJsonResponseException refusal, int status) throws IOException {
    if (refusal.getStatusCode() != status) {
      throw new IOException(
          url
              + ": "
              + (refusal.getDetails() == null
                  ? refusal.getStatusMessage()
                  : refusal.getDetails().getMessage()),
          refusal);
    }
  }
}
