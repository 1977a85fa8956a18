package dev.latecomer.aws;

import com.google.auto.service.AutoService;
import dev.latecomer.config.AwsAddress;
import java.util.List;
import org.apache.beam.sdk.io.FileSystem;
import org.apache.beam.sdk.io.FileSystemRegistrar;
import org.apache.beam.sdk.options.PipelineOptions;

/**
 * Takes AWS's address from a pipeline's options. It is no file system, but those are all that every
 * runner sets up on its workers.
 */
@AutoService(FileSystemRegistrar.class)
public final class WorkerAddress implements FileSystemRegistrar {
  @Override
  public Iterable<FileSystem<?>> fromOptions(PipelineOptions options) {
    AwsAddress.in(options).use();
    return List.of();
  }
}
