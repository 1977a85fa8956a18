package dev.latecomer.event;

/** What became of one record. */
public sealed interface Reading permits Event, Unreadable {
  Original original();
}
