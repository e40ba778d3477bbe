#include "expr/zoned_text.h"

#include "expr/traversal.h"

namespace tarn {

ExprPtr withCastsInZone(const ExprPtr& expr, const std::string& zone) {
  return substitute(expr, [&](const ExprPtr& node) -> ExprPtr {
    if (node->is(ExprKind::Cast) && node->type.is(TypeKind::DateTime) &&
        node->children[0]->type.isBytes()) {
      const ExprPtr text = withCastsInZone(node->children[0], zone);
      return makeCast(makeCall("$local_time", {makeLiteral(Value::string(zone)), text}),
                      node->type);
    }
    if (!node->is(ExprKind::Lambda)) {
      return nullptr;
    }
    std::vector<ExprPtr> children;
    for (const ExprPtr& child : node->children) {
      children.push_back(withCastsInZone(child, zone));
    }
    return makeLambda(std::move(children), node->column, withCastsInZone(node->body, zone),
                      node->function);
  });
}

}  // namespace tarn
