/**
 * Puts compiled UDFs in the place of Spark's Python operators. Until a query is planned they are
 * plain Python UDFs, so Spark gives them the same rows as it would give Python.
 */
package io.twinudf.udf;
