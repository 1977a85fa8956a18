package dev.latecomer.connector;

import java.util.List;

/**
 * A lane that takes the place of others once they are exhausted, as a shard does after a split.
 *
 * @param index above those of the first lanes and of its parents, with gaps allowed
 * @param parents the indexes of those that the job can know of
 */
public record Successor(int index, LaneStart start, List<Integer> parents) {}
