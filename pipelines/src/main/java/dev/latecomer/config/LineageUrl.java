package dev.latecomer.config;

import dev.latecomer.problem.UserError;
import java.net.URI;
import java.nio.file.Path;
import java.util.Optional;

/** Where lineage events go: an HTTP endpoint, or a file on this machine. */
public record LineageUrl(String url) {
  private static final String FILE = "file:";

  /** Throws {@link UserError} for a mistake, and does not quote it, in case it has a key in it. */
  public static Optional<LineageUrl> in(Settings settings) {
    Optional<String> given = settings.get(JobOption.LINEAGE_TO);
    if (given.isPresent()
        && !given
            .get()
            .matches(
                "file:.+|https?://([a-zA-Z\\d.-]+|\\[[\\da-fA-F:]+])(:\\d{1,5})?(/[\\w./~-]*)?")) {
      throw new UserError(
          "--lineageTo takes a URL such as http://localhost:5000, or file:PATH; put any key in the"
              + " environment variable OPENLINEAGE_API_KEY");
    }
    return given.map(LineageUrl::new);
  }

  /** The same from any working folder. */
  static String absolute(String url) {
    return new LineageUrl(url)
        .file()
        .map(path -> FILE + path.toAbsolutePath().normalize())
        .orElse(url);
  }

  public Optional<Path> file() {
    return Optional.of(url)
        .filter(any -> url.matches("file:.+"))
        .map(any -> Path.of(url.substring(FILE.length())));
  }

  /** A server that is named with no path has OpenLineage's usual one. */
  public URI endpoint() {
    URI given = URI.create(url);
    return given.getPath().length() > 1 ? given : given.resolve("/api/v1/lineage");
  }
}
