package io.twinudf.compiled;

/** An exception that a handler has caught. Its texts are null unless the row is explaining. */
public final class Failure {
  final long number;
  final Object kind;
  final Object message;
  final Text place;

  Failure(long number, Object kind, Object message, Text place) {
    this.number = number;
    this.kind = kind;
    this.message = message;
    this.place = place;
  }
}
