#include "geo/shape.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "geo/checks.h"
#include "geo/sphere.h"

namespace nq::geo {
namespace {

// Closes those that are open, if it may repair them.
void CheckRings(Shape& shape, bool repair) {
  for (Shape& part : shape.parts) {
    CheckRings(part, repair);
    if (shape.kind != ShapeKind::kPolygon || part.points.empty()) continue;
    const bool closed = part.points.front() == part.points.back();
    if (repair) {
      if (!closed) part.points.push_back(part.points.front());
    } else if (part.points.size() < 4) {
      throw QueryError("Polygon loop should have at least 3 unique vertices");
    } else if (!closed) {
      throw QueryError("Polygon's first and last coordinates must be the same");
    }
  }
}

}  // namespace

Point CheckedPoint(double longitude, double latitude) {
  if (!(std::abs(latitude) <= 90)) {
    throw QueryError(
        fmt::format("Latitude must be between -90 and 90 degrees. Actual value was {}", latitude));
  }
  if (!std::isfinite(longitude)) throw QueryError("Longitude must be a finite number");
  return {std::abs(longitude) <= 180 ? longitude : std::remainder(longitude, 360), latitude};
}

void CheckDepth(int depth) {
  // Limit: depth of a geography
  constexpr int kMaxDepth = 64;
  if (depth > kMaxDepth)
    throw QueryError(fmt::format("A geography is nested deeper than {} levels", kMaxDepth));
}

Shape Normalize(const Shape& shape, const Reading& reading) {
  if (IsEmpty(shape)) return {};
  if (shape.kind == ShapeKind::kPoint) return shape;
  if (CountVertices(shape) > limits::kGeographyVertices) {
    throw QueryError(fmt::format("A geography has more than {} vertices", limits::kGeographyVertices));
  }
  Shape closed = shape;
  CheckRings(closed, reading.make_valid);
  return TheSphere().Normalize(closed, reading);
}

Shape FromText(std::string_view text) {
  text = TrimSpace(text);
  if (text.starts_with('{')) return Normalize(FromGeoJson(text), {.planar = true});
  if (const auto wkb = HexDecode(text); wkb && !text.empty()) return Normalize(FromWkb(*wkb));
  return Normalize(FromWkt(text));
}

}  // namespace nq::geo
