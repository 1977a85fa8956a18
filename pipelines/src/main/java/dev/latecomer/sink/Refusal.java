package dev.latecomer.sink;

/** A row that a destination would not take, and why. */
public record Refusal(String destination, String cause, String row) {}
