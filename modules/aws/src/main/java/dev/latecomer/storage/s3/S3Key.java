package dev.latecomer.storage.s3;

import dev.latecomer.aws.AwsService;
import dev.latecomer.config.AwsAddress;
import dev.latecomer.problem.UserError;
import dev.latecomer.problem.Words;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.awscore.exception.AwsServiceException;
import software.amazon.awssdk.core.ResponseBytes;
import software.amazon.awssdk.core.ResponseInputStream;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;
import software.amazon.awssdk.services.s3.model.GetObjectResponse;
import software.amazon.awssdk.services.s3.model.HeadObjectResponse;
import software.amazon.awssdk.services.s3.model.ListObjectsV2Response;
import software.amazon.awssdk.services.s3.model.S3Object;

/** An object's name in a bucket, or the start of some, and the calls that are made on it. */
record S3Key(String bucket, String key) {
  private static final int NOT_FOUND = 404;
  private static final int PRECONDITION_FAILED = 412;
  private static final AwsService<S3Client> S3 = new AwsService<>(S3Key::connect);

  /** Takes one page of a listing, and returns whether to go on. */
  interface Pages {
    boolean take(ListObjectsV2Response page) throws IOException;
  }

  static S3Key of(String url) {
    Matcher parts = Pattern.compile("(?is)s3://([\\w.-]{3,255})(?:/(.*))?").matcher(url);
    if (!parts.matches()) {
      throw new UserError(
          Words.harmless(url.replaceFirst("//.*@", "//...@"))
              + " is not of the form s3://BUCKET/PATH");
    }
    return new S3Key(parts.group(1), Objects.requireNonNullElse(parts.group(2), ""));
  }

  /** Other servers than AWS's often lack buckets as host names, and the newer checksums. */
  private static S3Client connect(AwsAddress address) {
    S3ClientBuilder builder = S3Client.builder();
    if (AwsService.isElsewhere(address)) {
      builder
          .forcePathStyle(true)
          .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
          .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED);
    } else {
      builder.crossRegionAccessEnabled(true);
    }
    return AwsService.build(builder, address);
  }

  String url() {
    return "s3://" + bucket + "/" + key;
  }

  Optional<HeadObjectResponse> head() throws IOException {
    try {
      return Optional.of(
          S3.call(
              url(),
              refusal -> refusal.statusCode() == NOT_FOUND,
              s3 -> s3.headObject(request -> request.bucket(bucket).key(key))));
    } catch (AwsServiceException absent) {
      return Optional.empty();
    }
  }

  /** Reads from an offset inside the object. With a tag, it must still be that version. */
  ResponseInputStream<GetObjectResponse> get(long offset, @Nullable String tag) throws IOException {
    try {
      return S3.call(
          url(),
          S3Key::isAbsentOrChanged,
          s3 ->
              s3.getObject(
                  request ->
                      request
                          .bucket(bucket)
                          .key(key)
                          .ifMatch(tag)
                          .range(offset == 0 ? null : "bytes=" + offset + "-")));
    } catch (AwsServiceException e) {
      throw e.statusCode() == NOT_FOUND
          ? new NoSuchFileException(url())
          : new IOException(url() + " was replaced while it was being read", e);
    }
  }

  /** A small object, whole. */
  Optional<ResponseBytes<GetObjectResponse>> getAll() throws IOException {
    try {
      return Optional.of(
          S3.call(
              url(),
              S3Key::isAbsentOrChanged,
              s3 -> s3.getObjectAsBytes(request -> request.bucket(bucket).key(key))));
    } catch (AwsServiceException absent) {
      return Optional.empty();
    }
  }

  void put(RequestBody body) throws IOException {
    S3.call(url(), s3 -> s3.putObject(request -> request.bucket(bucket).key(key), body));
  }

  /**
   * Writes it if the object is at this version or, with none, if it is absent. Returns the new
   * version, or nothing if another wrote first. Nobody else may write the same bytes, because they
   * show that a try whose answer was lost had succeeded.
   */
  Optional<String> putIf(@Nullable String tag, byte[] bytes) throws IOException {
    try {
      return Optional.of(
          S3.call(
                  url(),
                  S3Key::isAbsentOrChanged,
                  s3 ->
                      s3.putObject(
                          request ->
                              request
                                  .bucket(bucket)
                                  .key(key)
                                  .ifMatch(tag)
                                  .ifNoneMatch(tag == null ? "*" : null),
                          RequestBody.fromBytes(bytes)))
              .eTag());
    } catch (AwsServiceException refused) {
      return getAll()
          .filter(found -> bytes.length > 0 && Arrays.equals(found.asByteArrayUnsafe(), bytes))
          .map(found -> found.response().eTag());
    }
  }

  void copyTo(S3Key target) throws IOException {
    try {
      S3.call(
          target.url(),
          S3Key::isAbsentOrChanged,
          s3 ->
              s3.copyObject(
                  request ->
                      request
                          .sourceBucket(bucket)
                          .sourceKey(key)
                          .destinationBucket(target.bucket)
                          .destinationKey(target.key)));
    } catch (AwsServiceException e) {
      throw new NoSuchFileException(url());
    } catch (UserError e) {
      // Not every server says that the source is missing.
      if (head().isEmpty()) {
        throw new NoSuchFileException(url());
      }
      throw e;
    }
  }

  void delete() throws IOException {
    S3.call(url(), s3 -> s3.deleteObject(request -> request.bucket(bucket).key(key)));
  }

  /** Lists the names that start with this one, in the order of their bytes. */
  void list(boolean isDeep, Pages pages) throws IOException {
    String[] next = {null};
    for (boolean hasMore = true; hasMore; ) {
      ListObjectsV2Response page =
          S3.call(
              url(),
              s3 ->
                  s3.listObjectsV2(
                      request ->
                          request
                              .bucket(bucket)
                              .prefix(key)
                              .delimiter(isDeep ? null : "/")
                              .continuationToken(next[0])));
      next[0] = page.nextContinuationToken();
      hasMore = pages.take(page) && Boolean.TRUE.equals(page.isTruncated());
    }
  }

  /** Without the empty objects that some tools make for folders. */
  List<S3Object> objects(boolean isDeep) throws IOException {
    List<S3Object> all = new ArrayList<>();
    list(
        isDeep,
        page -> {
          page.contents().stream().filter(object -> !object.key().endsWith("/")).forEach(all::add);
          return true;
        });
    return all;
  }

  private static boolean isAbsentOrChanged(AwsServiceException e) {
    return e.statusCode() == PRECONDITION_FAILED
        || (e.statusCode() == NOT_FOUND && !AwsService.codeOf(e).equals("NoSuchBucket"));
  }
}
