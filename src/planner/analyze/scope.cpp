#include "planner/analyze/scope.h"

#include <algorithm>

#include <fmt/ranges.h>

#include "base/error.h"
#include "base/names.h"

namespace tarn::planner {

bool NamedColumn::isIn(std::span<const std::string> qualifier) const {
  if (qualifier.empty()) {
    return !needsQualifier;
  }
  return qualifier.size() <= table.size() &&
         std::ranges::equal(qualifier, std::span(table).last(qualifier.size()));
}

std::vector<const NamedColumn*> Scope::matches(const ast::Name& name) const {
  std::vector<const NamedColumn*> found;
  for (const NamedColumn& column : columns) {
    if (equalsIgnoreCase(column.name, name.back()) &&
        column.isIn(std::span(name).first(name.size() - 1)) &&
        !std::ranges::contains(found, column.id, &NamedColumn::id)) {
      found.push_back(&column);
    }
  }
  // A file may have columns that differ only in case. The exact spelling tells them apart.
  const auto exact = std::ranges::find(found, name.back(), &NamedColumn::name);
  if (exact != found.end()) {
    const NamedColumn* spelled = *exact;
    std::erase_if(found, [&](const NamedColumn* column) {
      return column->table == spelled->table && column->name != spelled->name;
    });
  }
  return found;
}

const NamedColumn* Scope::find(const ast::Name& name, std::string_view clause) const {
  const NamedColumn* column = findAsSpelled(name, clause);
  if (column != nullptr || name.size() != 2) {
    return column;
  }
  for (const Scope* scope = this; scope != nullptr; scope = scope->outer) {
    for (const NamedColumn& other : scope->columns) {
      if (other.table.size() == 1 && equalsIgnoreCase(other.table.front(), name.front())) {
        return findAsSpelled({other.table.front(), name.back()}, clause);
      }
    }
  }
  return nullptr;
}

const NamedColumn* Scope::findAsSpelled(const ast::Name& name, std::string_view clause) const {
  for (const Scope* scope = this; scope != nullptr; scope = scope->outer) {
    const std::vector<const NamedColumn*> found = scope->matches(name);
    if (found.size() > 1) {
      throwUser(ErrorCode::AmbiguousColumn, "Column '{}' in {} is ambiguous", fmt::join(name, "."),
                clause);
    }
    if (!found.empty()) {
      return found.front();
    }
  }
  return nullptr;
}

const NamedColumn& Scope::resolve(const ast::Name& name, std::string_view clause) const {
  const NamedColumn* column = find(name, clause);
  if (column == nullptr) {
    throwUnknown(name, clause, {});
  }
  return *column;
}

void Scope::throwUnknown(const ast::Name& name, std::string_view clause,
                         std::vector<std::string> aliases) const {
  std::vector<std::string> candidates = std::move(aliases);
  for (const Scope* scope = this; scope != nullptr; scope = scope->outer) {
    for (const NamedColumn& column : scope->columns) {
      const bool qualifies = name.size() > 1 && !column.table.empty();
      if (column.denial.empty()) {
        candidates.push_back(qualifies ? column.table.back() + "." + column.name : column.name);
      }
    }
  }
  const std::string written = fmt::to_string(fmt::join(name, "."));
  throwUser(ErrorCode::UnknownColumn, "Unknown column '{}' in '{}'{}", written, clause,
            didYouMean(written, candidates));
}

}  // namespace tarn::planner
