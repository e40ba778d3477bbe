// JSON as it is sent to other servers and their clients, and stored in a table's metadata. The
// library's parser and printer take long to compile, so they are instantiated only here.
#pragma once

#include <string>
#include <string_view>

#include <nlohmann/json.hpp>

namespace tarn {

/// Its members stay in their order. These functions also take nlohmann::json, which sorts them.
using JsonTree = nlohmann::ordered_json;

/// Throws the library's exception for a text that is not JSON.
template <typename Tree = JsonTree>
Tree parseTree(std::string_view text);

/// On one line. Bytes that are not UTF-8 become U+FFFD.
template <typename Tree = JsonTree>
std::string jsonText(const Tree& value);

}  // namespace tarn
