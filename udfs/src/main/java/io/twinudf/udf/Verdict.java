package io.twinudf.udf;

import io.twinudf.compiled.Program;
import java.util.Set;

/**
 * What the compiler made of a call.
 *
 * @param program null if the call stays Python
 * @param noKernel why it has no GPU twin, or empty
 * @param details JSON of the compiler's, for the report
 * @param changedBy the UDF that may change this one's argument, so that both stay Python; or null
 */
public record Verdict(
    String name,
    Program program,
    String noKernel,
    String details,
    Set<Trait> traits,
    String changedBy) {
  /** What a call's plan depends on. */
  public enum Trait {
    /** Python must get all of a task's rows from the first that is handed over. */
    KEEPS_STATE,
    /** A row that it hands over may have side effects. */
    HAS_EFFECTS,
    /** It may change a list or a dict that it is given. */
    CHANGES_ARGUMENTS
  }

  Verdict sharingWith(String udf) {
    return new Verdict(name, null, "", details, traits, udf);
  }
}
