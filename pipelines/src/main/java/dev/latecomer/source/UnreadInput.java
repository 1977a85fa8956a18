package dev.latecomer.source;

import dev.latecomer.config.SourceSpec;
import dev.latecomer.config.StreamSpec;
import dev.latecomer.format.InputFile;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Input that a running job will never read, which must not go unnoticed. */
public final class UnreadInput {
  private UnreadInput() {}

  /** Partitions that were added since the job began, and watched files that changed once taken. */
  public static List<String> of(SourceContext context) throws IOException {
    SourceSpec source = context.source();
    StreamSpec stream = source.stream();
    if (stream == null || source.isBounded()) {
      return List.of();
    }
    if (stream.topic() != null) {
      try (TopicClient client = new TopicClient(stream.topic())) {
        return IntStream.range(context.laneCount(), client.partitionCount())
            .mapToObj(
                added ->
                    "partition "
                        + added
                        + " of "
                        + stream.topic()
                        + " was added after the job began, and is not read; start a new job in"
                        + " another folder")
            .toList();
      }
    }
    Map<String, Long> sizes =
        InputFiles.match(source.input()).stream()
            .collect(Collectors.toMap(InputFile::name, InputFile::size));
    return context.journal().files(source.name()).stream()
        .filter(file -> sizes.getOrDefault(file.name(), file.size()) != file.size())
        .map(
            file ->
                file.path()
                    + " changed after it was taken, and is not read again; deliver new records as"
                    + " new files")
        .toList();
  }
}
