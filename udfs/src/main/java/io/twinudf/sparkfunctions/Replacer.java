package io.twinudf.sparkfunctions;

import io.twinudf.catalyst.Calls;
import io.twinudf.catalyst.Reflection;
import io.twinudf.catalyst.Settings;
import io.twinudf.compiled.Program;
import io.twinudf.report.BuiltInEntry;
import io.twinudf.report.Ledger;
import io.twinudf.udf.CallSite;
import io.twinudf.udf.CpuFallbackRule;
import io.twinudf.udf.InputSize;
import io.twinudf.udf.Options;
import io.twinudf.udf.Request;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Elt;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.slf4j.LoggerFactory;

/** Puts GPU twins in the place of those of Spark's functions that the plugin would not run. */
public final class Replacer {
  public static final String SETTING = "spark.twinudf.replaceBuiltins";

  /** Spark's function is some thirty times as fast as a Python UDF, so compiling pays later. */
  private static final int TIMES_A_UDFS_INPUT = 32;

  private static final AtomicBoolean HAS_WARNED = new AtomicBoolean();

  private final SparkSession session = SparkSession.active();
  private final Ledger ledger = Ledger.of(session);
  private final Options options = Options.ofTheQuery();
  private final Map<BuiltInEntry, Compilation> open = new LinkedHashMap<>();
  private Plugin plugin;

  private Replacer() {}

  /** For an optimized plan. */
  public static LogicalPlan replaced(LogicalPlan plan) {
    return Settings.isOn(SETTING) ? new Replacer().in(plan) : plan;
  }

  /** The first pass finds what there is to compile, so that one request has it all. */
  private LogicalPlan in(LogicalPlan plan) {
    LogicalPlan replaced = eachOperator(plan);
    if (open.isEmpty()) {
      return replaced;
    }
    new Request(session, List.copyOf(open.values())).ask();
    return eachOperator(replaced);
  }

  private LogicalPlan eachOperator(LogicalPlan plan) {
    return plan.transformUp(
        Reflection.total(operator -> hasFiles(operator) ? inOne(operator) : operator));
  }

  private LogicalPlan inOne(LogicalPlan operator) {
    Set<Expression> ofTheDriver = Collections.newSetFromMap(new IdentityHashMap<>());
    for (List<Expression> pending = partitionFilters(operator); !pending.isEmpty(); ) {
      Expression part = pending.remove(0);
      ofTheDriver.add(part);
      pending.addAll(Reflection.children(part));
    }
    return operator.transformExpressions(
        Reflection.total(
            part -> ofTheDriver.contains(part) ? part : unlessItFails(part, operator)));
  }

  /** The driver tests these on the names of folders. */
  private static List<Expression> partitionFilters(LogicalPlan operator) {
    Object below = operator instanceof Filter ? ((Filter) operator).child() : null;
    Object files = below instanceof LogicalRelation ? ((LogicalRelation) below).relation() : null;
    if (!(files instanceof HadoopFsRelation)) {
      return List.of();
    }
    List<String> names = List.of(((HadoopFsRelation) files).partitionSchema().fieldNames());
    List<Expression> found = Calls.conjuncts(((Filter) operator).condition());
    found.removeIf(
        one ->
            !Calls.found(Attribute.class, List.of(one)).stream()
                .allMatch(column -> names.contains(column.name())));
    return found;
  }

  private Expression unlessItFails(Expression part, LogicalPlan operator) {
    try {
      return replacement(part, operator);
    } catch (RuntimeException | LinkageError | AssertionError fault) {
      if (options.isStrict()) {
        throw fault;
      }
      if (!HAS_WARNED.getAndSet(true)) {
        LoggerFactory.getLogger(Replacer.class)
            .warn(
                "A function of Spark's is not replaced, by a fault of twinudf's. Please report it.",
                fault);
      }
      return part;
    }
  }

  /** The optimizer itself evaluates what reads only rows that the driver holds. */
  private static boolean hasFiles(LogicalPlan operator) {
    List<LogicalPlan> children = Reflection.children(operator);
    return children.stream()
        .anyMatch(
            child ->
                Reflection.children(child).isEmpty()
                    ? !(child instanceof LocalRelation)
                    : hasFiles(child));
  }

  private Expression replacement(Expression part, LogicalPlan operator) {
    String key = Table.keyOf(part);
    if (key == null || isCollated(part) || skipsWhatMayFail(part)) {
      return part;
    }
    plugin = plugin == null ? new Plugin() : plugin;
    Description described = new Description(part, key);
    if (plugin.runs(described)) {
      return part;
    }
    if (!Table.kernelOf(key).isEmpty()) {
      return Kernels.replacement(part, key);
    }
    if (described.columns.isEmpty()
        || !described.bound.deterministic()
        || !plugin.holds(described)) {
      return part;
    }
    String identity = described.identity();
    BuiltInEntry entry = ledger.builtIn(identity, Table.functionOf(part));
    Program program = entry.program();
    if (program != null) {
      CpuFallbackRule.addRule(session, new Restoring(), false);
      return CallSite.ofBuiltIn(
          entry.name(), identity, program, new SparksOwn(described.bound), described.columns, part);
    }
    if (!entry.isSettled() && !open.containsKey(entry)) {
      double bytes =
          Reflection.<LogicalPlan>children(operator).stream().mapToDouble(InputSize::of).sum();
      if (entry.addInput(bytes) >= (double) TIMES_A_UDFS_INPUT * options.leastBytes()) {
        open.put(entry, new Compilation(described, entry));
      }
    }
    return part;
  }

  /** Spark evaluates only the choice that {@code elt} picks, and a kernel is given them all. */
  static boolean skipsWhatMayFail(Expression whole) {
    return whole instanceof Elt
        && Reflection.<Expression>children(whole).stream()
            .skip(1)
            .anyMatch(choice -> !Reflection.children(choice).isEmpty());
  }

  /** Such a string compares by other rules than its bytes. */
  private static boolean isCollated(Expression whole) {
    List<Expression> all = Reflection.children(whole);
    all.add(whole);
    return all.stream().map(Expression::dataType).anyMatch(Replacer::isCollated);
  }

  private static boolean isCollated(DataType type) {
    if (type instanceof StructType) {
      return Arrays.stream(((StructType) type).fields())
          .anyMatch(field -> isCollated(field.dataType()));
    }
    if (type instanceof MapType) {
      return isCollated(((MapType) type).keyType()) || isCollated(((MapType) type).valueType());
    }
    return type instanceof ArrayType
        ? isCollated(((ArrayType) type).elementType())
        : type instanceof StringType && !DataTypes.StringType.equals(type);
  }
}
