// Loading Arrow's IPC streaming format.
#pragma once

#include <memory>
#include <span>

#include "catalog/load_source.h"

namespace tarn {

/// Of `wanted`, it has the fields that the stream has, by name. Several streams of one schema may
/// follow each other, as Doris's connector for Spark sends them. A load is planned for its fields
/// before it reads, so this first takes all of the bytes into a temporary file.
std::unique_ptr<LoadReader> openArrowStream(const ByteStream& stream,
                                            std::span<const LoadField> wanted,
                                            const LoadContext& context);

}  // namespace tarn
