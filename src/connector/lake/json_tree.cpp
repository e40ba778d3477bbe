#include "connector/lake/json_tree.h"

namespace tarn {

template <typename Tree>
Tree parseTree(std::string_view text) {
  return Tree::parse(text);
}

template <typename Tree>
std::string jsonText(const Tree& value) {
  return value.dump(-1, ' ', false, Tree::error_handler_t::replace);
}

template JsonTree parseTree(std::string_view text);
template nlohmann::json parseTree(std::string_view text);
template std::string jsonText(const JsonTree& value);
template std::string jsonText(const nlohmann::json& value);

}  // namespace tarn
