package dev.latecomer.storage.beam;

import com.google.auto.service.AutoService;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.beam.sdk.io.FileSystem;
import org.apache.beam.sdk.io.FileSystemRegistrar;
import org.apache.beam.sdk.options.PipelineOptions;

/**
 * Remembers the options that Beam's file systems were last given, which Beam does not tell. They
 * hold the credentials, in a worker as in a command.
 */
@AutoService(FileSystemRegistrar.class)
public final class FileSystemOptions implements FileSystemRegistrar {
  private static final AtomicReference<PipelineOptions> LAST = new AtomicReference<>();

  static PipelineOptions last() {
    return Objects.requireNonNull(LAST.get(), "Beam's file systems have no options yet");
  }

  @Override
  public Iterable<FileSystem<?>> fromOptions(PipelineOptions options) {
    LAST.set(options);
    return List.of();
  }
}
