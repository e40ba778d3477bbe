#include "connector/delta/added_files.h"

#include "connector/lake/lake_fields.h"
#include "connector/lake/lake_table.h"
#include "format/value_bytes.h"
#include "io/http_client.h"
#include "vector/calendar.h"

namespace tarn::delta {
namespace {

constexpr std::string_view kZ85Digits =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#";
constexpr size_t kZ85Group = 5;
constexpr size_t kZ85UuidSize = 20;

/// ZeroMQ's base 85: five digits stand for four bytes, big-endian.
std::string fromZ85(std::string_view text) {
  if (text.size() % kZ85Group != 0 ||
      text.find_first_not_of(kZ85Digits) != std::string_view::npos) {
    throwData("its log has a deletion vector that is not in Z85");
  }
  std::string bytes;
  for (const auto group : text | std::views::chunk(kZ85Group)) {
    uint32_t word = 0;
    for (const char digit : group) {
      word = (word * kZ85Digits.size()) + kZ85Digits.find(digit);
    }
    bytes.append_range(std::bit_cast<std::array<char, sizeof(word)>>(std::byteswap(word)));
  }
  return bytes;
}

/// Writers pass fractions through a double, and differ about NaN. So those prove nothing.
std::optional<Value> boundOf(const Json& json, const LakeField& column) {
  const Type& type = column.type;
  if (json.isInteger() && type.isInteger()) {
    return Value::integer(type, json.integer());
  }
  const bool isWritten = type.isTemporal() || type.is(TypeKind::String);
  return json.isText() && isWritten ? parseScalar(json.text(), column) : std::nullopt;
}

}  // namespace

Value partitionValue(const AddedFile& file, const LakeField& column,
                     std::string_view physicalName) {
  const auto found = file.partitionValues.find(physicalName);
  if (found == file.partitionValues.end() || found->second.empty() ||
      column.type.is(TypeKind::Unsupported)) {
    return Value::null(column.type);
  }
  const std::optional<Value> value = parseScalar(found->second, column);
  if (!value) {
    throwData("'{}' is in the partition {:?} of column '{}', which is no {}", file.path,
              found->second, column.name, column.type.toString());
  }
  return *value;
}

ColumnBounds boundsFromStats(const AddedFile& file, const LakeField& column,
                             std::string_view physicalName) {
  const Json stats = Json::tryParse(file.stats);
  ColumnBounds bounds{.min = boundOf(stats["minValues"][physicalName], column),
                      .max = boundOf(stats["maxValues"][physicalName], column)};
  // The protocol lets a text be cut short, and a time be cut to the millisecond.
  if (bounds.max && column.type.is(TypeKind::String)) {
    bounds.max = aboveAllWith(bounds.max->asBytes());
  } else if (bounds.max && column.type.is(TypeKind::DateTime)) {
    bounds.max = Value::integer(column.type, bounds.max->asInteger() + kMicrosPerMilli);
  }
  if (const Json nulls = stats["nullCount"][physicalName]; nulls.isInteger()) {
    bounds.mayHaveNulls = nulls.integer() != 0;
    bounds.mayHaveValues = nulls.integer() != stats["numRecords"].integerOr(-1);
  }
  return bounds;
}

std::string resolve(const std::string& folder, std::string_view path) {
  if (path.starts_with("file:")) {
    return std::string(pathWithoutHost(path));
  }
  return path.starts_with('/') || isRemotePath(path) ? std::string(path) : joinPath(folder, path);
}

DeletionVector locateVector(const LakeStorage& storage, const std::string& folder,
                            const VectorDescriptor& descriptor) {
  const std::string_view written = descriptor.pathOrInlineDv;
  if (descriptor.storageType == "i") {
    return {.bytes = fromZ85(written).substr(0, descriptor.sizeInBytes)};
  }
  std::string path;
  if (descriptor.storageType == "p") {
    path = resolve(folder, unescapePercents(written));
  } else if (descriptor.storageType == "u" && written.size() >= kZ85UuidSize) {
    const size_t prefix = written.size() - kZ85UuidSize;
    std::string uuid(kUuidTextSize, ' ');
    writeUuid(bytesOf(fromZ85(written.substr(prefix))), uuid.data());
    path = joinPath(joinPath(folder, written.substr(0, prefix)),
                    fmt::format("deletion_vector_{}.bin", uuid));
  } else {
    refuseFeature(fmt::format("a deletion vector of storage type '{}'", descriptor.storageType));
  }
  // The log has no size for the file. It ends no sooner than this vector's frame does.
  constexpr int64_t kFrameBytes = 8;
  const int64_t end = std::clamp<int64_t>(descriptor.offset, 0, INT32_MAX) +
                      std::clamp<int64_t>(descriptor.sizeInBytes, 0, INT32_MAX) + kFrameBytes;
  return {.file = storage.unchanging(path, end, ""),
          .offset = static_cast<uint64_t>(descriptor.offset)};
}

}  // namespace tarn::delta
