"""Spares every Python that the tests start, Spark's workers above all, work that has no effect."""

import gc
import os
import sys
import zipimport

gc.set_threshold(100_000)  # imports and the compiler make many small objects, and few cycles

_read_again = zipimport.zipimporter.invalidate_caches


def _read_again_unless_sparks(importer):
    """A worker asks for this before each task. Until Python 3.13, each of PySpark's packages then
    reads the zip's whole directory, which takes longer than most tasks."""
    if not os.path.basename(importer.archive).startswith(("pyspark.zip", "py4j-", "spark-core_")):
        _read_again(importer)


def _freeze_survivors(phase, collection):
    """A worker collects in full after each task, and would walk all of pandas each time."""
    if phase == "stop" and collection["generation"] == 2:
        gc.freeze()


zipimport.zipimporter.invalidate_caches = _read_again_unless_sparks
if "pyspark.daemon" in sys.orig_argv:
    gc.callbacks.append(_freeze_survivors)
