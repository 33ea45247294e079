/** Keeps what became of each Python function, for {@code twinudf.report}. */
package io.twinudf.report;
