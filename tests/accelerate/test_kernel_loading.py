"""A kernel on a driver that takes it, and on one that does not."""

import re

import pytest
from pyspark.sql import functions as F

import twinudf
from support.beside_python import without_the_plugin
from twinudf.compiler.backends import nvrtc
from twinudf.service.ledger import report_of
from twinudf.spark.jar import plugin_is_on

ROWS = 50_000  # more than Java keeps waiting at once
# What each makes of the PTX and the machine code, and what the report then says.
IMAGES = {
    "only PTX, as for a cluster": (lambda ptx, cubin: (ptx, b""), None),
    "damaged machine code": (lambda ptx, cubin: (ptx, b"no image\0"), None),
    "too new": (
        lambda ptx, cubin: (re.sub(rb"\.version \d+\.\d+", b".version 99.0", ptx), b""),
        "CUDA failed",
    ),
    "damaged": (lambda ptx, cubin: (ptx[: len(ptx) // 2], b"no image\0"), "CUDA failed"),
    "no entry": (lambda ptx, cubin: (ptx.replace(b"twin_rows", b"other"), b""), "CUDA failed"),
}


@pytest.mark.gpu
@pytest.mark.parametrize("image", IMAGES)
def test_a_kernel_that_does_not_load_leaves_its_rows_to_java(fast, monkeypatch, image):
    assert plugin_is_on(fast)
    (change, cause), compile_kernel = IMAGES[image], nvrtc.compile_kernel
    monkeypatch.setattr(
        nvrtc, "compile_kernel", lambda *given: nvrtc.KernelCode(*change(*compile_kernel(*given)))
    )

    def described(n):  # it captures `image`, so no cache has its kernel
        if n % 10_000 == 7:
            return [str(n**40)]  # for Python
        return None if n % 3 == 0 else [image, f"é{n}", None]

    def query():
        return fast.range(0, ROWS, 1, 2).select("id", F.udf(described, "array<string>")("id"))

    fast.conf.set("spark.twinudf.verify", True)
    found = query().collect()
    [udf] = twinudf.report(fast)
    fast.conf.set("spark.twinudf.compile", False)
    with without_the_plugin(fast):
        assert found == query().collect()
    assert (udf.place, udf.rows) == ("cpu" if cause else "gpu", ROWS)
    assert sum(udf.handed_over.values()) == 5
    assert "rows were verified" in udf.note
    assert (f"did not load, so it ran in Java. {cause}" in udf.note) == bool(cause)


@pytest.mark.gpu
def test_rows_in_java_still_take_their_batches_to_python(fast, monkeypatch):
    monkeypatch.setattr(nvrtc, "compile_kernel", lambda *_: nvrtc.KernelCode(b"no image\0"))
    fast.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", 4)
    huge = 2**53 + 1
    n = F.expr(f"CASE id WHEN 5 THEN NULL ELSE if(id % 4 = 2, {huge}, id) END")
    query = fast.range(0, 12, 1, 1).select(F.pandas_udf(lambda n: n - 2 + 4, "bigint")(n))
    found = [row[0] for row in query.collect()]
    assert found == [2, 3, huge + 2, 5, 6, None, int(float(huge) + 2), 9, 10, 11, huge + 2, 13]
    assert "did not load" in twinudf.report(fast)[0].note


def test_the_report_says_why_a_kernel_did_not_load():
    totals = {"onCpu": 3, "onGpu": 4, "verified": 0, "handedOver": {}, "notLoaded": "It is old."}
    entry = {"number": 0, "name": "f", "site": "job.py:1", "paths": ["/files"], "device": "gpu"}
    entry |= {"totals": totals, "noKernel": "", "ofRows": [], "ofTheWhole": [], "wasTooSmall": 0}
    ledger = {"entries": [entry], "builtIns": [], "departures": []}
    assert [(udf.place, udf.rows, udf.note) for udf in report_of(ledger)] == [
        ("gpu", 4, ""),
        ("cpu", 3, "Its kernel did not load, so it ran in Java. It is old."),
    ]
