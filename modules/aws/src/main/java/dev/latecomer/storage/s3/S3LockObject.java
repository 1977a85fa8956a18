package dev.latecomer.storage.s3;

import dev.latecomer.storage.Lease;
import java.io.IOException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An object whose ETag is the condition of each write. */
record S3LockObject(S3Key key) implements Lease.LockObject {
  @Override
  public String url() {
    return key.url();
  }

  @Override
  public Optional<Lease.Seen> look() throws IOException {
    return key.getAll()
        .map(
            found ->
                new Lease.Seen(
                    found.response().eTag(),
                    found.asByteArrayUnsafe().length,
                    found.response().lastModified(),
                    found.response().sdkHttpResponse().firstMatchingHeader("Date").orElse(null)));
  }

  @Override
  public Optional<String> putIf(@Nullable String tag, byte[] bytes) throws IOException {
    return key.putIf(tag, bytes);
  }

  @Override
  public void delete() throws IOException {
    key.delete();
  }
}
