package io.twinudf;

import java.io.Serializable;

/** As {@link Columnar}, for a compiled UDF. */
public interface ColumnarProgram extends Serializable {}
