package dev.latecomer.event;

/** A record that is not an event, with the cause and the fix in words. */
public record Unreadable(Original original, String cause) implements Reading {}
