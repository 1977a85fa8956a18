package dev.latecomer.config;

import dev.latecomer.problem.UserError;
import org.apache.beam.sdk.options.Default;
import org.apache.beam.sdk.options.PipelineOptions;

/**
 * Where AWS's services are for this process. What is empty is left to AWS's own settings. Storage
 * is opened by its URL alone, so this is not passed along with it: a command sets it, and workers
 * take it from the pipeline's options.
 */
public record AwsAddress(String endpoint, String region) {
  /** How it reaches workers. */
  public interface Options extends PipelineOptions {
    @Default.String("")
    String getLatecomerAwsEndpoint();

    void setLatecomerAwsEndpoint(String endpoint);

    @Default.String("")
    String getLatecomerAwsRegion();

    void setLatecomerAwsRegion(String region);
  }

  private static final AwsAddress UNSET = new AwsAddress("", "");
  private static volatile AwsAddress current = UNSET;

  /** Throws {@link UserError} for a mistake. */
  public static AwsAddress in(Settings settings) {
    AwsAddress address =
        new AwsAddress(
            settings.get(JobOption.AWS_ENDPOINT).orElse(""),
            settings.get(JobOption.AWS_REGION).orElse(""));
    if (!address.endpoint.matches(
        "|https?://([\\w.-]+|\\[[\\da-fA-F:]+])(:\\d{1,5})?(/[\\w./-]*)?")) {
      throw new UserError(
          "--aws.endpoint takes a URL such as http://localhost:9000, with no keys in it");
    }
    if (!address.region.matches("[\\w-]*")) {
      throw new UserError("--aws.region takes a name such as eu-west-1");
    }
    return address;
  }

  public static AwsAddress in(PipelineOptions options) {
    Options own = options.as(Options.class);
    return new AwsAddress(own.getLatecomerAwsEndpoint(), own.getLatecomerAwsRegion());
  }

  public static AwsAddress current() {
    return current;
  }

  /** Takes what it lacks from another. */
  public AwsAddress or(AwsAddress other) {
    return new AwsAddress(
        endpoint.isEmpty() ? other.endpoint : endpoint, region.isEmpty() ? other.region : region);
  }

  /** Makes it this process's, unless it says nothing. */
  public void use() {
    if (!equals(UNSET)) {
      current = this;
    }
  }

  public void addTo(PipelineOptions options) {
    if (!equals(UNSET)) {
      options.as(Options.class).setLatecomerAwsEndpoint(endpoint);
      options.as(Options.class).setLatecomerAwsRegion(region);
    }
  }
}
