package dev.latecomer.html;

import java.util.List;

/** Text in rows and columns. */
public record Table(String title, List<String> headings, List<List<String>> rows) {}
