package dev.latecomer.event;

/**
 * An event in its lane.
 *
 * @param watermarkFile with the position, the record that last moved the watermark; empty if none
 *     did
 */
public record LaneEvent(Event event, String watermarkFile, long watermarkPosition) {}
