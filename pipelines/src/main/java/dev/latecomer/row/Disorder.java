package dev.latecomer.row;

import java.io.Serializable;
import java.util.List;

/**
 * What a lane with a tuned delay remembers at one place in its log.
 *
 * @param largest the largest event time so far
 * @param delay the one in force
 * @param counts recent events by how far they were behind the largest time, in steps that double
 *     every fourth
 */
public record Disorder(long largest, long delay, List<Integer> counts) implements Serializable {}
