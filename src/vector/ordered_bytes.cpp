#include "vector/ordered_bytes.h"

#include <bit>
#include <concepts>
#include <cstring>
#include <string>
#include <vector>

#include "vector/dispatch.h"
#include "vector/ordering.h"
#include "vector/reshape.h"
#include "vector/string_arena.h"

namespace tarn {
namespace {

constexpr char kEnd = 0;
constexpr char kPresent = 2;
constexpr char kEscapedZero = '\xff';

template <size_t kBytes>
using Word = std::tuple_element_t<std::countr_zero(kBytes),
                                  std::tuple<uint8_t, uint16_t, uint32_t, uint64_t, UInt128>>;

template <typename T>
constexpr auto kSignBit = static_cast<Word<sizeof(T)>>(Word<sizeof(T)>{1} << ((8 * sizeof(T)) - 1));

template <typename T>
void append(const T& value, SignedZeros zeros, std::string& out) {
  if constexpr (std::same_as<T, StringView>) {
    const std::string_view text = value.view();
    const size_t escapes = std::ranges::count(text, '\0');
    const size_t start = out.size();
    out.append(text).append(escapes + 2, kEnd);
    for (size_t from = 0, to = start; escapes > 0 && from < text.size(); ++from) {
      out[to++] = text[from];
      if (text[from] == '\0') {
        out[to++] = kEscapedZero;
      }
    }
  } else {
    const bool kept = zeros == SignedZeros::Kept && value == 0;
    auto word = std::bit_cast<Word<sizeof(T)>>(kept ? value : canonical(value));
    word = std::floating_point<T> && (word & kSignBit<T>) != 0 ? ~word : word ^ kSignBit<T>;
    auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(word);
    std::ranges::reverse(bytes);
    out.append(bytes.data(), bytes.size());
  }
}

template <typename T>
T readNumber(const char*& cursor) {
  std::array<char, sizeof(T)> bytes{};
  std::reverse_copy(cursor, cursor + sizeof(T), bytes.begin());
  cursor += sizeof(T);
  auto word = std::bit_cast<Word<sizeof(T)>>(bytes);
  word = std::floating_point<T> && (word & kSignBit<T>) == 0 ? ~word : word ^ kSignBit<T>;
  return std::bit_cast<T>(word);
}

/// The end of a string's bytes, before the two that close it.
const char* endOfString(const char* cursor) {
  for (cursor += std::strlen(cursor); cursor[0] != kEnd || cursor[1] != kEnd;) {
    ++cursor;
  }
  return cursor;
}

void readString(const char*& cursor, std::string& out) {
  const char* end = endOfString(cursor);
  out.assign(cursor, end);
  if (out.contains('\0')) {
    size_t size = 0;
    for (; cursor != end; cursor += *cursor == '\0' ? 2 : 1) {
      out[size++] = *cursor;
    }
    out.resize(size);
  }
  cursor = end + 2;
}

/// `appendRow(row, out)` writes what follows the tag of a row that is not NULL.
template <typename AppendRow>
ColumnPtr encodeRows(const Column& column, AppendRow appendRow) {
  const Buffer views = Buffer::allocate<StringView>(column.size());
  StringArena arena;
  std::string bytes;
  for (size_t row = 0; row < column.size(); ++row) {
    bytes.assign(1, column.isNull(row) ? kOrderedNull : kPresent);
    if (!column.isNull(row)) {
      appendRow(row, bytes);
    }
    views.as<StringView>()[row] = arena.store(bytes);
  }
  return Column::flat(TypeKind::Binary, column.size(), views, {}, arena.owners());
}

ColumnPtr encodeNested(const Column& column, SignedZeros zeros) {
  std::vector<ColumnPtr> children;
  for (const ColumnPtr& child : column.children()) {
    children.push_back(toOrderedBytes(child, zeros));
  }
  const uint32_t* offsets = column.offsets();
  return encodeRows(column, [&](size_t row, std::string& out) {
    const size_t end = offsets != nullptr ? offsets[row + 1] : row + 1;
    for (size_t item = offsets != nullptr ? offsets[row] : row; item < end; ++item) {
      for (const ColumnPtr& child : children) {
        out += child->values<StringView>()[item].view();
      }
    }
    out.append(offsets != nullptr ? 1 : 0, kEnd);
  });
}

ColumnPtr readScalars(const Type& type, std::span<const char*> cursors, const Buffer& validity) {
  return dispatchScalar(type.physical(), [&]<typename T> {
    const Buffer values = Buffer::zeroed<T>(cursors.size());
    StringArena arena;
    std::string text;
    for (size_t row = 0; row < cursors.size(); ++row) {
      if (*cursors[row]++ == kOrderedNull) {
        continue;
      }
      if constexpr (std::same_as<T, StringView>) {
        readString(cursors[row], text);
        values.as<T>()[row] = arena.store(text);
      } else {
        values.as<T>()[row] = readNumber<T>(cursors[row]);
      }
    }
    return Column::flat(type, cursors.size(), values, validity, arena.owners());
  });
}

ColumnPtr readNested(const Type& type, std::span<const char*> cursors, const Buffer& validity) {
  const std::span<const Field> fields = type.children();
  const bool isStruct = type.is(TypeKind::Struct);
  const Buffer offsets = isStruct ? Buffer() : Buffer::zeroed<uint32_t>(cursors.size() + 1);
  std::vector<std::vector<const char*>> starts(fields.size());
  for (size_t row = 0; row < cursors.size(); ++row) {
    const char*& cursor = cursors[row];
    const bool present = *cursor++ != kOrderedNull;
    const auto findItem = [&] {
      for (size_t i = 0; i < fields.size(); ++i) {
        starts[i].push_back(present ? cursor : &kOrderedNull);
        cursor = present ? skipOrderedBytes(fields[i].type, cursor) : cursor;
      }
    };
    if (isStruct) {
      findItem();
      continue;
    }
    while (present && *cursor != kEnd) {
      findItem();
    }
    cursor += present ? 1 : 0;
    offsets.as<uint32_t>()[row + 1] = starts.front().size();
  }
  std::vector<ColumnPtr> children;
  for (size_t i = 0; i < fields.size(); ++i) {
    children.push_back(readOrderedBytes(fields[i].type, starts[i]));
  }
  return Column::nested(type, cursors.size(), offsets, std::move(children), validity);
}

}  // namespace

ColumnPtr toOrderedBytes(const ColumnPtr& column, SignedZeros zeros) {
  const ColumnPtr flat = flatten(column);
  if (flat->type().isNested()) {
    return encodeNested(*flat, zeros);
  }
  return dispatchScalar(flat->physical(), [&]<typename T> {
    const T* values = flat->values<T>();
    return encodeRows(*flat,
                      [&](size_t row, std::string& out) { append(values[row], zeros, out); });
  });
}

ColumnPtr asScalar(const ColumnPtr& column) {
  if (!column->type().isNested()) {
    return column;
  }
  return column->isConstant() ? Column::constant(asScalar(column->base()), column->size())
                              : toOrderedBytes(column)->withValidity(column->validity());
}

ColumnPtr readOrderedBytes(const Type& type, std::span<const char*> cursors) {
  const auto isPresent = [](const char* cursor) { return *cursor != kOrderedNull; };
  Buffer validity;
  if (!std::ranges::all_of(cursors, isPresent)) {
    validity = bits::generate(cursors.size(), [&](size_t row) { return isPresent(cursors[row]); });
  }
  return type.isNested() ? readNested(type, cursors, validity)
                         : readScalars(type, cursors, validity);
}

ColumnPtr fromOrderedBytes(const Type& type, const Column& bytes) {
  std::vector<const char*> cursors(bytes.size());
  for (size_t row = 0; row < cursors.size(); ++row) {
    cursors[row] = bytes.isNull(row) ? &kOrderedNull : bytes.values<StringView>()[row].data();
  }
  return readOrderedBytes(type, cursors);
}

const char* skipOrderedBytes(const Type& type, const char* cursor) {
  if (*cursor++ == kOrderedNull) {
    return cursor;
  }
  if (type.isBytes()) {
    return endOfString(cursor) + 2;
  }
  if (!type.isNested()) {
    return cursor + widthOf(type.physical());
  }
  const bool isStruct = type.is(TypeKind::Struct);
  for (bool more = isStruct || *cursor != kEnd; more; more = !isStruct && *cursor != kEnd) {
    for (const Field& field : type.children()) {
      cursor = skipOrderedBytes(field.type, cursor);
    }
  }
  return isStruct ? cursor : cursor + 1;
}

}  // namespace tarn
