"""The UDF suites of `twinudf bench`: their rows, their UDFs and their checks."""

import inspect
import json
import os

import pyarrow.parquet as pq
import pytest

from support.inputs import DATA, real_file
from support.isolated import isolated
from twinudf.commands.bench import hand_overs, udf_queries
from twinudf.commands.bench.command import main
from twinudf.commands.bench.options import Options
from twinudf.commands.bench.results import WrongAnswerError
from twinudf.commands.bench.tables import bench_session
from twinudf.commands.bench.udf_tables import checksum_query, timed_query, udf_table
from twinudf.commands.bench.udfs import large, rows
from twinudf.commands.bench.udfs.cases import CASES, chosen
from twinudf.commands.bench.udfs.sample import Sample, repeated
from twinudf.compiler import compile_function
from twinudf.deploy import plugin
from twinudf.deploy.machine import find_spark
from twinudf.native.programs import Kernel
from twinudf.spark.explain import plugin_verdicts

SINGLE = {case.name: case for case in reversed(CASES) if len(case.udfs) == 1}


@pytest.fixture
def data():
    for name in rows.FILES:
        real_file(name)
    return DATA


@pytest.mark.parametrize("case", SINGLE.values(), ids=SINGLE)
def test_the_two_wordings_agree_in_python(data, case):
    sample, (udf,) = Sample(case.table, data, 100_000), case.udfs
    answers = sample.answers(udf)
    assert answers.equals(sample.answers(udf._replace(wordings=udf.wordings[::-1])))
    assert len(answers.unique()) > 1


def test_the_long_udf_has_300_lines():
    assert len(inspect.getsourcelines(large.sales_score()[0])[0]) == 300


def test_only_picks_tables_udfs_and_cases():
    assert [case.label for case in chosen(["events", "word_count", "skewed/clean_text"])] == [
        "paragraphs/word_count",
        "documents/word_count",
        "skewed/word_count",
        "skewed/clean_text",
        "events/event_label",
    ]


def test_without_the_data_the_suite_says_so(tmp_path, capsys):
    assert main(["udfs-cpu", "--data", str(tmp_path)]) == 0
    assert "skipped: it needs online-retail/online_retail.parquet" in capsys.readouterr().out


def test_repeated_text_is_no_smaller_than_new_text(data, spark):
    def stored_share(sales):
        with udf_table(spark, Sample("paragraphs", data, sales), dictionary=False) as table:
            group = pq.read_metadata(table.df.inputFiles()[0].removeprefix("file://")).row_group(0)
        return group.column(0).total_compressed_size / group.total_byte_size

    cores = os.cpu_count()
    assert stored_share(400_000 * cores) == pytest.approx(stored_share(80_000 * cores), rel=0.05)


@pytest.mark.slow
@pytest.mark.usefixtures("data")
@isolated
def test_the_suites_run_and_a_wrong_answer_of_the_right_length_stops_them(tmp_path):
    command = ["udfs-cpu", "--data", str(DATA), "--rows", "2000", "--rounds", "1"]
    assert (
        main([*command, "--json", "out.json", "--only", "customer_key", "skewed/word_count"]) == 0
    )
    results = json.loads((tmp_path / "out.json").read_text())["results"]
    assert {result["case"] for result in results} == {"sales/customer_key", "skewed/word_count"}
    peers = {"the scan alone", "Spark SQL", "the Python UDF", "a warm run and 1 s"}
    assert peers < {result["peer"] for result in results}

    results = hand_overs.on_cpu(Options(0, 4000, (), 0, data=DATA, rounds=1))
    assert [result.peer for result in results] == ["no such branch", "none", "the Python UDF"]

    case = SINGLE["price_band"]
    wrong = case.udfs[0]._replace(sql=case.udfs[0].sql.replace("budget", "Budget"))
    udf_queries.chosen = lambda only: [case._replace(udfs=(wrong,))]
    options = Options(0, 2000, (), 0, data=DATA, python=False)
    with pytest.raises(WrongAnswerError, match="sales/price_band: Spark SQL"):
        list(udf_queries.on_cpu(options))


@pytest.mark.slow
@pytest.mark.rapids_udf_example_native
@pytest.mark.skipif(
    not plugin.SUPPORTED_SPARKS.fullmatch(find_spark().version),
    reason="no plugin supports this Spark",
)
@pytest.mark.usefixtures("data")
@isolated
def test_the_plugin_accepts_the_peers_and_the_checks(tmp_path):
    settings = {
        "spark.jars": plugin.find_plugin(find_spark(), 13, os.environ.get("TWINUDF_PLUGIN_JAR")),
        "spark.plugins": plugin.PLUGIN_CLASS,
        "spark.rapids.sql.mode": "explainOnly",
        "spark.rapids.sql.expression.cpuBridge.enabled": False,
    }
    spark, six = bench_session("gpu", settings), CASES[0]
    with udf_table(spark, Sample("sales", DATA, 2000), dictionary=True) as table:
        sql = [udf.sql for udf in six.udfs]
        for query in (
            timed_query(table.df, six.columns),
            timed_query(table.df, sql),
            checksum_query(table.df, six.columns, sql),
        ):
            verdicts = plugin_verdicts(query, "ALL")
            assert "will run on GPU" in verdicts
            assert "!" not in verdicts, verdicts


@pytest.mark.gpu
@pytest.mark.parametrize("wording", [0, 1])
def test_rows_that_end_at_different_times_keep_their_own_results(data, wording):
    """It takes a full GPU, and warps whose rows part ways, for two rows to collide."""
    sample, (udf,) = Sample("paragraphs", data, 10**7), SINGLE["commonest_word"].udfs
    table = repeated(sample.rows.append_column("answer", sample.answers(udf)), 105_000)
    kernel = Kernel(compile_function(udf.wordings[wording], ["string"], "string"))
    batch = kernel.upload([table["text"].combine_chunks()])
    for _ in range(5):
        assert kernel.download(kernel.run(batch)).equals(table["answer"].combine_chunks())
