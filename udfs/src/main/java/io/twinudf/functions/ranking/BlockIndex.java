package io.twinudf.functions.ranking;

import org.apache.spark.sql.catalyst.expressions.UnsafeRow;

/**
 * Finds a group's block by its id, with open addressing. Where a group's rows are scattered, each
 * object on the way to the block is a cache miss, and a HashMap has four more of them.
 */
final class BlockIndex {
  private static final int FIXED_WIDTH_BYTES = 16; // the null bits, and one word

  private long[] words = new long[1 << 10];
  private Block[] blocks = new Block[1 << 10];
  private int size;

  /** Null if there is none. */
  Block get(UnsafeRow id) {
    return blocks[slot(id)];
  }

  /** It replaces an earlier block of that group. */
  void put(Block block) {
    int slot = slot(block.id);
    size += blocks[slot] == null ? 1 : 0;
    words[slot] = word(block.id);
    blocks[slot] = block;
    if (2 * size > blocks.length) {
      Block[] old = blocks;
      words = new long[2 * old.length];
      blocks = new Block[2 * old.length];
      size = 0;
      for (Block each : old) {
        if (each != null) {
          put(each);
        }
      }
    }
  }

  /** An id of a fixed width is its own word, so its bytes need no comparing. */
  private static boolean isItsOwnWord(UnsafeRow id) {
    return id.getSizeInBytes() == FIXED_WIDTH_BYTES;
  }

  /**
   * A null id shares the block of 0, which does no harm, since it fails the evaluation. A hash is
   * made odd, unlike the word of an empty string.
   */
  private static long word(UnsafeRow id) {
    return isItsOwnWord(id) ? id.getLong(0) : (long) id.hashCode() << 1 | 1;
  }

  private int slot(UnsafeRow id) {
    long word = word(id);
    int mask = blocks.length - 1;
    int slot = (int) (word * 0x9E3779B97F4A7C15L >>> Long.numberOfLeadingZeros(mask));
    while (blocks[slot] != null
        && !(words[slot] == word && (isItsOwnWord(id) || id.equals(blocks[slot].id)))) {
      slot = (slot + 1) & mask;
    }
    return slot;
  }
}
