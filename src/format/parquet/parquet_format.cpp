#include "format/parquet/parquet_format.h"

#include "format/parquet/metadata.h"
#include "format/parquet/writer.h"

namespace tarn::parquet {
namespace {

class ParquetFormat final : public FileFormat {
 public:
  std::string_view name() const override { return "parquet"; }
  std::string_view magic() const override { return kMagic; }

  std::shared_ptr<const FileMetadata> readMetadata(const InputFile& file,
                                                   MemoryBudget& memory) const override {
    return parquet::readMetadata(file, memory);
  }

  std::unique_ptr<FormatWriter> openWriter(OutputFile& file, const WriteOptions& options,
                                           MemoryBudget& memory) const override {
    return makeWriter(file, options, memory);
  }
};

}  // namespace

std::shared_ptr<const FileFormat> makeFormat() {
  return std::make_shared<ParquetFormat>();
}

}  // namespace tarn::parquet
