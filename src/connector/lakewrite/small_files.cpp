#include "connector/lakewrite/small_files.h"

#include "base/log.h"
#include "base/work_scope.h"

namespace tarn {

uint64_t writeFile(const LakeStorage& storage, std::string_view path,
                   const std::function<void(OutputFile&)>& fill) {
  const std::unique_ptr<OutputFile> file = storage.reach(path)->create(path);
  fill(*file);
  file->close();
  file->publish();
  return file->size();
}

void writeText(const LakeStorage& storage, std::string_view path, std::string_view text) {
  writeFile(storage, path, [&](OutputFile& file) { file.append(std::as_bytes(std::span(text))); });
}

const std::string& requireAbsolute(const std::string& location) {
  if (!isRemotePath(location) && !location.starts_with('/') && !location.starts_with("file:/")) {
    throwUser(ErrorCode::WrongArguments,
              "A 'location' must be a URL or begin with a slash, unlike '{}'", location);
  }
  return location;
}

void cleanUp(const std::function<void()>& work) noexcept {
  runOrLog("A clean-up failed", [&] {
    Cancellation never;
    const WorkScope scope(never);
    work();
  });
}

}  // namespace tarn
