/** Keeps Spark's own functions on the GPU, and names what still leaves it. */
package io.twinudf.sparkfunctions;
