package dev.latecomer.row;

/**
 * When a lane's watermark passed the ends or the expiries of some windows: those after {@code
 * from}, up to {@code to}.
 *
 * @param clock in epoch milliseconds
 * @param byArrival whether that is an arrival time in the log, and not the wall clock
 */
public record Crossing(
    String source, int laneIndex, long from, long to, long clock, boolean byArrival) {}
