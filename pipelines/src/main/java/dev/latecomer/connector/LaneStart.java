package dev.latecomer.connector;

import dev.latecomer.row.Cursor;

/** A lane's name, and where its first record is. */
public record LaneStart(String name, Cursor cursor) {}
