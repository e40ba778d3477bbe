#include "io/hdfs/web_answers.h"

#include <nlohmann/json.hpp>

namespace tarn::webhdfs {
namespace {

using nlohmann::json;

constexpr long kUnauthorized = 401;

auto parse(std::string_view body, auto extract) {
  try {
    return extract(json::parse(body));
  } catch (const json::exception&) {
    // The library's message could quote a token.
    throwError(ErrorKind::External, ErrorCode::General, "the answer is not one of WebHDFS");
  }
}

HdfsEntry entryOfStatus(const json& status) {
  HdfsEntry entry{.name = status.at("pathSuffix"),
                  .kind = status.at("type") == "FILE" ? EntryKind::File : EntryKind::Folder,
                  .id = status.at("fileId"),
                  .size = status.at("length"),
                  .modified = status.at("modificationTime")};
  if (status.at("type") == "SYMLINK") {
    throwUser(ErrorCode::NotSupported, "Tarn follows no link in HDFS, and '{}' is one", entry.name);
  }
  return entry;
}

}  // namespace

Refusal Refusal::of(const HttpAnswer& answer) {
  try {
    const json remote = json::parse(answer.body).at("RemoteException");
    const json message = remote.value("message", json());
    return {.exception = remote.at("exception"),
            .message = message.is_string() ? message : remote.at("exception")};
  } catch (const json::exception&) {
    return {.message = answer.status == kUnauthorized
                           ? "it wants a Kerberos login, or does not accept this one (HTTP 401)"
                           : fmt::format("it answers with HTTP status {}", answer.status)};
  }
}

HdfsEntry parseStatus(std::string_view body) {
  return parse(body, [](const json& root) { return entryOfStatus(root.at("FileStatus")); });
}

Page parsePage(std::string_view body) {
  return parse(body, [](const json& root) {
    const json& listing = root.at("DirectoryListing");
    Page page{.isLast = listing.at("remainingEntries") == 0};
    for (const json& status : listing.at("partialListing").at("FileStatuses").at("FileStatus")) {
      page.entries.push_back(entryOfStatus(status));
    }
    return page;
  });
}

std::string parseToken(std::string_view body) {
  return parse(
      body, [](const json& root) { return root.at("Token").at("urlString").get<std::string>(); });
}

bool parseTruth(std::string_view body) {
  return parse(body, [](const json& root) { return root.at("boolean").get<bool>(); });
}

}  // namespace tarn::webhdfs
