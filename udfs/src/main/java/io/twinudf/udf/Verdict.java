package io.twinudf.udf;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.twinudf.compiled.Program;
import io.twinudf.report.Obstacle;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** What the compiler made of a call. */
public final class Verdict {
  private final String name;

  /** The file and line of each function of its chain, if they are known. */
  private final List<String> sites;

  /** Null if the call stays Python. */
  private final Program program;

  /** Why it has no GPU twin, or empty. */
  private final String noKernel;

  /** What keeps it in Python or, if it has a program, the rows that reach them. */
  private final List<Obstacle> obstacles;

  private final Set<Trait> traits;
  private final Values values;

  public Verdict(
      String name,
      List<String> sites,
      Program program,
      String noKernel,
      List<Obstacle> obstacles,
      Set<Trait> traits,
      Values values) {
    this.name = name;
    this.sites = sites;
    this.program = program;
    this.noKernel = noKernel;
    this.obstacles = obstacles;
    this.traits = traits;
    this.values = values;
  }

  public String name() {
    return name;
  }

  public List<String> sites() {
    return sites;
  }

  public Program program() {
    return program;
  }

  public String noKernel() {
    return noKernel;
  }

  public List<Obstacle> obstacles() {
    return obstacles;
  }

  public Values values() {
    return values;
  }

  /** Those of modules, as "module.name", that its program has taken and that it may change. */
  public static final class Values {
    private final List<String> taken, changed;

    public Values(
        @JsonProperty("taken") List<String> taken, @JsonProperty("changed") List<String> changed) {
      this.taken = taken;
      this.changed = changed;
    }

    public List<String> taken() {
      return taken;
    }

    public List<String> changed() {
      return changed;
    }
  }

  /** What a call's plan depends on. */
  public enum Trait {
    /** Python must get all of a task's rows from the first that is handed over. */
    KEEPS_STATE,
    /** A row that it hands over may have side effects. */
    HAS_EFFECTS,
    /** It may change a list or a dict that it is given. */
    CHANGES_ARGUMENTS,
    /** Its program can finish only rows that need no work, such as those of NULL. */
    ONLY_GUARDS,
    /** The user wants it in Python. */
    OPTED_OUT,
    /** It has had too few rows for the compiler to be asked. */
    TOO_SMALL,
    /** It is of {@code applyInPandas}, and gives one row for each group. */
    REDUCES,
    /** It is a function of data frames that may give no row for a row. */
    DROPS_ROWS,
    /** It must run {@link InBatches}. */
    BY_BATCH,
    /** There, a row that is handed over for any cause needs its batch. */
    HANDS_OVER_BATCHES,
    /** There, a row that needs its batch may change the answers of all the others. */
    CHANGES_OTHER_ROWS,
    /** Each of these says that Spark's aggregate of that name gives the same answer. */
    COUNT_ROWS,
    COUNT,
    SUM,
    MIN,
    MAX
  }

  /** For a call that the compiler has not looked at. */
  static Verdict unseen(Chain chain, String cause, String fix, Trait... more) {
    Set<Trait> traits = EnumSet.of(Trait.CHANGES_ARGUMENTS, more);
    List<Obstacle> obstacles = List.of(new Obstacle(cause, fix));
    return new Verdict(
        chain.last().name(),
        List.of(),
        null,
        "",
        obstacles,
        traits,
        new Values(List.of(), List.of()));
  }

  Verdict inPython(List<Obstacle> why) {
    return new Verdict(name, sites, null, "", why, traits, values);
  }

  Verdict withoutKernel(String why) {
    return new Verdict(name, sites, program, why, obstacles, traits, values);
  }

  boolean has(Trait trait) {
    return traits.contains(trait);
  }
}
