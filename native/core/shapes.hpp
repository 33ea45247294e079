// Which buffers and children a column has, by its type.
#pragma once

#include "twinudf.h"

namespace twin {

inline bool is_text(const twin_column& column) {
  return column.type == TWIN_STRING || column.type == TWIN_BINARY;
}

inline bool has_offsets(const twin_column& column) {
  return is_text(column) || column.type == TWIN_LIST;
}

inline int64_t child_count(const twin_column& column) {
  return column.type == TWIN_STRUCT ? column.width : column.type == TWIN_LIST;
}

}  // namespace twin
