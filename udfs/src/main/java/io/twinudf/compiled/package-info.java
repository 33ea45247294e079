/** The run time of compiled Python UDFs. Their Java comes from python/twinudf/compiler. */
package io.twinudf.compiled;
