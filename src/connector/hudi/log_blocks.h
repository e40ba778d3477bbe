// Hudi's log files, which are runs of blocks. All numbers are big-endian.
//
//   block    "#HUDI#" | the size of the rest (64) | version (32) | type (32) | header |
//            the content's size (64) | content | footer | the size of all before this (64)
//   header   a count (32), then for each entry its key (32), its size (32) and its text
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/file_system.h"

namespace tarn::hudi {

inline constexpr std::string_view kBlockMagic = "#HUDI#";

enum class BlockType : uint32_t { Command, Deletes, Corrupt, Avro, HFile, Parquet, Changes };

enum class HeaderKey : uint32_t {
  Instant,
  TargetInstant,
  Schema,
  Command,
  CompactedInstants,
  IsPartial = 7
};

struct LogBlock {
  BlockType type = BlockType::Corrupt;
  std::map<HeaderKey, std::string> header;
  /// These two lie within the file, unless it is corrupt.
  ByteRange whole;
  ByteRange content;

  /// The block at `offset`. If its writer died, it is Corrupt, with as much of its header as is
  /// there.
  static LogBlock read(const InputFile& file, uint64_t offset);

  /// Empty if there is no such entry.
  std::string_view operator[](HeaderKey key) const {
    const auto found = header.find(key);
    return found == header.end() ? std::string_view() : found->second;
  }
};

/// All of a file's blocks, without their schemas. It blocks.
std::vector<LogBlock> listBlocks(const InputFile& file);

}  // namespace tarn::hudi
