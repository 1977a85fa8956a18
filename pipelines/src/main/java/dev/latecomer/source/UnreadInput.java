package dev.latecomer.source;

import dev.latecomer.config.SourceSpec;
import dev.latecomer.config.Topic;
import dev.latecomer.problem.Words;
import dev.latecomer.store.JobFolder;
import dev.latecomer.store.SourcePlan;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Input that a job does not read, which must not go unnoticed. */
public final class UnreadInput {
  private UnreadInput() {}

  /** Partitions that were added since a running job began, or its topic's having been replaced. */
  public static List<String> inTopic(SourceContext context) {
    SourceSpec source = context.source();
    SourcePlan.TopicPlan plan = context.plan().topic();
    if (plan == null || source.isBounded()) {
      return List.of();
    }
    Topic topic = source.topic().orElseThrow();
    try (TopicClient client = new TopicClient(topic)) {
      if (plan.id() != null && !client.id().orElse(plan.id()).equals(plan.id())) {
        return List.of(
            topic
                + " was deleted and made again, so records may have been skipped; stop this job,"
                + " and start a new one in another folder");
      }
      return IntStream.range(context.laneCount(), client.partitionCount())
          .mapToObj(
              added ->
                  "partition "
                      + added
                      + " of "
                      + topic
                      + " was added after the job began, and is not read; start a new job in"
                      + " another folder")
          .toList();
    }
  }

  /** What stopping at a time has left out of a job's topics. */
  public static List<String> behindTheStop(JobFolder folder) {
    return SourceContext.allOf(folder).stream()
        .flatMap(source -> behindTheStop(source.source(), source.plan()).stream())
        .toList();
  }

  static Optional<String> behindTheStop(SourceSpec source, SourcePlan plan) {
    return Optional.ofNullable(plan.topic())
        .filter(topic -> topic.behindTheStop() > 0)
        .map(
            topic ->
                "--stopAt ends each partition of "
                    + source.input()
                    + " at its first later timestamp, which leaves out "
                    + Words.count(topic.behindTheStop(), "record")
                    + " with an earlier one; give a later time, or latest, to read them");
  }
}
