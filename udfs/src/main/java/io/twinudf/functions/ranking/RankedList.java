package io.twinudf.functions.ranking;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One list of scores and labels, sorted by score. */
final class RankedList {
  /** Those of the relevant items, lowest first. */
  private final double[] gains;

  /** Whether some label is not null. */
  boolean judged;

  /** The relevant items. One may count as a share. */
  double relevant;

  /** The relevant items that have a score. */
  double found;

  /** The scores with their signs changed, so that the best is first. */
  private final double[] keys;

  /** At the first place of each tie, its relevant items and the sum of their gains. */
  private final double[] hits;

  private final double[] tiedGains;

  /** NaN stands for null in both arrays. The grades, which are the labels, are overwritten. */
  RankedList(LabelRules rules, double[] scores, double[] grades) {
    int size = scores.length;
    double[] allKeys = new double[size];
    int retrieved = 0;
    for (int i = 0; i < size; i++) {
      if (Double.isNaN(grades[i])) {
        grades[i] = 0;
      } else {
        judged = true;
      }
      if (!Double.isNaN(scores[i])) {
        allKeys[retrieved++] = -scores[i];
      }
    }
    keys = Arrays.copyOf(allKeys, retrieved);
    Arrays.sort(keys);

    hits = new double[retrieved];
    tiedGains = new double[retrieved];
    double[] relevance = rules.relevance(grades);
    int gained = 0;
    for (int i = 0; i < size; i++) {
      if (relevance[i] > 0) {
        double gain = rules.gain(grades[i]);
        grades[gained++] = gain;
        relevant += relevance[i];
        if (!Double.isNaN(scores[i])) {
          int first = firstPlace(-scores[i]);
          hits[first] += relevance[i];
          tiedGains[first] += gain;
          found += relevance[i];
        }
      }
    }
    gains = Arrays.copyOf(grades, gained);
    Arrays.sort(gains);
  }

  /** The number of items that have a score. */
  int size() {
    return keys.length;
  }

  /** The ties that hold a relevant item and start within the cutoff. */
  List<Tie> tiesWithin(long cutoff) {
    List<Tie> ties = new ArrayList<>();
    double above = 0;
    for (int first = 0, end = 0; first < Math.min(size(), cutoff); first = end) {
      while (end < size() && keys[end] == keys[first]) {
        end++;
      }
      if (hits[first] > 0) {
        long shown = Math.min(end, cutoff) - first;
        ties.add(new Tie(first, end - first, shown, above, hits[first], tiedGains[first]));
        above += hits[first];
      }
    }
    return ties;
  }

  double idealGain(long cutoff) {
    double sum = 0;
    for (int rank = 1; rank <= Math.min(gains.length, cutoff); rank++) {
      sum += gains[gains.length - rank] * Tie.discount(rank);
    }
    return sum;
  }

  private int firstPlace(double key) {
    int low = 0;
    for (int high = keys.length; low < high; ) {
      int middle = (low + high) >>> 1;
      if (keys[middle] < key) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }
}
