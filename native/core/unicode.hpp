// A Unicode table that the caller passes after a kernel's options, so that the kernel knows the
// same characters as the JVM or the Python that called it.
//
// An entry is code << 32 | value, in the order of the codes. ASCII is not listed.
#pragma once

#include "core/columns.hpp"

namespace twin {

/// The values of a table of classes. A decimal digit has `digit` plus its value.
enum CharacterClass : uint32_t { other, upper_case, lower_case, other_letter, digit = 10 };

class UnicodeTable {
 public:
  template <class Device>
  UnicodeTable(Device& device, int first_option)
      : size_(std::max(device.option_count() - first_option, 0)),
        entries_(device.template allocate<int64_t>(size_)) {
    if (size_) device.upload(entries_, device.options() + first_option, size_ * sizeof(int64_t));
  }

  /// Where an entry starts a run of codes of one class.
  TWIN_INLINE uint32_t class_of(uint32_t code) const {
    if (code < 0x80) {
      if (code - '0' < 10) return digit + code - '0';
      return code - 'a' < 26 ? lower_case : code - 'A' < 26 ? upper_case : other;
    }
    const int end = count_below(code + 1);
    return end ? static_cast<uint32_t>(entries_[end - 1]) : other;
  }

  /// Where a code has an entry for each character that replaces it: the one at `place`, or 0.
  TWIN_INLINE uint32_t replacement(uint32_t code, int place = 0) const {
    const int at = code < 0x80 ? size_ : count_below(code) + place;
    return at < size_ && entries_[at] >> 32 == code ? static_cast<uint32_t>(entries_[at]) : 0;
  }

 private:
  TWIN_INLINE int count_below(uint32_t code) const {
    int low = 0;
    for (int high = size_; low < high;) {
      const int middle = (low + high) / 2;
      if (entries_[middle] >> 32 < code) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  int size_;
  int64_t* entries_;
};

}  // namespace twin
