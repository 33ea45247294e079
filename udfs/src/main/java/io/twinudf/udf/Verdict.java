package io.twinudf.udf;

import io.twinudf.compiled.Program;
import io.twinudf.report.Obstacle;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * What the compiler made of a call.
 *
 * @param sites the file and line of each function of its chain, if they are known
 * @param program null if the call stays Python
 * @param noKernel why it has no GPU twin, or empty
 * @param obstacles what keeps it in Python or, if it has a program, the rows that reach them
 */
public record Verdict(
    String name,
    List<String> sites,
    Program program,
    String noKernel,
    List<Obstacle> obstacles,
    Set<Trait> traits,
    Values values) {
  /** Those of modules, as "module.name", that its program has taken and that it may change. */
  public record Values(List<String> taken, List<String> changed) {}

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
    TOO_SMALL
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

  boolean has(Trait trait) {
    return traits.contains(trait);
  }
}
