package io.twinudf.service;

import static java.util.stream.Collectors.toList;

import io.twinudf.Value;
import io.twinudf.catalyst.Reflection;
import java.io.File;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.JobArtifactSet$;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkFiles;
import org.apache.spark.api.python.PythonFunction;
import scala.reflect.ClassTag$;

/** How to start a Python on the driver that is like a function's workers. */
public final class Python extends Value {
  public static final String SETTING = "spark.twinudf.python";

  private final String executable;
  private final Map<String, String> variables;

  public Python(String executable, Map<String, String> variables) {
    this.executable = executable;
    this.variables = variables;
  }

  public String executable() {
    return executable;
  }

  public static Python like(PythonFunction function) {
    Map<String, String> variables = new HashMap<>(function.envVars());
    List<String> path =
        Stream.of(variables.get("PYTHONPATH"), System.getenv("PYTHONPATH"))
            .filter(Objects::nonNull)
            .collect(toList());
    variables.put("PYTHONPATH", String.join(File.pathSeparator, path));
    return new Python(SparkEnv.get().conf().get(SETTING, function.pythonExec()), variables);
  }

  /** For work that no Python function has asked for. */
  public static Python ofTheApplication() {
    var conf = SparkEnv.get().conf();
    String usual = System.getenv().getOrDefault("PYSPARK_PYTHON", "python3");
    return new Python(conf.get(SETTING, conf.get("spark.pyspark.python", usual)), Map.of());
  }

  /** The folder of the files that the running query's session has added, then its archives. */
  public static List<String> pathsOf(PythonFunction function) {
    var isolated = JobArtifactSet$.MODULE$.getCurrentJobArtifactState();
    Path root = Path.of(SparkFiles.getRootDirectory());
    List<String> paths = new ArrayList<>();
    for (Path folder :
        isolated.isEmpty() ? List.of(root) : List.of(root.resolve(isolated.get().uuid()), root)) {
      paths.add(folder.toString());
      function.pythonIncludes().forEach(name -> paths.add(folder.resolve(name).toString()));
    }
    return paths;
  }

  /** A function's pickle. */
  public static byte[] commandOf(PythonFunction function) {
    Object bytes = Reflection.call(function, "command");
    return (byte[]) Reflection.call(bytes, "toArray", ClassTag$.MODULE$.apply(byte.class));
  }

  public ProcessBuilder module(String name) {
    ProcessBuilder builder = new ProcessBuilder(executable, "-m", name);
    builder.environment().putAll(variables);
    return builder.redirectError(Redirect.INHERIT);
  }
}
