package io.twinudf.functions.ranking;

/** The items of one score. A hit is a relevant item. */
final class Tie {
  final double above, size;

  /** How many of its places lie within the cutoff. */
  final double shown;

  final double hitsAbove, hits, gain;

  Tie(double above, double size, double shown, double hitsAbove, double hits, double gain) {
    this.above = above;
    this.size = size;
    this.shown = shown;
    this.hitsAbove = hitsAbove;
    this.hits = hits;
    this.gain = gain;
  }

  static double discount(double rank) {
    return Math.log(2) / Math.log(rank + 1);
  }

  double discountedGain() {
    double sum = 0;
    for (int place = 1; place <= shown; place++) {
      sum += discount(above + place);
    }
    return sum * gain / size;
  }

  /** The sum of the precision at each hit. */
  double precisions() {
    double otherIsHit = size > 1 ? (hits - 1) / (size - 1) : 0;
    double sum = 0;
    for (int place = 1; place <= shown; place++) {
      sum += (hitsAbove + 1 + (place - 1) * otherIsHit) / (above + place);
    }
    return sum * hits / size;
  }

  double reciprocalRank() {
    double sum = 0;
    double noneYet = 1;
    for (int place = 1; place <= shown && noneYet > 1e-18; place++) {
      double hit = hits / (size - place + 1);
      sum += noneYet * hit / (above + place);
      noneYet *= 1 - hit;
    }
    return sum;
  }

  /** That one of its hits lies within the cutoff. */
  double chanceOfAHit() {
    double noneYet = 1;
    for (int place = 1; place <= shown && noneYet > 1e-18; place++) {
      noneYet *= 1 - hits / (size - place + 1);
    }
    return 1 - noneYet;
  }

  /** The pairs in which one of its hits is above an irrelevant item, with a tie as half. */
  double pairsWon(double irrelevant) {
    return hits * (irrelevant - (above - hitsAbove) - (size - hits) / 2);
  }

  /** The mean height of the precision-recall curve along it. */
  double curveHeight(Ranking.Convention convention) {
    double after = (hitsAbove + hits) / (above + size);
    if (above == 0) {
      return after;
    }
    switch (convention) {
      case TWINUDF:
      case XGBOOST:
        return (hits + (hitsAbove - above * hits / size) * Math.log1p(size / above)) / size;
      case SPARK:
        return (hitsAbove / above + after) / 2;
      default:
        return after;
    }
  }
}
