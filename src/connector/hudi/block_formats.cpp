#include "connector/hudi/block_formats.h"

#include <utility>

#include "connector/hudi/log_blocks.h"
#include "format/avro/datum.h"
#include "format/avro/datum_file.h"
#include "format/bytes.h"
#include "format/memory_file.h"
#include "format/value_bytes.h"

namespace tarn::hudi {
namespace {

/// Earlier ones are in Kryo, which only Java reads.
constexpr uint32_t kAvroDeletesVersion = 3;
constexpr std::string_view kSubject = "a log block";

class BlockFormat : public FileFormat {
 public:
  std::string_view magic() const override { return kBlockMagic; }

  std::shared_ptr<const FileMetadata> readMetadata(const InputFile& file,
                                                   MemoryBudget& memory) const override {
    try {
      const LogBlock block = LogBlock::read(file, 0);
      if (block.type == BlockType::Corrupt) {
        throwData("{} is corrupt", kSubject);
      }
      MemoryReservation reserved(memory, "a block of a Hudi log");
      reserved.resize(block.content.size);
      const std::string content = file.readText(block.content.offset, block.content.size);
      return parse(block, ByteReader(bytesOf(content), kSubject));
    } catch (const Error& error) {
      throwWithinFile(error, file);
    }
  }

 private:
  virtual std::shared_ptr<const FileMetadata> parse(const LogBlock& block,
                                                    ByteReader content) const = 0;
};

class RowsFormat final : public BlockFormat {
 public:
  std::string_view name() const override { return kRowsFormat; }

 private:
  static avro::Datums unpack(Buffer group, MemoryBudget& /*memory*/) {
    avro::Datums datums{.block = std::move(group)};
    for (ByteReader in(bytesOf(datums.block), kSubject); !in.rest().empty();) {
      const Bytes datum = in.take(in.bigEndian<uint32_t>());
      datums.runs.emplace_back(datum.data() - datums.block.as<uint8_t>(), datum.size(), 1);
    }
    return datums;
  }

  std::shared_ptr<const FileMetadata> parse(const LogBlock& block,
                                            ByteReader content) const override {
    content.bigEndian<uint32_t>();
    std::vector<avro::DatumGroup> groups;
    for (uint32_t left = content.bigEndian<uint32_t>(); left > 0; --left) {
      if (groups.empty() || groups.back().bytes.size >= avro::kDatumGroupBytes) {
        groups.push_back({.bytes = {.offset = block.content.end() - content.rest().size()}});
      }
      groups.back().bytes.size +=
          sizeof(uint32_t) + content.take(content.bigEndian<uint32_t>()).size();
      groups.back().rows += 1;
    }
    return avro::makeDatumFile(block[HeaderKey::Schema], std::move(groups), unpack);
  }
};

class DeletesFormat final : public BlockFormat {
 public:
  std::string_view name() const override { return kDeletesFormat; }

 private:
  /// The branches of the union in Hudi's HoodieDeleteRecordList.
  enum class Wrapper : uint8_t {
    Null,
    Boolean,
    Int,
    Long,
    Float,
    Double,
    Bytes,
    String,
    Date,
    Decimal,
    Time,
    Timestamp
  };

  static std::string textOf(ByteReader& in) { return {std::from_range, avro::readBytes(in)}; }
  static std::string optionalText(ByteReader& in) { return in.zigzag() == 0 ? "" : textOf(in); }

  static Value orderingValue(ByteReader& in) {
    const int64_t branch = in.zigzag();
    switch (static_cast<Wrapper>(std::clamp<int64_t>(branch, -1, UINT8_MAX))) {
      case Wrapper::Null:
        return {};
      case Wrapper::Boolean:
        return Value::boolean(in.fixed<uint8_t>() != 0);
      case Wrapper::Int: {
        const auto number = static_cast<int32_t>(in.zigzag());
        return number == 0 ? Value() : Value::integer(TypeKind::Int, number);
      }
      case Wrapper::Long:
        return Value::bigInt(in.zigzag());
      case Wrapper::Float:
        return Value::floating(TypeKind::Float, in.fixed<float>());
      case Wrapper::Double:
        return Value::floating(TypeKind::Double, in.fixed<double>());
      case Wrapper::Bytes:
      case Wrapper::String:
        return Value::string(textOf(in));
      case Wrapper::Date:
        return Value::integer(TypeKind::Date, static_cast<int32_t>(in.zigzag()));
      case Wrapper::Decimal: {
        const Type type = Type::decimal(30, 15);
        return Value::integer(type, decimalFromBigEndian(avro::readBytes(in), type));
      }
      case Wrapper::Timestamp:
        return Value::integer(Type::dateTime(Type::kMaxDateTimeScale), in.zigzag());
      default:
        in.fail(
            fmt::format("orders a delete by a value of kind {}, which is not supported", branch));
    }
  }

  std::shared_ptr<const FileMetadata> parse(const LogBlock& /*block*/,
                                            ByteReader content) const override {
    if (const uint32_t version = content.bigEndian<uint32_t>(); version != kAvroDeletesVersion) {
      content.fail(fmt::format("has deletes of version {}, which is not supported", version));
    }
    ByteReader in(content.take(content.bigEndian<uint32_t>()), kSubject);
    std::vector<Value> keys;
    std::vector<Value> orderings;
    Type type;
    for (avro::ItemBlock items;
         (items = avro::ItemBlock::read(in, /*itemsAreEmpty=*/false)).count > 0;) {
      for (uint64_t item = 0; item < items.count; ++item) {
        keys.push_back(Value::string(optionalText(in)));
        optionalText(in);
        const Value& ordering = orderings.emplace_back(orderingValue(in));
        type = type.is(TypeKind::Null) ? ordering.type() : type;
        if (!ordering.isNull() && ordering.type() != type) {
          in.fail("orders its deletes by values of several types");
        }
      }
    }
    std::ranges::replace_if(orderings, &Value::isNull, Value::null(type));
    return makeMemoryFile(
        {{std::string(kDeletedKey), TypeKind::String}, {std::string(kDeletedOrdering), type}},
        {.columns = {Column::fromValues(TypeKind::String, keys),
                     Column::fromValues(type, orderings)},
         .rows = keys.size()});
  }
};

}  // namespace

std::vector<std::shared_ptr<const FileFormat>> makeBlockFormats() {
  return {std::make_shared<RowsFormat>(), std::make_shared<DeletesFormat>()};
}

}  // namespace tarn::hudi
