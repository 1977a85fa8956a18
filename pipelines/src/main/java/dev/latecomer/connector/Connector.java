package dev.latecomer.connector;

import dev.latecomer.config.InputScheme;
import dev.latecomer.config.Scheme;
import dev.latecomer.config.SourceSpec;
import dev.latecomer.plugin.Plugins;
import dev.latecomer.problem.UserError;
import dev.latecomer.row.Cursor;
import dev.latecomer.store.SourcePlan;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * One kind of input, found by the scheme of its URL. An input is a list of lanes, each an ordered
 * sequence of records.
 *
 * <p>For a log of messages, {@code Survey.ofLog} does most of the survey, and {@code
 * MessageParser.reader} makes the blocks. A lane that others follow gets {@code Cursor.EXHAUSTED}
 * at its end.
 */
public interface Connector extends InputScheme {
  /**
   * Takes a first look, and throws {@link UserError} if the input is unusable. Nothing if it is a
   * stream with no record yet to detect formats from.
   */
  Optional<Survey> survey(SourceSpec source, Consumer<String> say) throws IOException;

  /** The lanes that the plan has, by their index. It opens no connection. */
  List<LaneStart> lanes(Input input);

  /** The lanes that have appeared since the plan was made, in order of index. */
  default List<LaneStart> addedLanes(Input input) {
    return List.of();
  }

  /**
   * The plan with those lanes too, or the same plan if a stream of this kind cannot take them in.
   */
  default SourcePlan withAddedLanes(Input input) {
    return input.plan();
  }

  /**
   * How many records wait behind these cursors, by the lane's index. A lane is left out if that
   * cannot be told.
   */
  default Map<Integer, Long> backlog(Input input, Map<Integer, Cursor> cursors) {
    return Map.of();
  }

  /** Whether its lanes can close and be replaced by others. One reader then has them all. */
  default boolean hasSuccessors() {
    return false;
  }

  /** The lanes that follow those of the plan, in order of index. */
  default List<Successor> successors(Input input) throws IOException {
    return List.of();
  }

  default String laneName(Input input, int lane) {
    return lanes(input).get(lane).name();
  }

  /**
   * Reads one lane as far as it goes now.
   *
   * @param alreadyRead how many records are before the cursor, for an order that a cursor cannot
   *     express
   */
  LaneReader read(Input input, int lane, Cursor from, long alreadyRead) throws IOException;

  /**
   * Reads some lanes from where they stand, for as long as the job runs. An input that can grow
   * overrides this.
   */
  default SourceReader follow(Input input, List<? extends LaneOutput> lanes) throws IOException {
    return new BoundedSourceReader(input, lanes);
  }

  /**
   * Finds what has come since the lanes stood at these cursors, by their index. Lanes that the map
   * lacks are at their starts. It writes nothing.
   */
  default Increment increment(Input input, Map<Integer, Cursor> cursors) throws IOException {
    throw new UserError(
        "--incremental cannot be used with "
            + example()
            + ", which does not tell what is new; remove it");
  }

  /**
   * The plan to resume with. Throws {@link UserError} if the input is not the one that was planned
   * for.
   */
  default SourcePlan confirm(Input input) {
    return input.plan();
  }

  /**
   * Those of the lanes whose records at these places have expired. An {@link IOException} is worth
   * another try.
   */
  default Set<Integer> expired(Input input, Map<Integer, Cursor> places) throws IOException {
    return Set.of();
  }

  /**
   * The plan of a new job, changed to start where an old job's did. Nothing if retention has
   * removed some of that.
   */
  default Optional<SourcePlan> startingAs(Input old, SourcePlan plan) throws IOException {
    return Optional.of(plan);
  }

  /** What to do when records that must be read again have changed, ending in a conjunction. */
  default String adviceIfChanged() {
    return "Put the input back as it was, or";
  }

  /** Warnings of records that the plan leaves out. */
  default List<String> leftOut(Input input) {
    return List.of();
  }

  /** Warnings of records that a running job will not read. */
  default List<String> unread(Input input) {
    String added =
        " was added after the job began, and is not read yet; stop the job, and run it again";
    return addedLanes(input).stream()
        .map(lane -> "lane " + lane.name() + " of " + input.source().input() + added)
        .toList();
  }

  /** The connector with no prefix takes every input that is no other's URL. */
  static Connector of(SourceSpec source) {
    return Scheme.find(Connector.class, source.input())
        .orElseGet(
            () ->
                Plugins.of(Connector.class).stream()
                    .filter(connector -> connector.prefix().isEmpty())
                    .findFirst()
                    .orElseThrow());
  }
}
