package dev.latecomer.config;

import java.io.Serializable;
import java.util.Map;

/**
 * The address of an outside system, such as a topic or a table.
 *
 * @param properties the options under its scheme's prefix, with secrets still as references
 */
public record Endpoint(String url, Map<String, String> properties) implements Serializable {}
