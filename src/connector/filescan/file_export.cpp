#include "connector/filescan/file_export.h"

#include <charconv>
#include <map>
#include <random>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/names.h"
#include "connector/property_reader.h"

namespace tarn {
namespace {

/// Doris's default and limits.
constexpr uint64_t kDefaultFileSize = uint64_t{1} << 30;
constexpr uint64_t kSmallestFileSize = uint64_t{5} << 20;
constexpr uint64_t kLargestFileSize = uint64_t{2} << 30;

struct ExportOptions {
  /// A file's path is this, its number, a dot and the suffix.
  std::string stem;
  std::string suffix;
  std::optional<std::string> successPath;
  uint64_t fileSize = kDefaultFileSize;
  WriteOptions write;
};

uint64_t fileSizeFrom(const PropertyReader& properties) {
  const std::optional<std::string> text = properties.text("max_file_size");
  if (!text) {
    return kDefaultFileSize;
  }
  const std::map<std::string, int> shifts = {{"", 0},   {"b", 0},   {"k", 10}, {"kb", 10},
                                             {"m", 20}, {"mb", 20}, {"g", 30}, {"gb", 30}};
  uint32_t number = 0;
  const char* const end = text->data() + text->size();
  const auto shift =
      shifts.find(toLowerAscii({std::from_chars(text->data(), end, number).ptr, end}));
  const uint64_t size = shift == shifts.end() ? 0 : uint64_t{number} << shift->second;
  if (size < kSmallestFileSize || size > kLargestFileSize) {
    properties.reject("max_file_size", "a size from 5MB to 2GB");
  }
  return size;
}

std::optional<std::string> namePartFrom(const PropertyReader& properties, std::string_view key) {
  std::optional<std::string> part = properties.text(key);
  if (part && (part->empty() || part->contains('/'))) {
    properties.reject(key, "a name without '/'");
  }
  return part;
}

ExportOptions optionsFor(const ExportTarget& target, std::string_view format) {
  const PropertyReader properties(target.properties, "INTO OUTFILE",
                                  {"max_file_size", "compress_type", "file_suffix",
                                   "success_file_name", "delete_existing_files"});
  if (toLowerAscii(properties.text("delete_existing_files").value_or("false")) != "false") {
    throwUser(ErrorCode::NotSupported,
              "delete_existing_files is not supported: an export never removes a file");
  }
  std::random_device entropy;
  return {.stem = fmt::format("{}{:08x}{:08x}_", target.path, entropy(), entropy()),
          .suffix = namePartFrom(properties, "file_suffix").value_or(std::string(format)),
          .successPath =
              namePartFrom(properties, "success_file_name").transform([&](const std::string& name) {
                return target.path + name;
              }),
          .fileSize = fileSizeFrom(properties),
          .write = {.schema = target.schema,
                    .compression = toLowerAscii(properties.text("compress_type").value_or(""))}};
}

class ExportWriter final : public FileWriter {
 public:
  /// The first file is begun at once: a bad path fails before the query runs, and a result without
  /// rows still leaves its schema.
  ExportWriter(std::shared_ptr<const FileSystem> fileSystem,
               std::shared_ptr<const FileFormat> format, ExportOptions options,
               MemoryBudget& memory)
      : fileSystem_(std::move(fileSystem)),
        format_(std::move(format)),
        options_(std::move(options)),
        memory_(memory),
        summary_{.url = options_.stem + "*"} {
    if (options_.successPath && fileSystem_->status(*options_.successPath)) {
      throwUser(ErrorCode::FileExists, "'{}' exists already", *options_.successPath);
    }
    beginFile();
  }

  void write(const Batch& batch) override {
    if (batch.rows == 0) {
      return;
    }
    if (!writer_) {
      beginFile();
    }
    writer_->write(batch);
    summary_.rows += batch.rows;
    if (writer_->expectedSize() >= options_.fileSize) {
      endFile();
    }
  }

  ExportSummary finish() override {
    if (writer_) {
      endFile();
    }
    if (options_.successPath) {
      createDraft(*options_.successPath).close();
    }
    publishAll();
    return summary_;
  }

 private:
  struct Draft {
    std::string path;
    std::unique_ptr<OutputFile> file;
  };

  OutputFile& createDraft(const std::string& path) {
    return *drafts_.emplace_back(path, fileSystem_->create(path)).file;
  }

  void beginFile() {
    OutputFile& file =
        createDraft(fmt::format("{}{}.{}", options_.stem, summary_.files++, options_.suffix));
    writer_ = format_->openWriter(file, options_.write, memory_);
  }

  void endFile() {
    std::exchange(writer_, nullptr)->finish();
    drafts_.back().file->close();
    summary_.bytes += drafts_.back().file->size();
  }

  void publishAll() {
    size_t published = 0;
    try {
      for (; published < drafts_.size(); ++published) {
        drafts_[published].file->publish();
      }
    } catch (const Error&) {
      while (published > 0) {
        fileSystem_->remove(drafts_[--published].path);
      }
      throw;
    }
  }

  std::shared_ptr<const FileSystem> fileSystem_;
  std::shared_ptr<const FileFormat> format_;
  ExportOptions options_;
  MemoryBudget& memory_;
  ExportSummary summary_;
  std::vector<Draft> drafts_;
  /// Of the last draft; null between files.
  std::unique_ptr<FormatWriter> writer_;
};

class FormatSink final : public FileSink {
 public:
  FormatSink(std::shared_ptr<const FileSystem> fileSystem, std::shared_ptr<const FileFormat> format)
      : fileSystem_(std::move(fileSystem)), format_(std::move(format)) {}

  std::unique_ptr<FileWriter> open(const ExportTarget& target,
                                   MemoryBudget& memory) const override {
    return std::make_unique<ExportWriter>(fileSystem_, format_, optionsFor(target, format_->name()),
                                          memory);
  }

 private:
  std::shared_ptr<const FileSystem> fileSystem_;
  std::shared_ptr<const FileFormat> format_;
};

}  // namespace

std::shared_ptr<const FileSink> makeFileSink(std::shared_ptr<const FileSystem> fileSystem,
                                             std::shared_ptr<const FileFormat> format) {
  return std::make_shared<FormatSink>(std::move(fileSystem), std::move(format));
}

}  // namespace tarn
