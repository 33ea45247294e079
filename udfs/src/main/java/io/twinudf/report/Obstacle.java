package io.twinudf.report;

/** What keeps a UDF, or some of its rows, in Python. Both parts are whole sentences. */
public record Obstacle(String cause, String fix) {}
