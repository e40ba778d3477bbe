// LATERAL VIEW. Each of its functions makes arrays or a map of its arguments, which are unnested.
#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/names.h"
#include "planner/analyze/expression_binder.h"

namespace tarn::planner {
namespace {

using Arguments = std::vector<ExprPtr>;

constexpr std::string_view kOuterSuffix = "_outer";

struct Generator {
  std::string_view name;
  /// 0 for one or more.
  size_t argumentCount = 1;
  TypeKind collection = TypeKind::Array;
  /// Null if the arguments are the collections.
  ExprPtr (*collect)(const Arguments&) = nullptr;
  bool givesPosition = false;
};

/// Unlike split_by_string(), it finds one piece in the empty string.
ExprPtr splitText(const Arguments& arguments) {
  const ExprPtr text = makeCast(arguments[0], TypeKind::String);
  const ExprPtr isEmpty = makeAnd({makeCall(op::kEqual, {text, makeLiteral(Value::string(""))}),
                                   makeCall(op::kIsNotNull, {arguments[1]})});
  return makeCase({isEmpty, makeCall("array", {text})}, makeCall("split_by_string", arguments));
}

template <TypeKind kElement>
ExprPtr jsonArray(const Arguments& arguments) {
  return makeCast(makeCast(arguments[0], TypeKind::Json), Type::array(kElement));
}

ExprPtr jsonObject(const Arguments& arguments) {
  return makeCast(makeCast(arguments[0], TypeKind::Json),
                  Type::map(TypeKind::String, TypeKind::Json));
}

constexpr auto kGenerators = std::to_array<Generator>({
    {.name = "explode", .argumentCount = 0},
    {.name = "posexplode", .argumentCount = 0, .givesPosition = true},
    {.name = "explode_map", .collection = TypeKind::Map},
    {.name = "explode_split", .argumentCount = 2, .collect = splitText},
    {.name = "explode_numbers",
     .collect = [](const Arguments& arguments) { return makeCall("array_range", arguments); }},
    {.name = "explode_bitmap",
     .collect = [](const Arguments& arguments) { return makeCall("bitmap_to_array", arguments); }},
    {.name = "explode_json_array_int", .collect = jsonArray<TypeKind::BigInt>},
    {.name = "explode_json_array_double", .collect = jsonArray<TypeKind::Double>},
    {.name = "explode_json_array_string", .collect = jsonArray<TypeKind::String>},
    {.name = "explode_json_array_json", .collect = jsonArray<TypeKind::Json>},
    {.name = "explode_json_object", .collection = TypeKind::Map, .collect = jsonObject},
});

/// Null if there is none.
const Generator* findGenerator(std::string_view name) {
  name.remove_suffix(name.ends_with(kOuterSuffix) ? kOuterSuffix.size() : 0);
  const auto* found = std::ranges::find(kGenerators, name, &Generator::name);
  return found == kGenerators.end() ? nullptr : found;
}

const Generator& requireGenerator(const ast::LateralView& view) {
  const Generator* generator = findGenerator(view.function);
  if (generator == nullptr) {
    const auto names = std::ranges::to<std::vector<std::string>>(
        kGenerators | std::views::transform(&Generator::name));
    throwUser(ErrorCode::UnknownFunction, "LATERAL VIEW has no function '{}'{}", view.function,
              didYouMean(view.function, names));
  }
  const size_t count = view.arguments.size();
  if (generator->argumentCount == 0 ? count == 0 : count != generator->argumentCount) {
    throwUser(ErrorCode::WrongArguments, "'{}' does not take {} arguments", view.function, count);
  }
  return *generator;
}

ExprPtr asCollection(const ExprPtr& expr, const Generator& generator) {
  const bool isMap = generator.collection == TypeKind::Map;
  if (expr->type.is(TypeKind::Null)) {
    return makeLiteral(Value::null(isMap ? Type::map({}, {}) : Type::array({})));
  }
  if (!expr->type.is(generator.collection)) {
    throwUser(ErrorCode::WrongArguments, "'{}' takes {}, not {}", generator.name,
              isMap ? "a MAP" : "an ARRAY", expr->type.toString());
  }
  return expr;
}

/// Under a single name, several columns are the fields of one STRUCT.
void packIntoStruct(LogicalPlan& plan, std::vector<NamedColumn>& columns, Workspace& workspace) {
  Arguments fields;
  for (const NamedColumn& column : columns) {
    fields.push_back(makeLiteral(Value::string(column.name)));
    fields.push_back(workspace.read(column.id));
  }
  Projection projection(plan, workspace);
  columns = {{.id = projection.add(makeCall("named_struct", std::move(fields)))}};
  plan = std::move(projection).finish();
}

}  // namespace

bool isGenerator(std::string_view name) {
  return findGenerator(name) != nullptr;
}

NamedRows analyzeLateralView(const ast::LateralView& view, const Environment& environment) {
  Workspace& workspace = environment.workspace;
  const Generator& generator = requireGenerator(view);
  NamedRows rows = analyzeFrom(*view.input, environment);
  QueryBlock block(rows.plan, workspace);
  Arguments collections =
      ExpressionBinder({.name = "lateral view"}, rows.columns, block, environment)
          .bindAll(view.arguments);
  for (ExprPtr& argument : collections) {
    argument = block.computeOnce(argument);
  }
  if (generator.collect != nullptr) {
    collections = {generator.collect(collections)};
  }

  logical::Unnest unnest{.outer = view.outer || view.function.ends_with(kOuterSuffix),
                         .columns = {workspace.addColumn("pos", TypeKind::Int)}};
  std::vector<NamedColumn> added;
  if (generator.givesPosition) {
    added.push_back({.name = "pos", .id = unnest.columns.front()});
  }
  for (ExprPtr& collection : collections) {
    collection = asCollection(collection, generator);
    for (const Field& part : collection->type.children()) {
      const bool isOnly = generator.givesPosition && collections.size() == 1;
      const std::string name = isOnly ? "col" : fmt::format("col{}", unnest.columns.size());
      unnest.columns.push_back(workspace.addColumn(name, part.type));
      added.push_back({.name = name, .id = unnest.columns.back()});
    }
  }
  unnest.collections = block.compute(collections);
  rows.plan = makeNode(std::move(unnest), {block.plan()});

  if (view.columns.size() == 1 && added.size() > 1) {
    packIntoStruct(rows.plan, added, workspace);
  }
  applyColumnAliases(view.columns, view.name, added);
  for (NamedColumn& column : added) {
    column.table = {view.name};
    workspace.nameColumn(column.id, column.name);
  }
  rows.columns.append_range(added);
  return rows;
}

}  // namespace tarn::planner
