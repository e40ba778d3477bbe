#include "bridge/arrow_conversion.h"

#include <cstring>
#include <numeric>
#include <ranges>
#include <utility>

#include <arrow/array/array_binary.h>
#include <arrow/array/array_nested.h>
#include <arrow/array/array_primitive.h>
#include <arrow/array/util.h>
#include <arrow/c/bridge.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/type.h>
#include <arrow/util/align_util.h>
#include <arrow/util/bitmap_ops.h>

#include "base/error.h"
#include "vector/calendar.h"
#include "vector/reshape.h"
#include "vector/value_text.h"

namespace tarn {
namespace {

void require(const arrow::Status& status) {
  if (!status.ok()) {
    throwData("{}", status.message());
  }
}

template <typename T>
T valueOf(arrow::Result<T> result) {
  require(result.status());
  return std::move(result).ValueUnsafe();
}

auto forColumn(std::string_view name, auto work) {
  try {
    return work();
  } catch (const Error& error) {
    throw error.within(fmt::format("Column '{}'", name));
  }
}

/// Of the fraction of a second.
int digitsOf(const arrow::DataType& timestamp) {
  return 3 * static_cast<int>(static_cast<const arrow::TimestampType&>(timestamp).unit());
}

Type typeOf(const arrow::DataType& type);

Schema fieldsOf(const arrow::FieldVector& fields) {
  Schema schema;
  for (const auto& field : fields) {
    schema.push_back({field->name(), typeOf(*field->type())});
  }
  return schema;
}

std::optional<Type> nestedTypeOf(const arrow::DataType& type) {
  const bool isMap = type.id() == arrow::Type::MAP;
  Schema children = fieldsOf(isMap ? type.field(0)->type()->fields() : type.fields());
  const auto isUnsupported = [](const Field& child) {
    return child.type.is(TypeKind::Unsupported);
  };
  if (children.empty() || std::ranges::any_of(children, isUnsupported)) {
    return std::nullopt;
  }
  if (isMap) {
    return Type::map(children[0].type, children[1].type);
  }
  return type.id() == arrow::Type::LIST ? Type::array(children[0].type)
                                        : Type::structOf(std::move(children));
}

std::optional<Type> readableTypeOf(const arrow::DataType& type) {
  switch (type.id()) {
    case arrow::Type::BOOL:
      return TypeKind::Boolean;
    case arrow::Type::INT8:
      return TypeKind::TinyInt;
    case arrow::Type::INT16:
      return TypeKind::SmallInt;
    case arrow::Type::INT32:
      return TypeKind::Int;
    case arrow::Type::INT64:
      return TypeKind::BigInt;
    case arrow::Type::FLOAT:
      return TypeKind::Float;
    case arrow::Type::DOUBLE:
      return TypeKind::Double;
    case arrow::Type::DECIMAL128: {
      const auto& decimal = static_cast<const arrow::DecimalType&>(type);
      return decimal.scale() >= 0 && decimal.scale() <= decimal.precision()
                 ? std::optional(Type::decimal(decimal.precision(), decimal.scale()))
                 : std::nullopt;
    }
    case arrow::Type::DATE32:
      return TypeKind::Date;
    case arrow::Type::TIMESTAMP:
      return static_cast<const arrow::TimestampType&>(type).timezone().empty()
                 ? std::optional(Type::dateTime(std::min(digitsOf(type), Type::kMaxDateTimeScale)))
                 : std::nullopt;
    case arrow::Type::STRING:
      return TypeKind::String;
    case arrow::Type::BINARY:
      return TypeKind::Binary;
    case arrow::Type::LIST:
    case arrow::Type::MAP:
    case arrow::Type::STRUCT:
      return nestedTypeOf(type);
    default:
      return std::nullopt;
  }
}

Type typeOf(const arrow::DataType& type) {
  const std::optional<Type> readable = readableTypeOf(type);
  return readable ? *readable : Type::unsupported(type.ToString());
}

arrow::FieldVector arrowFieldsOf(std::span<const Field> fields, LargeInts largeInts);

std::shared_ptr<arrow::DataType> nestedArrowTypeOf(const Type& type, LargeInts largeInts) {
  const arrow::FieldVector children = arrowFieldsOf(type.children(), largeInts);
  if (type.is(TypeKind::Struct)) {
    return arrow::struct_(children);
  }
  const auto& first = children[0]->type();
  if (type.is(TypeKind::Array)) {
    return arrow::list(first);
  }
  // The keys of an empty map() are of the type of NULL, which Arrow's may not be.
  return arrow::map(first->id() == arrow::Type::NA ? arrow::int8() : first, children[1]->type());
}

std::shared_ptr<arrow::DataType> arrowTypeOf(const Type& type, LargeInts largeInts) {
  switch (type.kind()) {
    case TypeKind::Null:
    case TypeKind::Unsupported:
      return arrow::null();
    case TypeKind::Boolean:
      return arrow::boolean();
    case TypeKind::TinyInt:
      return arrow::int8();
    case TypeKind::SmallInt:
      return arrow::int16();
    case TypeKind::Int:
      return arrow::int32();
    case TypeKind::BigInt:
      return arrow::int64();
    case TypeKind::LargeInt:
      return largeInts == LargeInts::AsText ? arrow::utf8()
                                            : arrow::decimal128(Type::kMaxPrecision, 0);
    case TypeKind::Float:
      return arrow::float32();
    case TypeKind::Double:
      return arrow::float64();
    case TypeKind::Decimal:
      return arrow::decimal128(type.precision(), type.scale());
    case TypeKind::Date:
      return arrow::date32();
    case TypeKind::DateTime:
      return arrow::timestamp(arrow::TimeUnit::MICRO);
    case TypeKind::Time:
      return arrow::duration(arrow::TimeUnit::MICRO);
    case TypeKind::String:
    case TypeKind::Json:
      return arrow::utf8();
    case TypeKind::Binary:
    case TypeKind::Bitmap:
    case TypeKind::Hll:
      return arrow::binary();
    case TypeKind::Array:
    case TypeKind::Map:
    case TypeKind::Struct:
      return nestedArrowTypeOf(type, largeInts);
  }
  std::unreachable();
}

arrow::FieldVector arrowFieldsOf(std::span<const Field> fields, LargeInts largeInts) {
  arrow::FieldVector arrowFields;
  for (const Field& field : fields) {
    arrowFields.push_back(arrow::field(field.name, arrowTypeOf(field.type, largeInts)));
  }
  return arrowFields;
}

/// These two kinds come back from Arrow as another type than they left as.
bool wasWrittenFor(const Type& type, const arrow::DataType& written) {
  return (type.is(TypeKind::LargeInt) || type.is(TypeKind::DateTime)) &&
         written.Equals(arrowTypeOf(type, LargeInts::AsDecimals));
}

template <typename T>
Buffer generate(size_t count, auto valueAt) {
  const Buffer values = Buffer::allocate<T>(count);
  for (size_t row = 0; row < count; ++row) {
    values.as<T>()[row] = static_cast<T>(valueAt(static_cast<int64_t>(row)));
  }
  return values;
}

Buffer copyOf(const void* bytes, size_t size) {
  const Buffer copy = Buffer::allocate(size);
  std::copy_n(static_cast<const std::byte*>(bytes), size, copy.as());
  return copy;
}

Buffer validityOf(const arrow::Array& array) {
  if (array.null_count() == 0) {
    return {};
  }
  const Buffer validity = bits::allClear(array.length());
  arrow::internal::CopyBitmap(array.null_bitmap_data(), array.offset(), array.length(),
                              validity.as<uint8_t>(), 0);
  return validity;
}

Int128 withinYears(Int128 time, Int128 least, Int128 most) {
  if (time < least || time > most) {
    throwData("A value lies outside the years 0 to 9999");
  }
  return time;
}

/// Cuts off the digits that `type` has no room for.
Buffer importDateTimes(const arrow::TimestampArray& array, const Type& type) {
  const auto cut = static_cast<int64_t>(kPowersOfTen[digitsOf(*array.type()) - type.scale()]);
  const Int128 micros = kPowersOfTen[Type::kMaxDateTimeScale - type.scale()];
  return generate<int64_t>(array.length(), [&](int64_t row) {
    const int64_t stored = array.IsNull(row) ? 0 : array.Value(row);
    return withinYears(floorDivide(stored, cut) * micros, kMinDateTime, kMaxDateTime);
  });
}

Buffer importNumbers(const arrow::Array& array, const Type& type) {
  const size_t rows = array.length();
  if (type.is(TypeKind::Boolean)) {
    const auto& truths = static_cast<const arrow::BooleanArray&>(array);
    return generate<int8_t>(rows, [&](int64_t row) { return truths.Value(row); });
  }
  if (type.is(TypeKind::Date)) {
    const auto& dates = static_cast<const arrow::Date32Array&>(array);
    return generate<int32_t>(rows, [&](int64_t row) {
      return withinYears(dates.IsNull(row) ? 0 : dates.Value(row), kMinDate, kMaxDate);
    });
  }
  if (type.is(TypeKind::DateTime)) {
    return importDateTimes(static_cast<const arrow::TimestampArray&>(array), type);
  }
  const size_t width = array.type()->byte_width();
  const auto* values = array.data()->GetValues<std::byte>(1, array.offset() * width);
  if (width == widthOf(type.physical())) {
    return copyOf(values, rows * width);
  }
  // A short decimal is the lower half of Arrow's.
  return generate<int64_t>(
      rows, [&](int64_t row) { return reinterpret_cast<const int64_t*>(values)[2 * row]; });
}

ColumnPtr importStrings(const arrow::BinaryArray& array, const Type& type) {
  const int32_t first = array.length() == 0 ? 0 : array.value_offset(0);
  const Buffer bytes = copyOf(array.raw_data() + first, array.total_values_length());
  const Buffer views = generate<StringView>(array.length(), [&](int64_t row) {
    return StringView::fromPadded(bytes.as<char>() + (array.value_offset(row) - first),
                                  array.value_length(row));
  });
  return Column::flat(type, array.length(), views, validityOf(array), ownStrings({bytes}));
}

ColumnPtr importColumn(const arrow::Array& array, const Type& type);

std::vector<ColumnPtr> importFields(const arrow::Array& array, const Type& type) {
  std::vector<ColumnPtr> children;
  const auto fields = valueOf(static_cast<const arrow::StructArray&>(array).Flatten());
  for (const auto& [values, field] : std::views::zip(fields, type.children())) {
    children.push_back(importColumn(*values, field.type));
  }
  return children;
}

/// To Arrow, a MAP is a list of structs.
ColumnPtr importLists(const arrow::ListArray& array, const Type& type) {
  const int64_t rows = array.length();
  const auto offsetAt = [&](int64_t row) { return rows == 0 ? 0 : array.value_offset(row); };
  const auto items = array.values()->Slice(offsetAt(0), offsetAt(rows) - offsetAt(0));
  return Column::nested(
      type, rows,
      generate<uint32_t>(rows + 1, [&](int64_t row) { return offsetAt(row) - offsetAt(0); }),
      type.is(TypeKind::Map) ? importFields(*items, type)
                             : std::vector{importColumn(*items, type.children()[0].type)},
      validityOf(array));
}

ColumnPtr importColumn(const arrow::Array& array, const Type& type) {
  if (type.is(TypeKind::Struct)) {
    return Column::nested(type, array.length(), {}, importFields(array, type), validityOf(array));
  }
  if (type.isNested()) {
    return importLists(static_cast<const arrow::ListArray&>(array), type);
  }
  if (type.isString()) {
    return importStrings(static_cast<const arrow::BinaryArray&>(array), type);
  }
  return Column::flat(type, array.length(), importNumbers(array, type), validityOf(array));
}

class SharedBuffer final : public arrow::Buffer {
 public:
  explicit SharedBuffer(tarn::Buffer bytes)
      : arrow::Buffer(bytes.as<uint8_t>(), static_cast<int64_t>(bytes.size())),
        bytes_(std::move(bytes)) {}

 private:
  tarn::Buffer bytes_;
};

using ArrowType = std::shared_ptr<arrow::DataType>;
using ArrowData = std::shared_ptr<arrow::ArrayData>;

ArrowData makeData(const Column& column, const ArrowType& type, const std::vector<Buffer>& values,
                   arrow::ArrayDataVector children = {}) {
  arrow::BufferVector buffers{
      column.mayHaveNulls() ? std::make_shared<SharedBuffer>(column.validity()) : nullptr};
  for (const Buffer& buffer : values) {
    buffers.push_back(std::make_shared<SharedBuffer>(buffer));
  }
  return arrow::ArrayData::Make(type, static_cast<int64_t>(column.size()), std::move(buffers),
                                std::move(children));
}

ArrowData validated(ArrowData data) {
  require(arrow::MakeArray(data)->ValidateFull());
  return data;
}

bool isAscii(const Buffer& bytes) {
  const std::span text(bytes.as<uint8_t>(), bytes.size());
  return std::reduce(text.begin(), text.end(), uint8_t{0}, std::bit_or<uint8_t>()) <= INT8_MAX;
}

ArrowData exportStrings(const Column& column, const ArrowType& type) {
  const auto* strings = column.values<StringView>();
  const Buffer offsetBuffer = Buffer::allocate<uint32_t>(column.size() + 1);
  auto* offsets = offsetBuffer.as<uint32_t>();
  size_t size = offsets[0] = 0;
  for (size_t row = 0; row < column.size(); ++row) {
    size += column.isNull(row) ? 0 : strings[row].size();
    offsets[row + 1] = static_cast<uint32_t>(size);
  }
  if (!std::in_range<int32_t>(size)) {
    throwError(ErrorKind::Resource, ErrorCode::DataTooLong,
               "A batch has over 2 GB of it. Set a smaller batch_size");
  }
  const Buffer bytes = Buffer::allocate(size);
  for (size_t row = 0; row < column.size(); ++row) {
    char* place = bytes.as<char>() + offsets[row];
    if (strings[row].isInline()) {
      // A fixed size needs no call. The excess is overwritten, or falls into the padding.
      std::memcpy(place, strings[row].data(), StringView::kInlineSize);
    } else {
      std::memcpy(place, strings[row].data(), offsets[row + 1] - offsets[row]);
    }
  }
  ArrowData data = makeData(column, type, {offsetBuffer, bytes});
  return type->id() == arrow::Type::STRING && !isAscii(bytes) ? validated(data) : data;
}

ArrowData exportAsText(const Column& column, const ArrowType& type) {
  std::string text;
  const Buffer offsets = generate<int32_t>(column.size() + 1, [&](size_t row) {
    if (row > 0 && !column.isNull(row - 1)) {
      appendText(column, row - 1, text);
    }
    return text.size();
  });
  return makeData(column, type, {offsets, copyOf(text.data(), text.size())});
}

ArrowData exportColumn(const ColumnPtr& encoded, const ArrowType& type);

arrow::ArrayDataVector exportChildren(const Column& column, const arrow::DataType& parent) {
  arrow::ArrayDataVector children;
  for (const auto& [child, field] : std::views::zip(column.children(), parent.fields())) {
    children.push_back(exportColumn(child, field->type()));
  }
  return children;
}

void requireKeys(const Column& maps) {
  const Column& keys = *maps.children()[0];
  for (size_t row = 0; keys.mayHaveNulls() && row < maps.size(); ++row) {
    const auto entries = std::views::iota(maps.offsets()[row], maps.offsets()[row + 1]);
    if (!maps.isNull(row) &&
        std::ranges::any_of(entries, [&](uint32_t entry) { return keys.isNull(entry); })) {
      throwData("A map has a NULL key, which Arrow cannot hold. Cast the map to text");
    }
  }
}

ArrowData exportMaps(const Column& maps, const ArrowType& type) {
  requireKeys(maps);
  const ArrowType& entry = type->field(0)->type();
  const arrow::ArrayDataVector children = exportChildren(maps, *entry);
  // Arrow forbids a NULL even among the keys that no row shows.
  children[0]->buffers[0] = nullptr;
  children[0]->null_count = 0;
  return makeData(maps, type, {maps.data()},
                  {arrow::ArrayData::Make(entry, children[0]->length, {nullptr}, children)});
}

ArrowData exportColumn(const ColumnPtr& encoded, const ArrowType& type) {
  if (encoded->type().is(TypeKind::Null) || encoded->type().isOpaque()) {
    return valueOf(arrow::MakeArrayOfNull(type, static_cast<int64_t>(encoded->size())))->data();
  }
  const ColumnPtr flat = flatten(encoded);
  const Column& column = *flat;
  switch (column.type().kind()) {
    case TypeKind::Boolean:
      return makeData(column, type, {bits::generate(column.size(), [&](size_t row) {
                        return column.values<int8_t>()[row] != 0;
                      })});
    case TypeKind::LargeInt:
      return type->id() == arrow::Type::STRING ? exportAsText(column, type)
                                               : validated(makeData(column, type, {column.data()}));
    case TypeKind::Decimal:
      return makeData(column, type, {wideValues(column)});
    case TypeKind::Array:
      return makeData(column, type, {column.data()}, exportChildren(column, *type));
    case TypeKind::Map:
      return exportMaps(column, type);
    case TypeKind::Struct:
      return makeData(column, type, {}, exportChildren(column, *type));
    default:
      return column.type().isBytes() ? exportStrings(column, type)
                                     : makeData(column, type, {column.data()});
  }
}

}  // namespace

Schema importSchema(const arrow::Schema& fields) {
  return fieldsOf(fields.fields());
}

Schema importSchema(ArrowSchema& fields) {
  return importSchema(*valueOf(arrow::ImportSchema(&fields)));
}

Batch importBatch(const arrow::RecordBatch& rows, const Schema& schema) {
  check(rows.columns().size() == schema.size(), "an Arrow batch has other columns than expected");
  Batch batch{.rows = static_cast<size_t>(rows.num_rows())};
  for (const auto& [array, field] : std::views::zip(rows.columns(), schema)) {
    batch.columns.push_back(forColumn(field.name, [&] {
      if (!wasWrittenFor(field.type, *array->type()) && typeOf(*array->type()) != field.type) {
        throwData("It was {}, and is now Arrow's {}", field.type.toString(),
                  array->type()->ToString());
      }
      require(array->ValidateFull());
      // Flight leaves the buffers wherever they lie in gRPC's message.
      const auto aligned = valueOf(arrow::util::EnsureAlignment(array, arrow::util::kValueAlignment,
                                                                arrow::default_memory_pool()));
      return importColumn(*aligned, field.type);
    }));
  }
  return batch;
}

Batch importBatch(ArrowArray& rows, ArrowSchema& fields, const Schema& schema) {
  return importBatch(*valueOf(arrow::ImportRecordBatch(&rows, &fields)), schema);
}

std::shared_ptr<arrow::Schema> exportSchema(const Schema& schema, LargeInts largeInts) {
  return arrow::schema(arrowFieldsOf(schema, largeInts));
}

std::shared_ptr<arrow::RecordBatch> exportBatch(const Batch& batch,
                                                const std::shared_ptr<arrow::Schema>& fields) {
  check(batch.columns.size() == fields->fields().size(), "a batch has other columns than expected");
  arrow::ArrayDataVector columns;
  for (const auto& [column, field] : std::views::zip(batch.columns, fields->fields())) {
    columns.push_back(
        forColumn(field->name(), [&] { return exportColumn(column, field->type()); }));
  }
  return arrow::RecordBatch::Make(fields, static_cast<int64_t>(batch.rows), std::move(columns));
}

void exportSchema(const Schema& schema, ArrowSchema& fields) {
  require(arrow::ExportSchema(*exportSchema(schema, LargeInts::AsDecimals), &fields));
}

void exportBatch(const Batch& batch, const Schema& schema, ArrowArray& rows, ArrowSchema& fields) {
  for (const auto& [column, field] : std::views::zip(batch.columns, schema)) {
    check(column->type() == field.type, "a column has another type than its field");
  }
  require(arrow::ExportRecordBatch(*exportBatch(batch, exportSchema(schema, LargeInts::AsDecimals)),
                                   &rows, &fields));
}

}  // namespace tarn
