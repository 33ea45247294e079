package io.twinudf.catalyst;

import java.lang.reflect.Executable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.internal.SessionState;

/**
 * The members of Spark's that are reached through {@link Reflection}, and so unknown to {@link
 * Linkage}. Each has its class, its name, and the simple names of its parameters' types. There
 * {@code _} stands for any type, and {@code ?} marks a last parameter that only some versions have.
 */
final class ReflectedMembers {
  private static final List<String> ALL =
      List.of(
          "SparkContext hadoopConfiguration()",
          "api.python.ChainedPythonFunctions new(Seq)",
          "api.python.PythonFunction accumulator()",
          "api.python.PythonFunction command()",
          "api.python.PythonRunner$ runningMonitorThreads()",
          "api.python.SimplePythonFunction new(Seq, Map, List, String, String, List, _)",
          "rdd.RDD dependencies()",
          "scheduler.TaskInfo accumulables()",
          "sql.ExperimentalMethods extraOptimizations()",
          "sql.ExperimentalMethods extraOptimizations_$eq(Seq)",
          "sql.ExperimentalMethods extraStrategies()",
          "sql.ExperimentalMethods extraStrategies_$eq(Seq)",
          "sql.SparkSession withActive(Function0)",
          "sql.SparkSessionExtensions injectFunction(Tuple3)",
          "sql.catalyst.analysis.FunctionRegistry createOrReplaceTempFunction("
              + "String, Function1, String)",
          "sql.catalyst.analysis.FunctionRegistry listFunction()",
          "sql.catalyst.analysis.UnresolvedFunction$ apply(String, Seq, boolean)",
          "sql.catalyst.expressions.Alias new(Expression, String, ExprId, Seq, Option, Seq)",
          "sql.catalyst.expressions.Coalesce new(Seq)",
          "sql.catalyst.expressions.CreateNamedStruct new(Seq)",
          "sql.catalyst.expressions.CreateNamedStruct valExprs()",
          "sql.catalyst.expressions.Literal default(DataType)",
          "sql.catalyst.expressions.PythonUDF new("
              + "String, PythonFunction, DataType, Seq, int, boolean, ExprId)",
          "sql.catalyst.expressions.RowOrdering createNaturalAscendingOrdering(Seq)",
          "sql.catalyst.expressions.ScalaUDF new("
              + "Object, DataType, Seq, Seq, Option, Option, boolean, boolean)",
          "sql.catalyst.expressions.UnsafeProjection create(DataType[])",
          "sql.catalyst.expressions.UnsafeProjection create(Seq)",
          "sql.catalyst.expressions.UnsafeProjection create(Seq, Seq)",
          "sql.catalyst.expressions.aggregate.Count new(Seq)",
          "sql.catalyst.expressions.codegen.CodegenContext currentVars_$eq(Seq)",
          "sql.catalyst.expressions.codegen.GenerateUnsafeProjection$ createCode("
              + "CodegenContext, Seq, boolean)",
          "sql.catalyst.expressions.objects.Invoke new("
              + "Expression, String, DataType, Seq, Seq, boolean, boolean, boolean)",
          "sql.catalyst.expressions.objects.InvokeLike arguments()",
          "sql.catalyst.plans.QueryPlan expressions()",
          "sql.catalyst.plans.QueryPlan output()",
          "sql.catalyst.plans.QueryPlan subqueries()",
          "sql.catalyst.plans.logical.Aggregate groupingExpressions()",
          "sql.catalyst.plans.logical.Aggregate new(Seq, Seq, LogicalPlan, Option?)",
          "sql.catalyst.plans.logical.BaseEvalPython resultAttrs()",
          "sql.catalyst.plans.logical.BaseEvalPython udfs()",
          "sql.catalyst.plans.logical.BaseEvalPythonUDTF requiredChildOutput()",
          "sql.catalyst.plans.logical.BaseEvalPythonUDTF resultAttrs()",
          "sql.catalyst.plans.logical.FlatMapGroupsInPandas functionExpr()",
          "sql.catalyst.plans.logical.FlatMapGroupsInPandas groupingAttributes()",
          "sql.catalyst.plans.logical.MapInPandas functionExpr()",
          "sql.catalyst.plans.logical.Project new(Seq, LogicalPlan)",
          "sql.catalyst.plans.logical.Window orderSpec()",
          "sql.catalyst.plans.logical.Window partitionSpec()",
          "sql.catalyst.plans.logical.Window windowExpressions()",
          "sql.catalyst.plans.physical.ClusteredDistribution clustering()",
          "sql.catalyst.trees.TreeNode children()",
          "sql.catalyst.trees.TreeNode withNewChildren(Seq)",
          "sql.catalyst.types.DataTypeUtils toAttributes(StructType)",
          "sql.connector.catalog.CatalogManager catalog(String)",
          "sql.connector.catalog.CatalogManager currentCatalog()",
          "sql.connector.catalog.CatalogManager currentNamespace()",
          "sql.connector.catalog.CatalogManager isCatalogRegistered(String)",
          "sql.errors.QueryExecutionErrors$ illegalUrlError(UTF8String, IllegalArgumentException?)",
          "sql.execution.CodegenSupport consume(CodegenContext, Seq, String)",
          "sql.execution.CodegenSupport inputRDDs()",
          "sql.execution.GenerateExec new(Generator, Seq, boolean, Seq, SparkPlan)",
          "sql.execution.ProjectExec new(Seq, SparkPlan)",
          "sql.execution.ProjectExec projectList()",
          "sql.execution.QueryExecution sparkSession()",
          "sql.execution.RDDScanExec new(Seq, RDD, String, Partitioning, Seq, Option?)",
          "sql.execution.SortExec new(Seq, boolean, SparkPlan, int)",
          "sql.execution.SparkPlan outputOrdering()",
          "sql.execution.SparkPlan requiredChildDistribution()",
          "sql.execution.SparkPlan requiredChildOrdering()",
          "sql.execution.SparkPlan session()",
          "sql.execution.SparkPlanner PythonEvals()",
          "sql.execution.exchange.ShuffleExchangeExec new("
              + "Partitioning, SparkPlan, ShuffleOrigin, Option, boolean?)",
          "sql.execution.python.HybridRowQueue add(_)",
          "sql.execution.python.HybridRowQueue remove()",
          "sql.internal.SessionState columnarRules()",
          "util.Utils$ getLocalDir(_)");

  private static final List<String> OF_SPARK_3 =
      List.of(
          "sql.SparkSession cloneSession()",
          "sql.SparkSession extensions()",
          "sql.execution.python.EvalPythonExec evaluate("
              + "Seq, int[][], Iterator, StructType, TaskContext)",
          "sql.execution.python.EvalPythonUDTFExec evaluate("
              + "int[], Iterator, StructType, TaskContext)");

  private static final List<String> OF_SPARK_4 =
      List.of(
          "sql.classic.SparkSession cloneSession()",
          "sql.classic.SparkSession extensions()",
          "sql.execution.python.EvalPythonEvaluatorFactory evaluate("
              + "Seq, ArgumentMetadata[][], Iterator, StructType, TaskContext)",
          "sql.execution.python.EvalPythonExec evaluatorFactory()",
          "sql.execution.python.EvalPythonExec$ArgumentMetadata new(int, Option, boolean?)",
          "sql.execution.python.EvalPythonUDTFExec evaluate("
              + "ArgumentMetadata[], Iterator, StructType, TaskContext)",
          "sql.internal.SQLConf arrowMaxBytesPerBatch()");

  private ReflectedMembers() {}

  /** Throws for the first that this Spark lacks. */
  static void check() throws NoSuchFieldException {
    boolean isSpark3 = org.apache.spark.package$.MODULE$.SPARK_VERSION().startsWith("3.");
    ALL.forEach(ReflectedMembers::find);
    (isSpark3 ? OF_SPARK_3 : OF_SPARK_4).forEach(ReflectedMembers::find);
    SessionState.class.getDeclaredField("columnarRules");
  }

  private static void find(String member) {
    List<String> words = List.of(member.split("[ (,)]+"));
    String owner = "org.apache.spark." + words.get(0), name = words.get(1);
    List<String> types = words.subList(2, words.size());
    boolean isConstructor = name.equals("new");
    Executable[] candidates;
    try {
      Class<?> type = Class.forName(owner, false, ReflectedMembers.class.getClassLoader());
      candidates = isConstructor ? type.getConstructors() : type.getMethods();
    } catch (ClassNotFoundException e) {
      candidates = new Executable[0];
    }
    if (Arrays.stream(candidates)
        .filter(one -> isConstructor || one.getName().equals(name))
        .noneMatch(one -> fit(one.getParameterTypes(), types))) {
      throw new UnsupportedOperationException(
          String.format(
              "%s has no %s(%s)",
              owner, isConstructor ? "constructor" : name, String.join(", ", types)));
    }
  }

  private static boolean fit(Class<?>[] found, List<String> wanted) {
    long fewest = wanted.stream().filter(type -> !type.endsWith("?")).count();
    return fewest <= found.length
        && found.length <= wanted.size()
        && IntStream.range(0, found.length)
            .allMatch(
                i ->
                    List.of("_", found[i].getSimpleName())
                        .contains(wanted.get(i).replace("?", "")));
  }
}
