#include "connector/lake/json.h"

#include <nlohmann/json.hpp>

#include "base/error.h"

namespace tarn {
namespace {

/// The library prints and copies a document by recursion. A type takes three levels for each of its
/// own.
constexpr size_t kDeepestDocument = 1000;

bool isTooDeep(const nlohmann::json& root) {
  std::vector<std::pair<const nlohmann::json*, size_t>> unseen = {{&root, 1}};
  while (!unseen.empty()) {
    const auto [node, depth] = unseen.back();
    unseen.pop_back();
    if (depth > kDeepestDocument) {
      return true;
    }
    for (const nlohmann::json& child : *node) {
      if (child.is_structured()) {
        unseen.emplace_back(&child, depth + 1);
      }
    }
  }
  return false;
}

}  // namespace

Json::Json(const Json& parent, const nlohmann::json* node, std::string_view name) : name_(name) {
  if (node != nullptr && !node->is_null()) {
    node_ = {parent.node_, node};
  }
}

Json Json::ofAnyDepth(std::string_view text) {
  Json root;
  root.name_ = "the document";
  auto parsed = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (parsed.is_structured()) {
    root.node_ = std::make_shared<const nlohmann::json>(std::move(parsed));
  }
  return root;
}

Json Json::tryParse(std::string_view text) {
  Json root = ofAnyDepth(text);
  if (root && isTooDeep(*root.node_)) {
    root.node_ = nullptr;
  }
  return root;
}

Json Json::parse(std::string_view text) {
  Json root = ofAnyDepth(text);
  if (!root) {
    throwData("it is not valid JSON");
  }
  if (isTooDeep(*root.node_)) {
    throwData("its JSON is nested more than {} deep", kDeepestDocument);
  }
  return root;
}

void Json::require(bool holds, std::string_view kind) const {
  if (!holds) {
    throwData("'{}' is {}", name_, *this ? fmt::format("not {}", kind) : "missing");
  }
}

bool Json::isText() const {
  return node_ && node_->is_string();
}

bool Json::isObject() const {
  return node_ && node_->is_object();
}

bool Json::isInteger() const {
  return node_ && node_->is_number_integer() &&
         (!node_->is_number_unsigned() || std::in_range<int64_t>(node_->get<uint64_t>()));
}

Json Json::operator[](std::string_view key) const {
  if (!node_) {
    return {*this, nullptr, key};
  }
  require(node_->is_object(), "an object");
  const auto found = node_->find(key);
  return {*this, found == node_->end() ? nullptr : &*found, key};
}

int64_t Json::integer() const {
  require(isInteger(), "a whole number");
  return node_->get<int64_t>();
}

int64_t Json::idOr(int64_t absent) const {
  return node_ && node_->is_number_unsigned() ? node_->get<int64_t>() : integerOr(absent);
}

std::string_view Json::text() const {
  require(isText(), "text");
  return node_->get_ref<const std::string&>();
}

std::string Json::spelling() const {
  require(node_ && node_->is_primitive(), "a single value");
  return isText() ? std::string(text()) : node_->dump();
}

std::string Json::dump() const {
  return node_ ? node_->dump() : "null";
}

std::vector<Json> Json::items() const {
  std::vector<Json> items;
  if (node_) {
    require(node_->is_array(), "a list");
    for (const nlohmann::json& item : *node_) {
      items.push_back({*this, &item, name_});
    }
  }
  return items;
}

std::vector<std::pair<std::string_view, Json>> Json::entries() const {
  std::vector<std::pair<std::string_view, Json>> entries;
  if (node_) {
    require(node_->is_object(), "an object");
    for (const auto& [key, value] : node_->get_ref<const nlohmann::json::object_t&>()) {
      entries.emplace_back(key, Json(*this, &value, key));
    }
  }
  return entries;
}

}  // namespace tarn
