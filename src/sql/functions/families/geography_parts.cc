// Functions that describe a GEOGRAPHY, or take parts of it.
#include <algorithm>
#include <map>

#include "sql/functions/geography/arguments.h"

namespace nq::sql::geography_parts_family {
namespace {

using geo::FromWkb;
using geo::Shape;
using geo::ShapeKind;
using MaybeString = std::optional<std::string>;

int64_t DimensionOf(const Shape& simple) { return static_cast<int>(simple.kind) - 1; }

int64_t Dimension(Wkb wkb) {
  const Shape shape = FromWkb(wkb);
  return geo::IsEmpty(shape) ? -1 : DimensionOf(*geo::SimpleShapes(shape).back());
}

std::string_view TypeName(Wkb wkb) {
  constexpr std::string_view kNames[] = {
      "ST_Point",           "ST_LineString",   "ST_Polygon",           "ST_MultiPoint",
      "ST_MultiLineString", "ST_MultiPolygon", "ST_GeometryCollection"};
  return kNames[DimensionOf(FromWkb(wkb))];
}

int64_t CountPoints(Wkb wkb) { return static_cast<int64_t>(geo::CountVertices(FromWkb(wkb))); }
int64_t CountParts(Wkb wkb) { return std::ssize(geo::SimpleShapes(FromWkb(wkb))); }

Shape Boundary(const Shape& shape) {
  std::vector<Shape> parts;
  std::map<std::pair<double, double>, int> ends;
  for (const Shape* simple : geo::SimpleShapes(shape)) {
    std::ranges::remove_copy_if(simple->parts, std::back_inserter(parts), geo::IsEmpty);
    if (simple->kind != ShapeKind::kLine) continue;
    for (const geo::Point end : {simple->points.front(), simple->points.back()})
      ++ends[{end.longitude, end.latitude}];
  }
  for (const auto& [end, count] : ends) {
    if (count % 2 == 1) parts.push_back({ShapeKind::kPoint, {{end.first, end.second}}});
  }
  return geo::Gather(std::move(parts));
}

bool IsClosed(Wkb wkb) {
  const Shape shape = FromWkb(wkb);
  return !geo::IsEmpty(shape) && std::ranges::all_of(geo::SimpleShapes(shape), [](const Shape* simple) {
    return geo::IsEmpty(Boundary(*simple));
  });
}

// A closed line that does not cross itself is what makes a valid polygon.
bool IsRing(Wkb wkb) {
  const Shape line = FromWkb(wkb);
  if (line.kind != ShapeKind::kLine || !IsClosed(wkb)) return false;
  try {
    return !geo::IsEmpty(geo::Normalize({ShapeKind::kPolygon, {}, {line}}));
  } catch (const Error& error) {
    if (error.reason == Reason::kInternal) throw;
    return false;
  }
}

std::vector<std::string> Dump(Wkb wkb, int64_t dimension) {
  const Shape shape = FromWkb(wkb);
  std::vector<std::string> parts;
  for (const Shape* simple : geo::SimpleShapes(shape)) {
    if (dimension == -1 || dimension == DimensionOf(*simple)) parts.push_back(geo::ToWkb(*simple));
  }
  return parts;
}

// Holes are stored clockwise, and given counterclockwise.
std::vector<std::string> InteriorRings(Wkb wkb) {
  Shape polygon = Require(ShapeKind::kPolygon, wkb, "ST_INTERIORRINGS");
  std::vector<std::string> rings;
  for (Shape& hole : std::span(polygon.parts).subspan(1)) {
    hole.points.pop_back();
    std::ranges::reverse(hole.points);
    hole.points.push_back(hole.points.front());
    rings.push_back(geo::ToWkb(hole));
  }
  return rings;
}

std::string ExteriorRing(Wkb wkb) {
  return geo::ToWkb(Require(ShapeKind::kPolygon, wkb, "ST_EXTERIORRING").parts[0]);
}

MaybeString NthPoint(Fail fail, Wkb wkb, int64_t index) {
  const auto points = Require(ShapeKind::kLine, wkb, "ST_POINTN").points;
  const int64_t offset = index < 0 ? std::ssize(points) + index : index - 1;
  if (offset < 0 || offset >= std::ssize(points))
    return fail("ST_POINTN index {} is out of bounds for {} points", index, points.size());
  return PointWkb(points[offset]);
}

template <double geo::Point::* kCoordinate>
std::optional<double> Coordinate(Wkb wkb) {
  if (IsEmpty(wkb)) return std::nullopt;
  return Require(ShapeKind::kPoint, wkb, kCoordinate == &geo::Point::longitude ? "ST_X" : "ST_Y").points[0].*
         kCoordinate;
}

MaybeString Substring(Fail fail, Wkb wkb, double from, double to) {
  if (!(from >= 0 && from <= to && to <= 1))
    return fail("The fractions of a linestring must be in order, between 0 and 1");
  if (IsEmpty(wkb)) return std::string(wkb);
  auto points = geo::TheSphere().Slice(Require(ShapeKind::kLine, wkb, "ST_LINESUBSTRING").points, from, to);
  return geo::ToWkb({points.size() == 1 ? ShapeKind::kPoint : ShapeKind::kLine, std::move(points)});
}

double Locate(Wkb line, Wkb point) {
  return geo::TheSphere().Locate(Require(ShapeKind::kLine, line, "ST_LINELOCATEPOINT").points,
                                 Require(ShapeKind::kPoint, point, "ST_LINELOCATEPOINT").points[0]);
}

void Declare() {
  const Type geographies = Type::Array(kGeography);
  Scalar("ST_DIMENSION").Takes({kGeography}, kInt64).Runs(Dimension);
  Scalar("ST_GEOMETRYTYPE").Takes({kGeography}, kString).Runs(TypeName);
  Scalar("ST_NUMPOINTS").Takes({kGeography}, kInt64).Runs(CountPoints).Alias("ST_NPOINTS");
  Scalar("ST_NUMGEOMETRIES").Takes({kGeography}, kInt64).Runs(CountParts);
  Scalar("ST_ISEMPTY").Takes({kGeography}, kBool).Runs([](Wkb wkb) { return CountParts(wkb) == 0; });
  Scalar("ST_ISCOLLECTION").Takes({kGeography}, kBool).Runs([](Wkb wkb) { return CountParts(wkb) > 1; });
  Scalar("ST_ISCLOSED").Takes({kGeography}, kBool).Runs(IsClosed);
  Scalar("ST_ISRING").Takes({kGeography}, kBool).Runs(IsRing);
  Scalar("ST_X").Takes({kGeography}, kFloat64).Runs(Coordinate<&geo::Point::longitude>);
  Scalar("ST_Y").Takes({kGeography}, kFloat64).Runs(Coordinate<&geo::Point::latitude>);

  Scalar("ST_BOUNDARY").Takes({kGeography}, kGeography).Runs([](Wkb wkb) {
    return geo::ToWkb(Boundary(FromWkb(wkb)));
  });
  Scalar("ST_DUMP").Takes({kGeography, Optional(kInt64, Value::Int64(-1))}, geographies).Runs(Dump);
  Scalar("ST_EXTERIORRING").Takes({kGeography}, kGeography).Runs(ExteriorRing);
  Scalar("ST_INTERIORRINGS").Takes({kGeography}, geographies).Runs(InteriorRings);
  Scalar("ST_POINTN").Takes({kGeography, kInt64}, kGeography).Runs(NthPoint);
  Scalar("ST_STARTPOINT").Takes({kGeography}, kGeography).Runs([](Wkb wkb) {
    return PointWkb(Require(ShapeKind::kLine, wkb, "ST_STARTPOINT").points.front());
  });
  Scalar("ST_ENDPOINT").Takes({kGeography}, kGeography).Runs([](Wkb wkb) {
    return PointWkb(Require(ShapeKind::kLine, wkb, "ST_ENDPOINT").points.back());
  });
  Scalar("ST_LINESUBSTRING").Takes({kGeography, kFloat64, kFloat64}, kGeography).Runs(Substring);
  Scalar("ST_LINEINTERPOLATEPOINT")
      .Takes({kGeography, kFloat64}, kGeography)
      .Runs([](Fail fail, Wkb wkb, double at) { return Substring(fail, wkb, at, at); });
  Scalar("ST_LINELOCATEPOINT").Takes({kGeography, kGeography}, kFloat64).Runs(Locate);
}

const Family family("geography", Declare);

}  // namespace
}  // namespace nq::sql::geography_parts_family
