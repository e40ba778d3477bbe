#include "connector/filescan/deleted_rows.h"

#include <memory>

#include <roaring/roaring.h>

#include "base/error.h"

namespace tarn {
namespace {

using Bitmap = std::unique_ptr<roaring_bitmap_t, decltype(&roaring_bitmap_free)>;

}  // namespace

DeletedRows DeletedRows::read(const InputFile& file) {
  std::string bytes(file.version().size, '\0');
  file.read(0, std::as_writable_bytes(std::span(bytes)));
  const Bitmap bitmap(roaring_bitmap_portable_deserialize_safe(bytes.data(), bytes.size()),
                      roaring_bitmap_free);
  if (!bitmap || !roaring_bitmap_internal_validate(bitmap.get(), nullptr)) {
    throwData("'{}', a list of deleted rows, is damaged", file.version().path);
  }
  DeletedRows deleted{std::vector<uint32_t>(roaring_bitmap_get_cardinality(bitmap.get()))};
  roaring_bitmap_to_uint32_array(bitmap.get(), deleted.rows.data());
  return deleted;
}

std::string DeletedRows::toBytes() const {
  const Bitmap bitmap(roaring_bitmap_of_ptr(rows.size(), rows.data()), roaring_bitmap_free);
  roaring_bitmap_run_optimize(bitmap.get());
  std::string bytes(roaring_bitmap_portable_size_in_bytes(bitmap.get()), '\0');
  roaring_bitmap_portable_serialize(bitmap.get(), bytes.data());
  return bytes;
}

}  // namespace tarn
