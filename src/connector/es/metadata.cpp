#include "connector/es/metadata.h"

#include <algorithm>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "connector/es/merged_layout.h"
#include "connector/lake/json_tree.h"

namespace tarn::es {
namespace {

constexpr long kNotFound = 404;

Reply askAbout(const Client& client, std::string_view table, std::string_view what) {
  return client.send({.path = fmt::format("/{}/{}", escapeForUrl(table), what)});
}

/// Gives what `read` makes of a reply's JSON.
auto understand(const Client& client, Reply reply, auto read) {
  const std::string address = reply.address;
  const std::string body = client.bodyOf(std::move(reply));
  try {
    return read(parseTree<Json>(body));
  } catch (const Json::exception& error) {
    client.fail(fmt::format("{} does not answer as Elasticsearch 7.10 or later does: {}", address,
                            error.what()));
  }
}

/// The server forbids these in names, and gives most of them another meaning.
bool isPlainName(std::string_view name) {
  return !name.empty() && name != "." && name != ".." &&
         !std::string_view("_-+").contains(name.front()) &&
         name.find_first_of(R"(\/*?"<>|,#: )") == std::string_view::npos;
}

/// "host/10.0.0.1:9200" gives the name, which a certificate is more likely to have.
std::string authorityOf(const std::string& published) {
  const size_t slash = published.find('/');
  if (slash == std::string::npos || slash == 0) {
    return published.substr(slash + 1);
  }
  return published.substr(0, slash) + published.substr(published.rfind(':'));
}

}  // namespace

std::vector<std::string> listTables(const Client& client, bool withHidden) {
  const std::string path =
      fmt::format("/_resolve/index/*?expand_wildcards=open{}", withHidden ? ",hidden" : "");
  return understand(client, client.send({.path = path}), [&](const Json& answer) {
    std::set<std::string> names;
    for (const std::string_view kind : {"indices", "aliases", "data_streams"}) {
      for (const Json& entry : answer.at(kind)) {
        if (const std::string name = entry.at("name"); withHidden || !name.starts_with('.')) {
          names.insert(name);
        }
      }
    }
    return std::vector<std::string>(std::from_range, names);
  });
}

std::optional<TableSettings> fetchSettings(const Client& client, std::string_view table) {
  if (!isPlainName(table)) {
    return std::nullopt;
  }
  Reply reply =
      askAbout(client, table,
               "_settings/index.uuid,index.mode,index.mapping.*,index.max_*?flat_settings=true");
  if (reply.answer.status == kNotFound && reply.answer.body.contains("index_not_found_exception")) {
    return std::nullopt;
  }
  return understand(client, std::move(reply), [](const Json& answer) {
    TableSettings settings;
    for (const auto& [name, index] : answer.items()) {
      settings.emplace(name, readSettings(index.at("settings")));
    }
    return settings;
  });
}

TableLayout fetchLayout(const Client& client, std::string_view table, const TableSettings& settings,
                        const Switches& switches) {
  return understand(client, askAbout(client, table, "_mapping"), [&](const Json& answer) {
    std::map<std::string, IndexFields> indexes;
    for (const auto& [name, index] : answer.items()) {
      if (const auto own = settings.find(name); own != settings.end()) {
        indexes.emplace(name, readMapping(index.at("mappings"), own->second, switches));
      }
    }
    return mergeIndexes(indexes, switches.showsId);
  });
}

double estimateRows(const Client& client, std::string_view table) {
  Reply reply = askAbout(client, table, "_count");
  if (!reply.answer.isSuccess()) {
    return 0;
  }
  return understand(client, std::move(reply),
                    [](const Json& answer) { return answer.at("count").get<double>(); });
}

TableShards fetchShards(const Client& client, std::string_view table) {
  return understand(client, askAbout(client, table, "_search_shards"), [&](const Json& answer) {
    TableShards result;
    for (const Json& copies : answer.at("shards")) {
      if (copies.empty() || copies.at(0).at("node").is_null()) {
        client.fail(fmt::format("no node holds one of the shards of '{}'", table));
      }
      const Json& copy = copies.at(0);
      result.shards.push_back(
          {.index = copy.at("index"), .number = copy.at("shard"), .node = copy.at("node")});
    }
    for (const auto& [name, index] : answer.at("indices").items()) {
      if (index.contains("filter")) {
        result.filters.emplace(name, jsonText(index.at("filter")));
      }
    }
    return result;
  });
}

NodeAddresses discoverNodes(const Client& client) {
  Reply reply = client.send({.path = "/_nodes/http"});
  if (!reply.answer.isSuccess()) {
    return {};
  }
  const std::string scheme = reply.address.substr(0, reply.address.find(':'));
  return understand(client, std::move(reply), [&](const Json& answer) {
    const Json::json_pointer published("/http/publish_address");
    const Json& nodes = answer.at("nodes");
    NodeAddresses addresses;
    for (const auto& [id, node] : nodes.items()) {
      if (nodes.size() > 1 && node.contains(published)) {
        addresses.emplace(id, fmt::format("{}://{}", scheme, authorityOf(node.at(published))));
      }
    }
    return addresses;
  });
}

}  // namespace tarn::es
