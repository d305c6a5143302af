#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error.h"
#include "base/json_fields.h"
#include "base/text.h"
#include "geo/checks.h"
#include "geo/shape.h"

namespace nq::geo {
namespace {

constexpr std::array<std::string_view, 7> kGeoJsonTypes = {
    "Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon", "GeometryCollection"};

Point ReadPoint(const Json& position) {
  if (!position.is_array() || position.size() != 2 || !position[0].is_number() || !position[1].is_number()) {
    throw Invalid("a position must be two numbers");
  }
  return CheckedPoint(position[0].get<double>(), position[1].get<double>());
}

Shape ReadCoordinates(ShapeKind kind, const Json& coordinates) {
  if (!coordinates.is_array()) throw Invalid("coordinates must be arrays");
  if (coordinates.empty()) return {};
  if (kind == ShapeKind::kPoint) return {kind, {ReadPoint(coordinates)}};
  Shape shape{kind};
  for (const Json& item : coordinates) {
    if (kind == ShapeKind::kLine) {
      shape.points.push_back(ReadPoint(item));
    } else if (kind == ShapeKind::kPolygon) {
      if (!item.empty()) shape.parts.push_back(ReadCoordinates(ShapeKind::kLine, item));
    } else if (!item.empty()) {
      shape.parts.push_back(ReadCoordinates(MemberKind(kind), item));
    }
  }
  return shape;
}

Shape ReadGeometry(const Json& json, int depth) {
  CheckDepth(depth);
  const std::string name = RequireString(json, "type");
  const auto* found = std::find(kGeoJsonTypes.begin(), kGeoJsonTypes.end(), name);
  if (found == kGeoJsonTypes.end()) throw Invalid("'" + name + "' is not a type of geometry");
  const auto kind = static_cast<ShapeKind>(found - kGeoJsonTypes.begin() + 1);
  if (kind != ShapeKind::kCollection) return ReadCoordinates(kind, json.value("coordinates", Json()));
  Shape shape;
  for (const Json& item : ArrayOrEmpty(json, "geometries")) {
    if (Shape member = ReadGeometry(item, depth + 1); !IsEmpty(member))
      shape.parts.push_back(std::move(member));
  }
  return shape;
}

std::string ArrayText(const std::vector<std::string>& items) {
  return items.empty() ? "[ ]" : "[ " + Join(items, ", ") + " ]";
}

std::string CoordinatesText(const Shape& shape) {
  std::vector<std::string> items;
  items.reserve(shape.points.size() + shape.parts.size());
  for (const Point& point : shape.points)
    items.push_back(fmt::format("[{:.15g}, {:.15g}]", point.longitude, point.latitude));
  for (const Shape& part : shape.parts) items.push_back(CoordinatesText(part));
  return shape.kind == ShapeKind::kPoint ? items.front() : ArrayText(items);
}

std::string GeometryText(const Shape& shape) {
  const std::string_view name = kGeoJsonTypes.at(static_cast<size_t>(shape.kind) - 1);
  if (shape.kind != ShapeKind::kCollection) {
    return fmt::format(R"({{ "type": "{}", "coordinates": {} }})", name, CoordinatesText(shape));
  }
  std::vector<std::string> members(shape.parts.size());
  std::ranges::transform(shape.parts, members.begin(), GeometryText);
  return fmt::format(R"({{ "type": "{}", "geometries": {} }})", name, ArrayText(members));
}

}  // namespace

// BigQuery's text ends in a space.
std::string ToGeoJson(const Shape& shape) { return GeometryText(shape) + " "; }

Shape FromGeoJson(std::string_view json) {
  try {
    return ReadGeometry(ParseJson(json), 0);
  } catch (const Error& error) {
    throw QueryError("Invalid GeoJSON: " + error.message);
  }
}

}  // namespace nq::geo
