#include "io/hdfs/hdfs_draft.h"

#include <utility>

#include "base/log.h"
#include "base/random_name.h"
#include "base/serialization.h"
#include "io/hdfs/hdfs_url.h"

namespace tarn {
namespace {

struct DraftState {
  std::string path;
  uint64_t size = 0;
  /// Known once it is closed.
  int64_t id = 0;
};

class HdfsDraft final : public PortableDraft {
 public:
  HdfsDraft(std::shared_ptr<const HdfsClient> client, std::string_view url, DraftState draft)
      : client_(std::move(client)),
        url_(url),
        path_(HdfsUrl::of(url).path),
        draft_(std::move(draft)) {}

  ~HdfsDraft() override {
    if (isPublished_) {
      return;
    }
    // The work may be cancelled, and this must still be done.
    Cancellation never;
    const WorkScope scope(never);
    runOrLog("HDFS may keep the draft", draft_.path, [this] {
      writer_.reset();
      client_->remove(draft_.path);
    });
  }

  void begin() {
    writer_ = namingFailures("create", url_, [&] { return client_->create(draft_.path); });
  }

  void append(std::span<const std::byte> bytes) override {
    namingFailures("write", url_, [&] { writer_->append(bytes); });
    draft_.size += bytes.size();
  }

  uint64_t size() const override { return draft_.size; }

  void close() override {
    namingFailures("write", url_, [&] {
      writer_->close();
      writer_.reset();
      const std::optional<HdfsEntry> stored = client_->status(draft_.path);
      if (!stored || stored->size != draft_.size) {
        throwError(ErrorKind::External, ErrorCode::General, "HDFS has not kept its {} bytes",
                   draft_.size);
      }
      draft_.id = stored->id;
    });
  }

  void publish() override {
    // Stopping halfway would leave it unknown whether the file is there.
    Cancellation never;
    const WorkScope scope(never);
    namingFailures("create", url_, [&] {
      try {
        client_->rename(draft_.path, path_);
      } catch (const Error&) {
        // An attempt may have succeeded and lost its answer.
        const std::optional<HdfsEntry> there = client_->status(path_);
        if (!there) {
          throw;
        }
        if (there->id != draft_.id) {
          throwError(ErrorKind::External, ErrorCode::FileExists, "File exists");
        }
      }
    });
    isPublished_ = true;
  }

  std::string token() const override { return serialize(draft_); }

 private:
  std::shared_ptr<const HdfsClient> client_;
  std::string url_;
  std::string path_;
  DraftState draft_;
  std::unique_ptr<HdfsWriter> writer_;
  bool isPublished_ = false;
};

}  // namespace

std::unique_ptr<OutputFile> beginHdfsDraft(std::shared_ptr<const HdfsClient> client,
                                           std::string_view url) {
  std::string path = HdfsUrl::of(url).path;
  path.insert(path.rfind('/') + 1, ".");
  auto draft = std::make_unique<HdfsDraft>(
      std::move(client), url, DraftState{.path = fmt::format("{}.{}.draft", path, randomName())});
  draft->begin();
  return draft;
}

std::unique_ptr<OutputFile> adoptHdfsDraft(std::shared_ptr<const HdfsClient> client,
                                           std::string_view url, std::string_view token) {
  return std::make_unique<HdfsDraft>(std::move(client), url, deserialize<DraftState>(token));
}

}  // namespace tarn
