#include "sql/functions/geography/arguments.h"

#include <fmt/format.h>

#include <cstring>

#include "sql/functions/cached.h"

namespace nq::sql {
namespace {

std::shared_ptr<const geo::Region> Index(Wkb wkb) { return geo::TheSphere().Index(geo::FromWkb(wkb)); }

}  // namespace

std::shared_ptr<const geo::Region> RegionOf(Wkb wkb) {
  constexpr size_t kWorthKeeping = 64;
  return wkb.size() < kWorthKeeping ? Index(wkb) : Cached<Index>(wkb);
}

bool IsEmpty(Wkb wkb) {
  static const std::string empty = geo::ToWkb({});
  return wkb == empty;
}

std::optional<geo::Point> AsPoint(Wkb wkb) {
  constexpr size_t kHeader = 5;  // the byte order and the kind
  if (wkb[1] != static_cast<char>(geo::ShapeKind::kPoint)) return std::nullopt;
  geo::Point point{};
  std::memcpy(&point, wkb.data() + kHeader, sizeof point);
  return point;
}

std::string PointWkb(geo::Point point) { return geo::ToWkb({geo::ShapeKind::kPoint, {point}}); }

geo::Shape Require(geo::ShapeKind kind, Wkb wkb, std::string_view function) {
  geo::Shape shape = geo::FromWkb(wkb);
  if (shape.kind == kind) return shape;
  constexpr std::string_view kNames[] = {"point", "linestring", "polygon"};
  throw QueryError(fmt::format("Argument to {} must be a single {} geography", function,
                               kNames[static_cast<int>(kind) - 1]));
}

std::vector<geo::Shape> ShapesOf(const List<Wkb>& list) {
  std::vector<geo::Shape> shapes;
  for (size_t i = 0; i < list.size(); ++i) {
    if (!list.IsNull(i)) shapes.push_back(geo::FromWkb(list[i]));
  }
  return shapes;
}

Parameter UseSpheroid() { return Optional(Parameter(kBool).Named("use_spheroid"), Value::Bool(false)); }

void RequireSphere(bool use_spheroid) {
  // Refuses: `use_spheroid => TRUE`, but in `ST_DISTANCE` and `ST_DWITHIN`
  if (use_spheroid) throw Unsupported("use_spheroid => TRUE");
}

void GeographyAggregate(std::string_view name, const Type& result, KernelBody over_list) {
  const Kernel kernel(std::string(name) + "_of_list", {Type::Array(kGeography)}, result,
                      std::move(over_list));
  Aggregate(name).Takes({kGeography}, result).LowersSafely([kernel](const Call& call) {
    return kernel({call.Collect(call.arguments[0])}, call.safe);
  });
}

}  // namespace nq::sql
