/** Reaches the compiler, which runs in Python: in the driver's own, or in a process of ours. */
package io.twinudf.service;
